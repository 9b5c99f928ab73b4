"""The database. All SQL lives here, and serves SQLite and PostgreSQL alike."""

from pipeline.store.database import Store
from pipeline.store.opening import Access, open_store

__all__ = ["Access", "Store", "open_store"]
