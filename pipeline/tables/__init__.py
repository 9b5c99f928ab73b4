"""Reading the tables that users supply: CSV, JSON Lines and Excel, as people save them."""

from pipeline.tables.columns import LANGUAGE, TEXT, Column
from pipeline.tables.reading import Row, read_table

__all__ = ["LANGUAGE", "TEXT", "Column", "Row", "read_table"]
