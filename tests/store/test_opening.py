import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from alembic.script import ScriptDirectory
from sqlalchemy import inspect

from pipeline.bundled import bundled
from pipeline.config import Alert, Holding
from pipeline.errors import InputError, StoreError
from pipeline.store import Access, open_store, schema
from pipeline.store.copying import backup, copy_database
from pipeline.store.results import Filter, read_results
from tests.desk import Desk


def filled(path, rows=3):
    with open_store(str(path), Access.CREATE) as store:
        Desk(store).publish(*(f"Report number {n} on the harvest" for n in range(rows)))
    return path


def refusal(path, access=Access.DAEMON):
    before = path.read_bytes()
    with pytest.raises(StoreError) as refused, open_store(str(path), access):
        pass
    assert path.read_bytes() == before
    assert str(path) in str(refused.value)
    return str(refused.value)


def test_the_migrations_build_the_schema_that_the_code_expects(desk):
    assert ScriptDirectory(bundled("migrations")).get_current_head() == schema.REVISION
    found = inspect(desk.store.engine)
    for name, table in schema.metadata.tables.items():
        assert [column["name"] for column in found.get_columns(name)] == list(table.c.keys())


@pytest.mark.parametrize("access", Access)
@pytest.mark.parametrize("version", ["0999", "3fa9c1d2e4b5"])
def test_a_newer_database_is_refused_untouched(tmp_path, access, version):
    with closing(sqlite3.connect(path := filled(tmp_path / "n.db"))) as db, db:
        db.execute("UPDATE alembic_version SET version_num = ?", [version])
    assert "newer newsvane" in refusal(path, access)


def test_another_programs_database_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "other.db")) as db:
        db.execute("CREATE TABLE invoices (total)")
    assert "another program" in refusal(path)


@pytest.mark.parametrize("damage", ["header", "middle", "truncated"])
def test_a_damaged_database_is_refused_with_the_way_back(tmp_path, damage):
    path = filled(tmp_path / "n.db", 300)
    data = path.read_bytes()
    half = len(data) // 8192 * 4096
    path.write_bytes(
        {
            "header": b"x" * 100 + data[100:],
            "middle": data[:half] + b"\xff" * 8192 + data[half + 8192 :],
            "truncated": data[:half],
        }[damage]
    )
    assert "newsvane backup" in refusal(path)


def test_an_emptied_database_does_not_cost_its_wal_too(tmp_path):
    (path := tmp_path / "n.db").touch()
    (wal := tmp_path / "n.db-wal").write_bytes(b"the latest rows")
    assert "damaged" in refusal(path)
    assert wal.read_bytes() == b"the latest rows"


def test_a_second_daemon_is_refused_under_any_name_of_the_file(tmp_path):
    (link := tmp_path / "link.db").symlink_to(path := tmp_path / "odd ?#% name.db")
    with (
        open_store(str(path), Access.DAEMON),
        pytest.raises(StoreError, match="Another newsvane daemon"),
        open_store(str(link), Access.DAEMON),
    ):
        pass


def test_reading_creates_nothing(tmp_path):
    with (
        pytest.raises(StoreError, match="no database"),
        open_store(str(tmp_path / "n.db"), Access.READ),
    ):
        pass
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "url", ["postgresql://u:hunter2@127.0.0.1:1/n", "postgresql://127.0.0.1:1/n?password=hunter2"]
)
def test_a_password_is_not_in_the_error(url):
    with pytest.raises((StoreError, InputError)) as refused, open_store(url):
        pass
    assert "hunter2" not in str(refused.value)


@pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("sqlite3"), reason="needs root and sqlite3"
)
def test_a_member_of_the_group_can_read_whether_or_not_the_daemon_runs():
    def count():
        command = ["sqlite3", path, "SELECT count(*) FROM results"]
        return subprocess.check_output(
            command, user=61001, group=61000, text=True, env={"HOME": "/"}
        )

    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, 0, 61000)
        Path(folder).chmod(0o2750)
        with open_store(path := f"{folder}/n.db", Access.DAEMON) as store:
            Desk(store).publish("News")
            assert count() == "1\n"
        assert count() == "1\n"
        with open_store(path, Access.WRITE):
            pass
        assert count() == "1\n"


def test_a_backup_holds_what_was_committed_and_overwrites_nothing(tmp_path):
    with open_store(str(tmp_path / "n.db"), Access.DAEMON) as store:
        Desk(store).publish("Committed")
        with store.write() as writing:
            writing.exec_driver_sql("DELETE FROM labels")
            backup(store, copy := tmp_path / "copy.db", replace=False)
        for target, replace in ((copy, False), (store.path, True)):
            with pytest.raises(InputError):
                backup(store, target, replace=replace)
    with open_store(str(copy), Access.DAEMON) as store:
        assert Desk(store).titles() == ["Committed"]


def test_a_copy_in_postgresql_has_the_same_rows_and_carries_on(tmp_path, postgresql):
    def everything(store):
        return [
            row
            for batch in read_results(store, Filter(search="acme"), range(1, 99))
            for row in batch
        ]

    with (
        open_store(str(tmp_path / "n.db"), Access.CREATE) as source,
        open_store(postgresql) as target,
    ):
        old, new = Desk(source), Desk(target)
        old.watch(Holding(symbol="ACME", names=["Acme"]))
        old.rules = [Alert(name="desk", notify="x")]
        old.publish("Acme shares fall", "Acme\\ kârı\taçıklandı")
        list(copy_database(source, target))
        assert len(everything(target)) == 2
        assert everything(target) == everything(source)
        for sql in (
            "SELECT rule, id FROM alerts",
            "SELECT symbol, story_id FROM signals ORDER BY 2",
        ):
            assert new.rows(sql) == old.rows(sql) != []
        new.poll("Acme shares fall", "Fresh news")
        new.label()
        assert new.rows("SELECT id, title FROM results WHERE id > 2") == [(3, "Fresh news")]
        with pytest.raises(InputError, match="in use"):
            list(copy_database(source, target))
