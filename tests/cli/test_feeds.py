import csv
import sqlite3
import tomllib
from contextlib import closing
from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from pipeline.cli.feeds import app
from pipeline.config import load_config
from pipeline.config.loading import default_name
from pipeline.errors import InputError
from pipeline.store import Access, feeds, open_store

CONFIG = """\
# Our desk.
[[feeds]]
name = "wire"  # the main one
url = "https://www.wire.example/rss/?b=2&a=1"

# Slowly.
[polling]
interval = "5m"
"""


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text(CONFIG)
    return path


@pytest.fixture
def run(config):
    def invoke(*arguments):
        command = [*map(str, arguments), "--config", str(config)]
        return CliRunner().invoke(app, command, catch_exceptions=False)

    return invoke


@pytest.fixture
def opml(tmp_path):
    def write(*outlines, encoding="utf-8"):
        inside = "\n".join(f"<outline {outline}/>" for outline in outlines)
        body = f'<opml><body><outline text="News & more">{inside}</outline></body></opml>'
        path = tmp_path / "feeds.opml"
        path.write_text(f'<?xml version="1.0" encoding="{encoding}"?>{body}', encoding)
        return path

    return write


def listed(config):
    return {feed.name: feed.url for feed in load_config(config).feeds}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1254"])
def test_import_adds_each_feed_once_and_keeps_the_rest(run, config, opml, encoding):
    config.chmod(0o640)
    file = opml(
        'text="Known" xmlUrl="http://WIRE.example/rss?a=1&amp;b=2"',
        'text="İş Dünyası" about="<a href="/">us</a>" xmlUrl="https://a.example/?x=1&region=tr"',
        "title='Wire' xmlurl='feed://b.example/rss'",
        'text="Twice" xmlUrl="https://b.example/rss/"',
        'text="Local" xmlUrl="file:///feed.xml"',
        encoding=encoding,
    )
    assert 'Left out "local"' in run("import", file).stderr
    once = config.read_text()
    assert "Already there: 4" in run("import", file).stderr
    assert config.read_text() == once and once.startswith(CONFIG)
    assert list(listed(config).items())[1:] == [
        ("is-dunyasi", "https://a.example/?x=1&region=tr"),
        ("wire-2", "http://b.example/rss"),
    ]
    assert config.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "text",
    ["", "feeds = []", 'feeds = [{ url = "https://c.example/" }]', "\ufeff# Ours\r\n[polling]\r\n"],
)
def test_import_suits_any_layout(run, config, opml, text):
    config.write_bytes(text.encode())
    run("import", opml('text="A" xmlUrl="https://a.example/"'))
    assert listed(config)["a"] == "https://a.example/"
    assert b"\r" not in text.encode() or b"\n" not in config.read_bytes().replace(b"\r\n", b"")


def test_opml_cannot_read_the_environment(run, config, opml, monkeypatch):
    monkeypatch.setenv("TOKEN", "s3cret")
    forms = ["${TOKEN}", "&#36;&#123;TOKEN}", "$\u200b{TOKEN}", "&quot;\\u0024{TOKEN}"]
    run(
        "import",
        opml(*(f'text="{x}" xmlUrl="https://a.example/{n}?{x}"' for n, x in enumerate(forms))),
    )
    assert len(listed(config)) == 5 and "s3cret" not in str(listed(config))


def test_a_title_that_is_the_address_does_not_become_the_name(run, config, opml):
    url = "https://a.example/rss?key=s3cret"
    run("import", opml(f'text="{url}" xmlUrl="{url}"'))
    assert listed(config)[default_name(url)] == url


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<html></html>", "not OPML"),
        ("<opml><body/></opml>", "no outline"),
        ('<opml><body><outline xmlUrl="https://a.example/"/><outl', "cut short"),
    ],
)
def test_import_of_a_bad_file_changes_nothing(run, config, tmp_path, content, cause):
    (tmp_path / "bad.opml").write_text(content)
    with pytest.raises(InputError, match=cause):
        run("import", tmp_path / "bad.opml")
    assert config.read_text() == CONFIG


