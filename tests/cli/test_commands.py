import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys

import pandas
import pytest

from pipeline.bundled import bundled
from pipeline.store import Access, open_store
from tests.desk import Desk, item

HOSTILE = [
    "=cmd|' /C calc'!A0",
    "\x1b]0;owned\x07\x9b2J'; DROP TABLE results; --",
    '@SUM(1) <script>"',
]


@pytest.fixture
def stored(site):
    site.save()
    with open_store(site.database, Access.CREATE) as store:
        Desk(store).publish("Acme shares fall", *map(item, HOSTILE))
    return site


def test_init_writes_a_file_that_check_accepts_and_never_overwrites(newsvane, tmp_path):
    assert "newsvane init" in newsvane("check", status=2).stderr
    newsvane("init")
    assert "Feeds: 11" in newsvane("check").stderr
    (tmp_path / "config.toml").write_text('[[alerts]]\nnotify = "nonsense://hunter2"')
    newsvane("init", status=2)
    said = newsvane("check", status=2).stderr
    assert "notify" in said
    assert "hunter2" not in said


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_the_units_are_valid_and_hardened(newsvane, tmp_path):
    newsvane("init", "--systemd", "--config", "a 100% odd folder/config.toml")
    written = shutil.copy(tmp_path / "a 100% odd folder/newsvane.service", tmp_path)
    for unit in (written, bundled("systemd") / "newsvane.service"):
        verified = subprocess.run(
            ["systemd-analyze", "verify", unit], capture_output=True, text=True
        )
        assert (verified.returncode, verified.stderr) == (0, "")
        subprocess.run(
            ["systemd-analyze", "security", "--offline=true", "--threshold=20", unit], check=True
        )


def test_label_gives_one_row_an_input_in_order(newsvane, tmp_path):
    (tmp_path / "in.csv").write_text(
        "id;Title\n1;Acme profit soars\n2;\n3;市场\n4;Acme profit soars\n"
    )
    rows = [
        json.loads(line)
        for line in newsvane("label", "--input", "in.csv", "--format", "jsonl").stdout.splitlines()
    ]
    assert [(row["text"], row["label"]) for row in rows] == [
        ("Acme profit soars", "positive"),
        ("", "unreadable"),
        ("市场", "unreadable"),
        ("Acme profit soars", "positive"),
    ]
    assert (
        rows[0]["model"]
        == json.loads(newsvane("model", "info", "--format", "json").stdout)["model"]
    )
    assert "negative" in newsvane("label", input="Acme profit collapses\n").stdout
    assert not [path for path in tmp_path.iterdir() if path.name != "in.csv"]


def test_output_is_utf_8_in_any_locale(newsvane):
    said = newsvane("label", "Şok kâr", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "Şok kâr" in said.stdout


def test_the_runtimes_telemetry_is_off(newsvane, tmp_path):
    """It would start by writing a device id under the home folder."""
    newsvane("label", "Acme profit soars", env={"HOME": str(tmp_path)})
    assert not list(tmp_path.iterdir())


def test_feed_text_is_inert_in_every_format(stored, newsvane, tmp_path):
    said = {
        form: newsvane("results", "--format", form).stdout for form in ("table", "csv", "jsonl")
    }
    assert not re.search("[\x1b\x07\x9b]", "".join(said.values()))
    rows = list(csv.DictReader(io.StringIO(said["csv"])))
    assert not [row for row in rows if row["title"][0] in "=@"]
    assert "-0.85" in {row["score"] for row in rows}
    everything = {"Acme shares fall", *HOSTILE}
    assert {json.loads(line)["title"] for line in said["jsonl"].splitlines()} == everything
    with (tmp_path / "out.parquet").open("wb") as file:
        subprocess.run(
            [sys.executable, "-m", "pipeline", "results", "--format", "parquet"],
            cwd=tmp_path,
            stdout=file,
            check=True,
        )
    frame = pandas.read_parquet(tmp_path / "out.parquet")
    assert set(frame.title) == everything
    assert frame.first_seen_at[0] == pandas.Timestamp("2026-01-05 07:04:00Z")


@pytest.mark.parametrize(
    ("since", "rows"), [("2026-01-05 10:04", 4), ("2026-01-05 10:05", 0), ("2026-01-05T07:05Z", 0)]
)
def test_a_time_with_no_zone_is_local(stored, newsvane, since, rows):
    said = newsvane(
        "results", "--since", since, "--format", "jsonl", env=os.environ | {"TZ": "TRT-3"}
    )
    assert len(said.stdout.splitlines()) == rows


def test_relabel_correct_backup_and_prune(stored, newsvane):
    newsvane("correct", 1, "Off-Topic")
    assert "not a label" in newsvane("correct", 1, "awful", status=2).stderr
    assert "Relabelled 3 " in newsvane("relabel").stderr
    newsvane("backup", "copy.db")
    assert "3 headlines" in newsvane("prune", "--before", "now", input="n\n", status=1).stderr
    assert len(stored.titles()) == 4
    newsvane("prune", "--before", "now", input="y\n")
    assert stored.rows("SELECT headline_id, label FROM results") == [(1, "off_topic")]
    stored.save(database=str(stored.folder / "copy.db"))
    assert len(stored.rows("SELECT * FROM label_history")) == 8


def test_the_demo_prints_its_rows_and_leaves_nothing(newsvane, tmp_path):
    printed = newsvane("demo", env=os.environ | {"TMPDIR": str(tmp_path)}).stdout
    assert len(printed.splitlines()) == 22
    assert re.search(r"negative .* yes .*Norvik Motors recalls", printed)
    assert not list(tmp_path.glob("newsvane-*"))


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "pydantic", "sqlalchemy"}),
        (["status"], {"alembic", "httpx", "numpy"}),
        (["label", "Acme"], {"sqlalchemy", "torch"}),
        (["run", "--once"], {"apprise", "sklearn", "torch"}),
    ],
)
def test_commands_import_only_what_they_need(stored, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "pipeline", *arguments]
    said = subprocess.run(command, cwd=stored.folder, capture_output=True, text=True).stderr
    imported = set(re.findall(r"\| +(\w+)$", said, re.MULTILINE))
    assert "typer" in imported
    assert not imported & unwanted
