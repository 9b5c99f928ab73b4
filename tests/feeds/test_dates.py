from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.feeds.dates import read_date

ISTANBUL = "Europe/Istanbul"


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    "raw",
    [
        "Mon, 05 Jan 2026 07:30:00 GMT",
        "Mon, 5 Jan 2026 07:30 UT",
        "Mon,05 Jan 26 02:30:00 EST",
        "Monday, 05-Jan-26 07:30:00 GMT",
        "Mon Jan  5 07:30:00 UTC 2026",
        "Mon Jan 05 2026 10:30:00 GMT+0300 (Türkiye Standard Time)",
        "Mon, 05 Jan 2026 13:00:00 UTC+5:30",
        "Mon, 05 Jan 2026 04:30:00 GMT-3",
        "Mon, 05 Jan 2026 10:30:00 GMT +03:00",
        "Mon, 05 Jan 2026 02:30:00 -0500 (EST)",
        "Çar, 05 Oca 2026 10:30:00 +0300",
        "5 Ocak 2026 Pazartesi 10:30 TSİ",
        "Seg, 05 Jan 2026 04:30:00 -0300",
        "mar., 05 ene. 2026 08:30:00 +0100",
        "January 5th, 2026 at 2:30 a.m. ET",
        "2026-01-05T10:30:00+03:00",
        "2026-01-05t07:30:00z",
        "2026-01-05 10:30:00 +03",
        "2026-01-05T07:30:00.123456789Z",
        "2026-01-05T10:30:00+03:00[Europe/Istanbul]",
        "2026/1/5 16:30 JST",
        "20260105T073000Z",
        "1767598200",
        "1767598200.0",
        "1767598200000",
    ],
)
def test_a_zone_in_the_date_wins_over_the_feeds(raw):
    assert read_date(raw, "Asia/Tokyo") == utc("2026-01-05 07:30")


@pytest.mark.parametrize(
    "raw",
    [
        "2026-01-05T10:30",
        "05.01.2026 10:30",
        "5.1.26 10.30",
        "05.01.2026 - 10:30",
        "10:30 05.01.2026",
        "5 OCAK 2026, saat 10.30",
        "5 Ocak 2026 10:30 ÖÖ",
        "Jan 5, 2026 10:30AM",
        "202601051030",
        "46027.4375",
        "\u00a0 2026-01-05\n10:30:00 ",
    ],
)
def test_a_date_with_no_zone_is_in_the_feeds_or_else_utc(raw):
    assert read_date(raw, ISTANBUL) == utc("2026-01-05 07:30")
    assert read_date(raw, None) == utc("2026-01-05 10:30")


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("2026-02-05", "2026-02-05"),
        ("20260205", "2026-02-05"),
        ("5 Şubat 2026", "2026-02-05"),
        ("5 MAYIS 2026", "2026-05-05"),
        ("15 Ağu 2026", "2026-08-15"),
        ("Sept. 3, 2026", "2026-09-03"),
        ("13/01/2026", "2026-01-13"),
        ("1/13/2026 12:05 AM", "2026-01-13 00:05"),
        ("1/13/2026 12:05 PM", "2026-01-13 12:05"),
        ("Jul 14, 2026 3pm ET", "2026-07-14 19:00"),
        ("Jul 14, 2026 15:05 PM", "2026-07-14 15:05"),
        ("02/02/2026", "2026-02-02"),
        ("29 Oct 1929", "1929-10-29"),
    ],
)
def test_dates_as_people_write_them(raw, expected):
    assert read_date(raw, None) == utc(expected)


def test_day_first_settles_what_is_otherwise_unreadable():
    assert read_date("01/02/2026", None) is None
    assert read_date("01-02-26", None) is None
    assert read_date("01/02/2026", None, day_first=True) == utc("2026-02-01")
    assert read_date("01/02/2026", None, day_first=False) == utc("2026-01-02")
    assert read_date("2026-01-02", None, day_first=True) == utc("2026-01-02")


def test_the_feeds_zone_settles_a_name_that_countries_share():
    assert read_date("5 Jan 2026 13:00 IST", None) is None
    assert read_date("5 Jan 2026 13:00 IST", "Asia/Kolkata") == utc("2026-01-05 07:30")
    assert read_date("5 Jan 2026 15:30 CST", "Asia/Shanghai") == utc("2026-01-05 07:30")
    assert read_date("5 Jan 2026 01:30 CST", None) == utc("2026-01-05 07:30")


@pytest.mark.parametrize(
    "raw",
    [
        *["", "yesterday", "2 hours ago", "10:30", "Monday", "2026", "January 2026", "5 Jan", "7"],
        *["31 Feb 2026", "2026-13-01", "5 Jan 2026 25:00", "5 Jan 2026 10:30 XYZ", "9" * 5000],
        *["0001-01-01T00:00:00Z", "0000-00-00 00:00:00", "Thu, 01 Jan 1970 00:00:00 GMT"],
        *["2026-01-05T10:30:00+99:00", "5 Jan 2026 10:30 Mars/Olympus", "2026-01-05 1030"],
    ],
    ids=lambda raw: raw[:40],
)
def test_what_is_unclear_is_not_guessed(raw):
    assert read_date(raw, ISTANBUL) is None


@given(st.integers(10**8, 4 * 10**9), st.integers(-48, 56))
def test_any_moment_survives_the_standard_forms(seconds, quarters):
    moment = datetime.fromtimestamp(seconds, timezone(timedelta(minutes=15 * quarters)))
    for raw in (moment.isoformat(), format_datetime(moment), f"{moment:%B %d, %Y %I:%M:%S %p %z}"):
        assert read_date(raw, ISTANBUL) == moment


@given(st.text("0123456789 :./-+TZPMJanGMT,²٣", max_size=30) | st.text())
def test_any_text_gives_utc_or_none(raw):
    moment = read_date(raw, ISTANBUL)
    assert moment is None or moment.tzinfo is UTC
