"""Several daemons on one PostgreSQL database. benchmarks/cluster.py goes further."""

import signal

from tests.site import eventually


def test_three_daemons_one_killed_store_and_label_each_headline_once(site, postgresql):
    site.save(database=postgresql)
    feeds = [site.feed(f"wire{n}", "Carried by every feed") for n in range(8)]
    daemons = [site.spawn() for _ in range(3)]
    for daemon in daemons:
        daemon.logs("ready")
    published, consumed = {"Carried by every feed"}, []

    def consume():
        cursor = consumed[-1][0] if consumed else 0
        consumed.extend(
            site.rows("SELECT id, title FROM results WHERE id > :cursor ORDER BY id", cursor=cursor)
        )
        return len(consumed)

    for round in range(8):
        for number, items in enumerate(feeds):
            items += [f"Report {round} from desk {number}", f"Shared bulletin {round}"]
            published.update(items)
        eventually(lambda: consume() > len(published) // 2)
        if round == 3:
            daemons[0].end(signal.SIGKILL)
    eventually(lambda: consume() >= len(published))
    assert sorted(title for _, title in consumed) == sorted(published)
    assert site.rows("SELECT count(*) FROM label_history") == [(len(published),)]


def test_one_daemon_can_poll_while_others_label_and_they_notice_a_difference(site, postgresql):
    site.save(database=postgresql, role="poll")
    site.feed("wire", "News")
    site.start()
    eventually(lambda: site.rows("SELECT pending FROM backlog") == [(1,)])
    first = site.start("--config", site.save("label.toml", role="label", feeds=[]))
    site.shows("News")
    assert site.rows("SELECT state FROM feed_health") == [("ok",)]
    site.start("--config", site.save("other.toml", model={"margin": 0.99}))
    assert first.logs("differs")["setting"] == "model"
