from datetime import UTC, datetime

import pytest
from sqlalchemy import select

from pipeline.errors import StoreError
from pipeline.store.bulk import add, among, put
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


@pytest.mark.parametrize("count", [1, 3, 255, 256, 257, 1000])
def test_any_number_of_rows_arrives_whole_with_columns_in_any_order(desk, count):
    rows = [{"founders": b"%d" % key, "key": key} for key in range(count)]
    with desk.store.write() as connection:
        add(connection, story_terms, rows)
    assert desk.rows("SELECT key, founders FROM story_terms ORDER BY key") == [
        (key, b"%d" % key) for key in range(count)
    ]


def test_a_row_that_is_refused_takes_the_rows_before_it_along(desk):
    rows = [{"key": key, "founders": b""} for key in (1, 2, 3, 1)]
    with pytest.raises(StoreError), desk.store.write() as connection:
        add(connection, story_terms, rows)
    assert desk.rows("SELECT key FROM story_terms") == []
