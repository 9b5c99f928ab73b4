from datetime import UTC, datetime

import pytest

from pipeline.errors import InputError
from pipeline.feeds.archive import Dating, read_archive


def dates(tmp_path, *written, header="date", **dating):
    (tmp_path / "a.csv").write_text("\n".join([f"title;{header}", *(f"News;{w}" for w in written)]))
    return [
        entry.published_at
        for _, entry in read_archive(tmp_path / "a.csv", "old", Dating(**dating))[0]
    ]


def day(month, number, hour=0):
    return datetime(2026, month, number, hour, tzinfo=UTC)


def test_the_files_other_dates_settle_which_comes_first(tmp_path):
    assert dates(tmp_path, "01/02/2026", "25/02/2026") == [day(2, 1), day(2, 25)]
    assert dates(tmp_path, "01/02/2026", "02/25/2026") == [day(1, 2), day(2, 25)]
    with pytest.raises(InputError, match=r"row 2: .* --day-first"):
        dates(tmp_path, "01/02/2026")
    assert dates(tmp_path, "01/02/2026", day_first=True) == [day(2, 1)]


def test_a_date_and_a_time_in_two_columns_are_joined_in_the_given_zone(tmp_path):
    found = dates(tmp_path, "05.01.2026;10:00", header="Tarih;Saat", timezone="Europe/Istanbul")
    assert found == [day(1, 5, 7)]


def test_a_bad_date_stops_the_import_unless_the_user_accepts_it(tmp_path):
    with pytest.raises(InputError, match="row 3: the date 'soon'"):
        dates(tmp_path, "", "soon")
    assert dates(tmp_path, "N/A", "soon", keep_bad=True) == [None, None]


def test_an_archive_loads_once_and_is_grouped_by_its_own_dates(site, newsvane):
    site.save()
    (site.folder / "a.csv").write_text(
        "Headline,Published,Link,Source\n"
        '"Norvik recalls 240,000 cars over brake fault",2021-03-01 09:00,javascript:alert(1),Wire\n'
        '"Norvik recalls 240,000 cars over a brake fault",2021-03-01 11:00,,Ledger\n'
        '"Norvik recalls 240,000 cars over brake fault",2023-06-01 09:00,https://n.test/1,Wire\n'
    )
    assert "Added 3" in newsvane("import", "a.csv").stderr
    assert "Added 0" in newsvane("import", "a.csv").stderr
    newsvane("run", "--once")
    assert site.rows(
        "SELECT story_id, url, feed, is_backlog FROM results ORDER BY published_at"
    ) == [
        (1, None, "import", 1),
        (1, None, "import", 1),
        (3, "https://n.test/1", "import", 1),
    ]
    assert site.rows("SELECT * FROM feed_health") == []
