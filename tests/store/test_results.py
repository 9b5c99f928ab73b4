import pytest

from pipeline.config import Holding
from pipeline.errors import InputError
from pipeline.records import Label
from pipeline.store import health, labels
from pipeline.store.results import Filter, follow
from tests.desk import DAY, HOUR, item

TURKISH = "IŞIK SİGORTA'nın kârı açıklandı"


def read(desk, limit=None, **wanted):
    batches = follow(desk.store, Filter(**wanted), lambda _: True, limit)
    return [row for batch in batches for row in batch]


def titles(desk, **wanted):
    return [row.title for row in read(desk, **wanted)]


def test_a_period_is_half_open_and_a_limit_keeps_the_latest(desk):
    times = []
    for title in ("One", "Two", "Three"):
        desk.publish(title)
        times.append(desk.now)
    assert titles(desk, since=times[1]) == ["Two", "Three"]
    assert titles(desk, until=times[1]) == ["One"]
    assert titles(desk, limit=2) == ["Two", "Three"]


def test_as_of_shows_only_what_was_known(desk):
    desk.publish("Acme shares fall")
    then = desk.now + HOUR
    desk.now += DAY
    labels.correct(desk.store, 1, Label.POSITIVE, desk.clock)
    desk.watch(Holding(symbol="ACME", names=["Acme"]))
    desk.publish("Later news")
    assert [(r.label, r.superseded_at) for r in read(desk, as_of=then)] == [("negative", None)]
    assert titles(desk, as_of=then, symbols=["ACME"]) == []
    assert titles(desk, symbols=["ACME"]) == ["Acme shares fall"]


def test_a_symbol_filter_leaves_out_a_firm_that_only_comments(desk):
    desk.watch(Holding(symbol="JPM", names=["JPMorgan"]), Holding(symbol="ZZZ"))
    desk.publish("JPMorgan downgrades Acme", "JPMorgan profit falls")
    assert titles(desk, symbols=["JPM"]) == ["JPMorgan profit falls"]
    assert health.never_matched(desk.store, ["JPM", "ZZZ"]) == ["ZZZ"]


def test_stories_gives_each_storys_first_matching_row(desk):
    for title in ("Acme meets today", "Acme shares fall", "Acme falls further"):
        desk.publish(item(title, "edited"))
    assert titles(desk, stories=True) == ["Acme meets today"]
    assert titles(desk, stories=True, risk=True) == ["Acme shares fall"]
    assert len(titles(desk, labels=[Label.NEGATIVE])) == 2


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("ışık sigorta", True),
        ("ISIK", True),
        ("KÂRI AÇIKLANDI", True),
        ('"sigorta ışık"', False),
        ('"ışık sigorta"', True),
        ("açık", False),
        ("açık*", True),
        ("sigorta zarar", False),
        ("sigorta') \" -- ; ! &", True),
        ("sigorta OR NEAR(", False),
    ],
)
def test_search_folds_turkish_and_has_no_syntax_to_trip_on(desk, query, found):
    desk.publish(TURKISH, "Something else")
    assert titles(desk, search=query) == [TURKISH] * found


def test_a_search_with_no_word_is_refused(desk):
    with pytest.raises(InputError, match="one word"):
        titles(desk, search="***")


def test_following_gives_each_new_row_once(desk):
    desk.publish("One")
    rows = follow(desk.store, Filter(), lambda last: last >= 2)
    assert [row.title for row in next(rows)] == ["One"]
    desk.publish("One", "Two")
    assert [row.title for batch in rows for row in batch] == ["Two"]
