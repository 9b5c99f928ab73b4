"""Opening a database: the checks that come before any write, the migrations, and the lock."""

import fcntl
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from enum import Enum, auto
from pathlib import Path

from sqlalchemy import QueuePool, create_engine, exc, inspect, make_url

from pipeline.bundled import bundled
from pipeline.errors import InputError, StoreError, needing_extra
from pipeline.startup import without
from pipeline.store.database import Store
from pipeline.store.schema import REVISION

_CHECK_SECONDS = 0.5
_WAL_KEPT_BYTES = 8 * 2**20


class Access(Enum):
    READ = auto()
    WRITE = auto()
    CREATE = auto()
    DAEMON = auto()
    """As CREATE, and refused while another daemon has the same SQLite file."""


def _connect(path: Path, mode: str, patience: float) -> sqlite3.Connection:
    connection = sqlite3.connect(
        f"{path.as_uri()}?mode={mode}",
        patience,
        uri=True,
        isolation_level=None,
        check_same_thread=False,
    )
    connection.execute(f"PRAGMA journal_size_limit = {_WAL_KEPT_BYTES}")
    return connection


def _sqlite(path: Path, mode: str, patience: float) -> Store:
    engine = create_engine(
        "sqlite://",
        creator=lambda: _connect(path, mode, patience),
        poolclass=QueuePool,
        pool_use_lifo=True,
        max_overflow=-1,
    )
    return Store(engine, str(path), path, patience)


def _postgresql(database: str, patience: float) -> Store:
    try:
        url = make_url(database).set(drivername="postgresql+psycopg")
        if "@" in (url.host or ""):
            raise ValueError
    except (exc.ArgumentError, ValueError):
        raise InputError(
            "The `database` URL cannot be read. Percent-encode its password."
        ) from None
    options = (
        f"{url.query.get('options', '')} -c lock_timeout={int(patience * 1000)} -c jit=off"
        # A plan that was kept from when a table was small would go on reading all of it.
        " -c plan_cache_mode=force_custom_plan"
        # A frozen or cut-off daemon must not keep the writers' lock from the others.
        " -c idle_in_transaction_session_timeout=30000"
    )
    timeouts = {"connect_timeout": 10, "tcp_user_timeout": 30_000, "keepalives_idle": 30}
    with needing_extra("postgres"):
        engine = create_engine(url, connect_args={"options": options, **timeouts}, max_overflow=-1)
    return Store(engine, f"postgresql://{url.host or ''}/{url.database or ''}", None, patience)


def _revision(store: Store) -> str | None:
    """The database's schema version, or None where it is empty."""
    with store.read() as connection:
        tables = inspect(connection).get_table_names()
        if "alembic_version" not in tables and not (tables and store.path):
            return None
        if not {"alembic_version", "counters"} <= set(tables):
            raise StoreError(f"{store.name} is another program's database. Choose another.")
        found = str(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())
    if not (len(found) == len(REVISION) and found.isdigit() and found <= REVISION):
        raise StoreError(
            f"{store.name} was written by a newer newsvane (schema {found}; this one knows "
            f"{REVISION}). It has been left as it is. Upgrade newsvane to use it."
        )
    return found


def _migrate(store: Store) -> None:
    with without("pygments"):  # for the errors in its templates
        from alembic import command, config

    settings = config.Config()
    settings.set_main_option("script_location", str(bundled("migrations")).replace("%", "%%"))
    with store.write() as connection:
        settings.attributes["connection"] = connection
        command.upgrade(settings, "head")


def _check_pages(store: Store, path: Path) -> None:
    """Look for damage for a moment: all of a small file, and the start of a large one."""
    deadline = time.monotonic() + _CHECK_SECONDS
    with store.explaining(), closing(_connect(path, "ro", 5)) as connection:
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 100)
        try:
            [finding] = connection.execute("PRAGMA quick_check(1)").fetchone()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_INTERRUPT:
                raise
            return
    if finding != "ok":
        raise store.damaged(finding.splitlines()[-1])


def _lock(path: Path, stack: ExitStack) -> None:
    try:
        # Private, or any reader of the folder could take it and keep the daemon from starting.
        (lock := Path(f"{path}.lock")).touch(0o600)
        fcntl.flock(stack.enter_context(lock.open("a")), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise StoreError(f"Another newsvane daemon is using {path}. Stop that one first.") from None
    except OSError as error:
        raise StoreError(f"{path} cannot be used: {error.strerror}.") from None


def _fold_in_wal(path: Path) -> None:
    with suppress(sqlite3.Error), closing(_connect(path, "rw", 0.1)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _open_file(path: Path, access: Access, patience: float, stack: ExitStack) -> Store:
    if not path.exists() and access in {Access.READ, Access.WRITE}:
        raise StoreError(f"There is no database at {path} yet. `newsvane run` creates it.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: its folder does not exist. Create it, or change `database`.")
    if access is Access.DAEMON:
        _lock(path, stack)
    reader = _sqlite(path, "ro", patience)
    if _size(Path(f"{path}-wal")) and not _size(path):
        raise reader.damaged("it is empty, but its -wal file is not")  # SQLite would discard that
    if access is not Access.READ and Path(f"{path}-journal").exists():
        _fold_in_wal(path)  # a kill while WAL mode was being set; only a writer can undo that
    stack.callback(reader.engine.dispose)
    revision = _revision(reader) if path.exists() else None
    if access is Access.READ and revision == REVISION:
        return reader
    if access is Access.DAEMON and revision:
        _check_pages(reader, path)

    store = _sqlite(path, "rwc", patience)
    stack.callback(_fold_in_wal, path)
    stack.callback(store.engine.dispose)
    with store.read() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    if revision != REVISION:
        _migrate(store)
    # A writer that closes last deletes the WAL files, and users who may only read cannot open the
    # database without them. So the reader joins the WAL here, and closes last.
    _revision(reader)
    return store


@contextmanager
def open_store(
    database: str, access: Access = Access.WRITE, *, patience: float = 30
) -> Iterator[Store]:
    """Open and migrate `database`. A writer waits `patience` seconds for another's lock."""
    with ExitStack() as stack:
        if "://" not in database:
            try:
                store = _open_file(Path(database).resolve(), access, patience, stack)
            except PermissionError as error:
                raise StoreError(f"{database}: {error.strerror}.") from None
        else:
            store = _postgresql(database, patience)
            stack.callback(store.engine.dispose)
            if _revision(store) != REVISION:
                _migrate(store)
        yield store
