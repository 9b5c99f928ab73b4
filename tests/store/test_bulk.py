from datetime import UTC, datetime

import pytest
from sqlalchemy import select

from pipeline.store.bulk import among, put
from pipeline.store.schema import daemons, story_terms

EXTREMES = [-(2**63), -1, 0, 7, 2**53 + 1, 2**63 - 1]


@pytest.mark.parametrize("wanted", [[], [7], EXTREMES[::2], [2**53, *range(8, 70_000)]])
def test_among_matches_whole_integers_in_lists_of_any_length(desk, wanted):
    key = story_terms.c.key
    with desk.store.write() as connection:
        put(connection, story_terms, [{"key": k, "founders": b"\0\\\xff"} for k in EXTREMES])
        found = connection.execute(select(story_terms).where(among(key)), {"ids": wanted}).all()
        others = connection.scalars(select(key).where(~among(key)), {"ids": wanted}).all()
    assert dict(found) == dict.fromkeys({*EXTREMES} & {*wanted}, b"\0\\\xff")
    assert {*others} == {*EXTREMES} - {*wanted}


def test_text_that_looks_like_an_array_or_a_placeholder_stays_text(desk):
    texts = ["NULL", "", "{a,b}", '"', "\\", "%s ?", "'); --", " İş "]
    when = datetime(2026, 1, 5, tzinfo=UTC)
    blank = dict.fromkeys(daemons.c.keys())
    rows = [blank | {"id": text, "role": text, "alive_at": when} for text in texts]
    with desk.store.write() as connection:
        put(connection, daemons, [*rows, rows[0] | {"role": "too late"}])
        stored = {row.id: row._asdict() for row in connection.execute(select(daemons))}
    assert stored == {row["id"]: row for row in rows}
