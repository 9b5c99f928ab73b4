"""Whole copies of a SQLite database: to a file, or into PostgreSQL."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqlalchemy import delete, select

from pipeline.errors import InputError, StoreError
from pipeline.store.database import Store
from pipeline.store.schema import counters, daemons, feeds, metadata, search


def backup(store: Store, target: Path, *, replace: bool) -> None:
    """Write one consistent snapshot. `target` appears only once it is complete."""
    if not store.path:
        raise InputError("`backup` copies a SQLite file. Use pg_dump for PostgreSQL.")
    if target.resolve() in {Path(f"{store.path}{part}") for part in ("", "-wal", "-shm", ".lock")}:
        raise InputError(f"{target} is the database itself. Choose another name.")
    if target.exists() and not replace:
        raise InputError(f"{target} exists. Choose another name, or pass --replace.")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch:
            partial = Path(scratch, "partial")
            with store.read() as connection:
                connection.exec_driver_sql("VACUUM INTO ?", (str(partial),))
            partial.chmod(store.path.stat().st_mode & 0o777)
            with partial.open("rb") as file:
                os.fsync(file.fileno())
            partial.replace(target)
    except OSError as error:
        raise StoreError(f"{target}: {error.strerror}.") from None


def copy_database(source: Store, target: Store) -> Iterator[str]:
    """Copy every row, ids intact, in one transaction. Yields each table's name as it starts."""
    if target.path:
        raise InputError('Set `database` to the "postgresql://" URL to copy into.')
    with source.read() as reading, target.write() as writing:
        if writing.scalar(select(counters.c.headline_id)) or writing.scalar(
            select(feeds.c.id).limit(1)
        ):
            raise InputError(f"{target.name} is in use already. Copy into an empty database.")
        writing.execute(delete(counters))
        reading.exec_driver_sql("BEGIN")
        driver: Any = writing.connection.driver_connection
        for table in (*metadata.tables.values(), search):
            yield table.name
            columns = [column for column in table.c if column.name != "leased_by"]
            statement = f"COPY {table.name} ({', '.join(c.name for c in columns)}) FROM STDIN"
            with driver.cursor() as cursor, cursor.copy(statement) as copy:
                for row in reading.execute(select(*columns)):
                    copy.write_row(row)
        writing.execute(delete(daemons))
        writing.exec_driver_sql("ANALYZE")