def test_import_reads_real_exports(run, config, shared):
    with (shared / "feeds/opml.csv").open() as listing:
        for row in csv.DictReader(listing):
            config.write_text("")
            run("import", shared / "feeds/opml" / row["file"])
            repeated = 2 if row["file"].startswith("subs") else 0  # with www or a last slash
            assert len(listed(config)) == int(row["xml_urls"]) - repeated, row["file"]


def test_export_leaves_out_secrets_and_imports_as_known(run, config, tmp_path, monkeypatch):
    monkeypatch.setenv("DESK", "s3cret")
    config.write_text("""
        [[feeds]]
        name = "a & b"
        url = "https://me:s3cret@a.example/rss?q=oil&apiKey=s3cret&u=${DESK}&keyword=gas#s3cret"
        headers = { Authorization = "Bearer s3cret" }
        [[feeds]]
        url = "https://b.example/${DESK}/rss?access_token=s3cret"
    """)
    exported = run("export")
    assert "s3cret" not in exported.output
    assert [
        each.get("xmlUrl") for each in ElementTree.fromstring(exported.stdout).iter("outline")
    ] == [
        "https://a.example/rss?q=oil&keyword=gas",
        "https://b.example/${DESK}/rss",
    ]
    (tmp_path / "out.opml").write_text(exported.stdout)
    assert "Already there: 2" in run("import", tmp_path / "out.opml").stderr


def started(config):
    """Give the database the configured feeds, as the daemon does."""
    settings = load_config(config)
    with open_store(settings.database, Access.CREATE) as store:
        feeds.configure(store, settings.feeds, 20, datetime.now(UTC))


def stored(config):
    with closing(sqlite3.connect(config.parent / "newsvane.db")) as database:
        return [name for (name,) in database.execute("SELECT feed FROM feed_health")]


def test_rename_changes_the_file_and_the_database(run, config):
    started(config)
    run("rename", "wire", "main-wire")
    assert config.read_text() == CONFIG.replace('"wire"', '"main-wire"')
    assert stored(config) == ["main-wire"]


def test_rename_follows_an_edit_made_by_hand(run, config):
    started(config)
    config.write_text(CONFIG.replace('"wire"', '"main-wire"'))
    run("rename", "wire", "main-wire")
    assert stored(config) == ["main-wire"]


def test_rename_names_a_feed_that_had_a_default_name_and_was_never_polled(run, config):
    started(config)
    config.write_text(CONFIG + '[[feeds]]\nurl = "https://b.example/"\n')
    run("rename", default_name("https://b.example/"), "b")
    assert tomllib.loads(config.read_text())["feeds"][1] == {
        "url": "https://b.example/",
        "name": "b",
    }


@pytest.mark.parametrize(
    "names", [("nobody", "b"), ("wire", "wire"), ("wire", "${A}"), ("wire", " ")]
)
def test_a_refused_rename_changes_nothing(run, config, names):
    started(config)
    with pytest.raises(InputError):
        run("rename", *names)
    assert (config.read_text(), stored(config)) == (CONFIG, ["wire"])


def test_export_masks_a_key_in_a_path_unless_told_that_it_is_an_id(newsvane, tmp_path):
    key = "9f86d081884c7d659a2feaa0"
    urls = [
        f"https://n.test/{key}/rss?u={key}",
        "https://n.test/LongChannelNameHere?channel_id=UC0123456789abcdefgh",
    ]
    (tmp_path / "config.toml").write_text("".join(f'[[feeds]]\nurl = "{url}"\n' for url in urls))
    exported = newsvane("feeds", "export").stdout
    assert "https://n.test/${KEY}/rss?u=${KEY}" in exported
    assert urls[1] in exported
    assert urls[0] in newsvane("feeds", "export", "--keep-ids").stdout
