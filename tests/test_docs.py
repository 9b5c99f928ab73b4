"""The docs' examples run, and give the right answers."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import timedelta

import pytest
import typer

from pipeline.cli import _app
from pipeline.config import Config, Holding, load_config
from pipeline.config.document import _tables_in
from pipeline.records import Label
from pipeline.store import Access, labels, open_store
from tests.cookbook import ROOT, examples, queries
from tests.desk import DAY, MONDAY, Desk, item

GIVEN = {
    "since": "2026-01-05T07:00:00",
    "until": "2026-01-05T08:40:00",
    "at": "2026-01-05T12:00:00Z",
    "symbol": "ACME",
    "cursor": 5,
}
ANSWERS = {
    "The morning's bad news for my holdings": [
        ("ACME", "2026-01-05 07:04:00", "negative", "Acme shares fall", None, 2)
    ],
    "A daily series with no look-ahead": [
        ("2026-01-05", "ACME", -0.85, 1),
        ("2026-01-05", "ZEN", 0.85, 1),
    ],
    "One symbol's series": [("2026-01-05", -0.85, 1), ("2026-01-06", 0.85, 1)],
    "What was known at a moment": [
        (1, "Acme names a chief", "neutral", 0.0),
        (2, "Acme shares fall", "negative", -0.85),
        (3, "Acme falls further", "negative", -0.85),
        (4, "Zenith profits rise", "positive", 0.85),
    ],
    "A consumer with a cursor": [(6, 4, "correction", "neutral", 0.0, "Zenith profits rise")],
    "Were the feeds up last Tuesday afternoon?": [("dead", 0.0), ("wire", 0.06)],
    "Grafana": [(MONDAY.timestamp(), pytest.approx(-1.7 / 3), 2)],
}
SQL = queries(epoch=(MONDAY + timedelta(hours=12)).timestamp())


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open_store("newsvane.db", Access.CREATE) as store:
        desk = Desk(store)
        desk.watch(Holding(symbol="ACME", names=["Acme"]), Holding(symbol="ZEN", names=["Zenith"]))
        desk.poll(old := "Acme names a chief")
        desk.publish(old, item("Acme shares fall", "edited"))
        desk.publish(old, item("Acme falls further", "edited"))
        desk.publish(old, "Zenith profits rise")
        desk.fail("dead")
        desk.now += DAY
        desk.publish(old, "Acme orders rise in Asia")
        labels.correct(store, 4, Label.NEUTRAL, desk.clock)
        with closing(sqlite3.connect("newsvane.db")) as connection:
            yield connection


@pytest.mark.parametrize("heading", SQL)
def test_a_cookbook_query_is_right_and_reads_no_large_table_whole(db, heading):
    assert db.execute(SQL[heading], GIVEN).fetchall() == ANSWERS[heading]
    plan = [step[-1] for step in db.execute(f"EXPLAIN QUERY PLAN {SQL[heading]}", GIVEN)]
    assert not [step for step in plan if re.match(r"SCAN (l|h|m|e|em|eh)\b", step)]


def test_the_pandas_example_shifts_each_days_news_to_the_next(db):
    [(heading, code)] = examples("docs/cookbook.md", "python").items()
    exec(code, made := {"sql": SQL[heading]})
    assert made["tradable"].loc["2026-01-06"].to_dict() == {"ACME": -0.85, "ZEN": 0.85}


def test_datasette_reads_the_same_file(db):
    command = [sys.executable, "-m", *examples("docs/cookbook.md", "sh")["Datasette"].split()]
    page = subprocess.check_output([*command, "--get", "/newsvane/results.json?label=negative"])
    assert len(json.loads(page)["rows"]) == 2


def test_the_readmes_query_runs(db):
    [sql] = examples("README.md", "sql").values()
    assert {row[-1] for row in db.execute(sql)} == {"Acme shares fall", "Acme falls further"}


def test_the_configuration_page_has_a_valid_example_and_every_key(tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "secret")
    (tmp_path / "holdings.csv").write_text("symbol\nACME")
    (tmp_path / "config.toml").write_text(
        examples("docs/configuration.md", "toml")["Configuration"]
    )
    assert load_config(tmp_path / "config.toml").alerts
    page = (ROOT / "docs/configuration.md").read_text()
    for key, field in Config.model_fields.items():
        tables = _tables_in(field.annotation)
        assert all(f"`{name}`" in page for name in (tables[0].model_fields if tables else [key])), (
            key
        )


def test_the_commands_page_has_every_command_and_option():
    def walk(name, command):
        if not hasattr(command, "commands"):
            assert "Example: newsvane" in command.help, name
            yield name
            yield from (o for p in command.params for o in p.opts if o.startswith("--"))
        for inner, child in getattr(command, "commands", {}).items():
            yield from walk(f"{name} {inner}".strip(), child)

    page = (ROOT / "docs/commands.md").read_text()
    assert not [word for word in walk("", typer.main.get_command(_app())) if word not in page]


def test_links_between_pages_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
