from datetime import timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families

from pipeline import clock
from pipeline.records import Answer, Failure, Validators


def health(web):
    response = web.http.get("/healthz")
    return response.status_code, response.json()["causes"]


def test_one_bad_feed_is_shown_but_only_all_bad_is_unhealthy(web):
    web.poll("wire", Failure("HTTP 500"))
    assert health(web) == (200, [])
    assert web.texts("/", "#state") == ["1 feed needs a look"]
    assert web.texts("/feeds", ".feeds li")[0].startswith("Failing wire HTTP 500 (3 failures")
    assert web.texts("/feeds?state=ok", ".feeds .title") == ["ledger"]
    assert web.texts("/feeds?search=WI", ".feeds .title") == ["wire"]
    web.poll("ledger", Failure("timed out"))
    assert health(web) == (503, ["No feed is working."])


def test_the_services_own_faults_are_unhealthy_and_on_every_page(web):
    web.trouble = "The disk is full."
    web.add("Norvik recalls vans", ago=1, wait=True)
    causes = ["The disk is full.", "Nothing is labelling the backlog of 1."]
    assert health(web) == (503, causes)
    assert web.texts("/", "#faults p") == causes


def test_coverage_shows_the_gaps(web):
    for minutes in (720, 718, 716, 360, 358):
        web.poll("wire", Answer(Validators(), ()), clock.now() - timedelta(minutes=minutes))
    [summary] = web.texts("/feeds?search=wire", ".coverage small")
    assert summary == "2 gaps in 24 hours; 25.2% covered"
    assert len(web.page("/feeds?search=wire").select(".gap")) == 2


def test_metrics_hold_the_services_figures(web):
    web.fill(3)
    web.fill(2, wait=True)
    web.poll("ledger", Failure("HTTP 500"))
    families = text_string_to_metric_families(web.http.get("/metrics").text)
    found = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
    expected = {
        ("newsvane_healthy",): 1,
        ("newsvane_labels_total",): 3,
        ("newsvane_backlog_headlines",): 2,
        ("newsvane_undelivered_alerts",): 0,
        ("newsvane_feeds", "ok"): 1,
        ("newsvane_feeds", "failing"): 1,
        ("newsvane_feeds", "gone"): 0,
        ("newsvane_feed_failures", "ledger"): 3,
    }
    assert {key: found[key] for key in expected} == expected
    succeeded = found["newsvane_feed_last_success_timestamp_seconds", "wire"]
    assert succeeded == pytest.approx(clock.now().timestamp(), abs=60)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_an_unavailable_database_is_a_clear_503(web):
    web.store.engine.dispose()
    web.store.path.unlink()
    web.store.path.mkdir()
    for path in ("/", "/latest", "/holdings", "/feeds", "/review", "/metrics", "/healthz"):
        for accept in ("text/html", "*/*"):
            response = web.http.get(path, headers={"Accept": accept})
            assert (response.status_code, "cannot be opened" in response.text) == (503, True)
