"""The errors that a user can act on. The command line prints them with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class NewsvaneError(Exception):
    """The work failed, for a cause that the message names."""

    exit_status = 1


class InputError(NewsvaneError):
    """Bad usage, configuration or input."""

    exit_status = 2


class ModelError(NewsvaneError):
    """A model cannot be loaded, or fails on text that it should read."""


class StoreError(NewsvaneError):
    """The database cannot be used as it is."""


class StoreUnavailableError(StoreError):
    """The database is locked, full or out of reach. Nothing was written, and a retry may work."""


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Wrap imports that the plain install lacks, so that the error says what to install."""
    try:
        yield
    except ImportError as error:
        missing = f"This needs {error.name or error}, which comes with newsvane's {extra} extra."
        raise InputError(f"{missing} In its checkout: pip install '.[{extra}]'") from None
