"""newsvane. Users meet its commands and its SQL; this package is not a public interface."""

__version__ = "0.1.0"
