"""A headline must cost the same in a large database, so its statements may read no long range."""

import re

from sqlalchemy import event

from pipeline.config import Alert, Holding
from pipeline.store import Access, open_store
from tests.desk import Desk

GROWING = "headlines|labels|carried|mentions|story_terms|outbox"


def test_storing_and_labelling_find_rows_of_growing_tables_by_whole_keys(tmp_path):
    statements = []
    with open_store(str(tmp_path / "n.db"), Access.CREATE) as store:
        desk = Desk(store)
        desk.watch(Holding(symbol="ACME", names=["Acme"]))
        desk.rules = [Alert(name="desk", notify="x")]
        event.listen(
            store.engine, "after_cursor_execute", lambda *call: statements.append(call[2:])
        )
        for verb in ("fall", "fall again"):
            desk.publish(*(f"Acme shares {verb} on day {n}" for n in range(40)))
        with store.read() as connection:
            steps = {
                step[-1]
                for sql, parameters, _, many in list(statements)
                if not many
                for step in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", parameters)
                if re.search(rf" ({GROWING})\b", step[-1])
            }
    assert len(steps) >= 5
    assert not [step for step in steps if re.search(r"^SCAN|[<>]|\(feed_id=\?\)", step)]
