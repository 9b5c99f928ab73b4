import sqlite3
from contextlib import closing

from structlog.testing import capture_logs

from pipeline.daemon import upkeep
from pipeline.daemon.setup import load_setup
from pipeline.daemon.troubles import Troubles
from pipeline.store import Access, open_store
from tests.desk import Desk


def test_a_reader_that_holds_a_transaction_is_reported_and_stops_nothing(site, monkeypatch):
    monkeypatch.setattr(upkeep, "_CHECKPOINT_SECONDS", 0)
    setup = load_setup(site.save(role="poll"))
    with open_store(site.database, Access.DAEMON) as store, capture_logs() as logs:
        desk = Desk(store)
        keeper = upkeep.Upkeep(store, "test", desk.clock, Troubles())
        with closing(sqlite3.connect(site.database)) as reader:
            reader.executescript("BEGIN; SELECT * FROM results")
            for number in range(3):
                desk.publish(f"News {number}")
                keeper.step(setup)
        keeper.step(setup)
        assert len(desk.titles()) == 3
    assert [line["log_level"] for line in logs] == ["warning", "info"]
    assert "holding a transaction" in logs[0]["event"]
