"""Keeping libraries from making the start slower, or the process larger, than it need be."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def without(*modules: str) -> Iterator[None]:
    """Hide `modules` from libraries that load them wherever they are installed."""
    hidden: dict[str, None] = dict.fromkeys(name for name in modules if name not in sys.modules)
    sys.modules.update(hidden)  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]


@contextmanager
def loading() -> Iterator[None]:
    """Around work that makes many lasting objects, which the collector would search in vain."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.unfreeze()  # into the oldest generation, which is seldom searched
        gc.enable()
        with suppress(AttributeError):  # only glibc has it, or keeps what reading a model frees
            ctypes.CDLL(None).malloc_trim(0)
