import pytest

from pipeline.errors import InputError
from pipeline.records import Label
from pipeline.store import Access, labels, open_store
from pipeline.training.audit import audit
from pipeline.training.corpus import read_training_rows, text_hash
from pipeline.training.examples import Example, read_examples
from pipeline.training.lessons import class_weights
from pipeline.training.recipe import Data, load_recipe
from pipeline.training.splits import folds
from tests.cookbook import ROOT
from tests.desk import Desk


def read(tmp_path, *written):
    (tmp_path / "a.csv").write_text(
        "\n".join(["text,label", *(f"News,{label}" for label in written)])
    )
    return [example.label for example in read_examples(tmp_path / "a.csv")]


def test_labels_are_read_as_people_write_them(tmp_path):
    assert read(tmp_path, "NEG", "Nötr", "Bullish", "Off-topic") == [
        "negative",
        "neutral",
        "positive",
        "off_topic",
    ]
    assert read(tmp_path, "-1", "0", "1") == ["negative", "neutral", "positive"]


@pytest.mark.parametrize(
    ("written", "said"),
    [(["neg", "meh"], "row 3: 'meh'"), (["0", "1", "2"], "row 2: '0'"), ([""], "label is missing")],
)
def test_a_label_that_cannot_be_read_names_its_row(tmp_path, written, said):
    with pytest.raises(InputError, match=said):
        read(tmp_path, *written)


def test_corrections_are_read_from_the_database(tmp_path):
    with open_store(path := str(tmp_path / "n.db"), Access.CREATE) as store:
        (desk := Desk(store)).publish("Acme shares fall")
        labels.correct(store, 1, Label.NEUTRAL, desk.clock, drawn_at_random=True)
    assert [(e.text, e.label, e.random) for e in read_examples(path)] == [
        ("Acme shares fall", "neutral", True)
    ]


def test_the_audit_finds_repeats_conflicts_and_overlap():
    rows = [
        ("Fine", "neutral"),
        ("FINE", "neutral"),
        ("Torn", "neutral"),
        ("torn", "negative"),
        ("Leaked", "neutral"),
    ]
    train = [Example(*row) for row in rows] + [Example("Çeviri", "neutral", group="7")]
    found = audit(
        train, [Example("leaked", "neutral"), Example("Translation", "neutral", group="7")]
    )
    assert [[e.text for e in part] for part in vars(found).values()] == [
        ["Fine"],
        ["FINE"],
        ["Torn", "torn"],
        ["Leaked", "Çeviri"],
    ]


def test_the_audit_finds_the_kaggle_files_conflicts(shared):
    found = audit(read_examples(shared / "data/benchmarks/kaggle_5842_as_published.csv"), [])
    assert len(found.conflicts) >= 2 * 514


def test_folds_are_stratified_and_keep_groups_whole(labelled):
    examples = read_examples(labelled())
    for kept, held in folds(examples, 5):
        assert not {examples[i].group for i in kept} & {examples[i].group for i in held}
        assert [examples[i].label for i in held].count("negative") == 4


def test_a_label_can_be_capped(labelled):
    rows, _ = read_training_rows(Data(train=[labelled()], most={"off_topic": 3}))
    assert (len(rows), [row.label for row in rows].count("off_topic")) == (63, 3)


def test_labels_by_hash_relabel_rows_and_label_others(tmp_path):
    files = {"train": "text,label\nOld row,neutral", "unlabelled": "text\nNew row\nLeft alone"}
    files["labels"] = (
        f"hash,label\n{text_hash('OLD ROW')},negative\n{text_hash('New row')},positive"
    )
    for name, content in files.items():
        (tmp_path / f"{name}.csv").write_text(content)
    rows, unlabelled = read_training_rows(
        Data(**{name: [tmp_path / f"{name}.csv"] for name in files})
    )
    assert [(row.text, row.label) for row in rows] == [
        ("Old row", "negative"),
        ("New row", "positive"),
    ]
    assert unlabelled == ["Left alone"]


@pytest.mark.parametrize(
    ("kind", "weights"),
    [("none", [1, 1, 1]), ("balanced", [4, 0.5, 4 / 3]), ("sqrt", [2, 0.707, 1.155])],
)
def test_class_weights(kind, weights):
    labels = ["negative"] + ["neutral"] * 8 + ["positive"] * 3 + ["off_topic"] * 5
    assert class_weights([Example("", label) for label in labels], kind) == pytest.approx(
        weights, abs=1e-3
    )


@pytest.mark.parametrize("path", sorted(ROOT.glob("recipes/**/*.toml")), ids=lambda path: path.stem)
def test_the_bundled_recipes_are_valid(path):
    assert load_recipe(path).data.train
