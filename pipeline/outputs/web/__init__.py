"""The dashboard, `/metrics` and `/healthz`."""

from pipeline.outputs.web.server import serving

__all__ = ["serving"]
