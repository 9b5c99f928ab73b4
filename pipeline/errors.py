"""The errors that a user can act on. The command line prints them with no traceback."""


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
