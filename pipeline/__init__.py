"""newsvane. Users meet its commands and its SQL; this package is not a public interface."""

import os

__version__ = "0.1.0"

# Left alone, ONNX Runtime reports to Microsoft from the moment that it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
