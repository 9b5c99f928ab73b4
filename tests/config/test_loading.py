import pytest

from pipeline.bundled import bundled
from pipeline.config import load_config
from pipeline.config.settings import seconds
from pipeline.errors import InputError

FEED = '[[feeds]]\nurl = "https://news.test/rss?key=hunter2"\n'


@pytest.fixture
def load(tmp_path):
    def loaded(text, **options):
        (tmp_path / "config.toml").write_text(text, encoding="utf-8-sig")
        return load_config(tmp_path / "config.toml", **options)

    return loaded


def test_the_starter_file_is_valid():
    assert {feed.language for feed in load_config(bundled("config.toml")).feeds} == {"en", "tr"}


def test_only_a_url_is_needed(load, tmp_path):
    config = load(f'[polling]\ninterval = "5m"\n{FEED}{FEED.replace("rss", "atom")}interval = 30')
    assert config.database == str(tmp_path / "newsvane.db")
    assert [feed.interval for feed in config.feeds] == [300, 30]
    assert config.feeds[0].name.startswith("news.test-")
    assert "hunter2" not in repr(config)


def test_systemds_state_folder_is_only_the_default(load, monkeypatch, tmp_path):
    monkeypatch.setenv("STATE_DIRECTORY", "/var/lib/newsvane")
    assert load("").database == "/var/lib/newsvane/newsvane.db"
    assert load('database = "mine.db"').database == str(tmp_path / "mine.db")


def test_a_new_key_in_the_environment_keeps_the_feeds_name(load, monkeypatch):
    feeds = []
    for key in ("old", "new"):
        monkeypatch.setenv("KEY", key)
        feeds += load(FEED.replace("hunter2", "${KEY}")).feeds
    assert feeds[1].url.endswith("key=new")
    assert feeds[0].name == feeds[1].name


@pytest.mark.parametrize(
    ("written", "value"),
    [(90, 90), ("30s", 30), ("2 MIN", 120), ("1h 30m", 5400), ("0.5", 0.5), ("1 day", 86400)],
)
def test_durations(written, value):
    assert seconds(written) == value


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "[polling]\nintervall = 5",
            "polling.intervall: unknown key; the nearest known one is `interval`",
        ),
        (
            '[[feeds]]\nurll = "https://a.test"',
            "feeds[1].urll: unknown key; the nearest known one is `url`",
        ),
        ('[[feed]]\nurl = "https://a.test"', "`feeds`"),
        ('[feeds]\nurl = "https://a.test"', "[[double brackets]]"),
        ('[[feeds]]\nname = "a"', "feeds[1].url: this is required"),
        ('[[feeds]]\nurl = "ftp://hunter2@a.test"', "feeds[1].url: write a whole http"),
        (FEED + 'interval = "soon"', "feeds[1].interval: write a duration"),
        (FEED + "interval = -5", "above zero"),
        (FEED + "interval = true", "above zero"),
        (FEED + 'timezone = "Europe/Istambul"', '"Europe/Istanbul"'),
        (FEED + 'headers = { Key = "hunter2\\nHost: x" }', "feeds[1].headers.Key"),
        (FEED + FEED, "give each its own `name`"),
        (FEED.replace("hunter2", "${UNSET_KEY}"), "set the environment variable UNSET_KEY"),
        ("[model]\nmargin = 60", "model.margin: it should be less than or equal to 1"),
        ('[web]\nlisten = "0.0.0.0:80"', "set `password`"),
        ('database = "mysql://me:hunter2@db/news"', "database: write a file's path"),
        ('[[alerts]]\nnotify = "x"\nsymbols = ["acme"]', "ACME is not on the watchlist"),
        ('[[alerts]]\nnotify = "x"\nwatchlist = true', "the watchlist is empty"),
        ("database = hunter2", "line 1"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_mend(load, text, said):
    with pytest.raises(InputError) as error:
        load(text)
    assert "config.toml: " in str(error.value)
    assert said in str(error.value)
    assert "hunter2" not in str(error.value)


def test_holdings_come_from_a_brokers_export_and_the_file_together(load, tmp_path):
    export = (
        "Portföy\n\nHisse Kodu;Şirket Adı;Adet\nykmz;Yakamoz Enerji, Yakamoz\xad;1,5\n"
        "$NRVK;Norvik, Inc.;2\n;;\nToplam;;3,5\n"
    )
    (tmp_path / "h.csv").write_text(export, encoding="cp1254")
    config = load('watchlist_file = "h.csv"\n[[watchlist]]\nsymbol = "NRVK"\nnames = ["NV"]')
    assert {holding.symbol: holding.names for holding in config.watchlist} == {
        "NRVK": ("NV", "Norvik, Inc."),
        "YKMZ": ("Yakamoz Enerji", "Yakamoz"),
    }


def test_a_holding_with_no_symbol_is_not_dropped_in_silence(load, tmp_path):
    (tmp_path / "h.csv").write_text("symbol,name\nA,Acme\n,Zenith\n")
    with pytest.raises(InputError, match="row 3: the symbol is missing"):
        load('watchlist_file = "h.csv"')
