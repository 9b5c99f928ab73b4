"""`config.toml`, as frozen and validated settings."""

from pipeline.config.loading import load_config
from pipeline.config.settings import Alert, Config, Feed, Holding, Model, Polling, Web

__all__ = ["Alert", "Config", "Feed", "Holding", "Model", "Polling", "Web", "load_config"]
