"""These need the torch extra."""

from dataclasses import replace

import numpy as np
import pytest

from pipeline.config import Model
from pipeline.errors import InputError
from pipeline.labelling import load_classifier
from pipeline.labelling.decision import CERTAIN, probabilities
from pipeline.labelling.folder import EMBEDDED, Calibration
from pipeline.labelling.runtime import Runtime
from pipeline.records import Label
from pipeline.training.examples import Example, read_examples, texts_of
from pipeline.training.output import check_output
from pipeline.training.recipe import load_recipe
from pipeline.training.seen import trained_on
from tests.training.conftest import EVENTS

torch = pytest.importorskip("torch")
from pipeline.training import fit  # noqa: E402  # each of these imports torch
from pipeline.training.adapt import adapt  # noqa: E402
from pipeline.training.export import copy_at_full_depth, load_network, save_network  # noqa: E402
from pipeline.training.lessons import from_labels, with_opinions  # noqa: E402
from pipeline.training.network import Network  # noqa: E402
from pipeline.training.quantise import Inputs  # noqa: E402
from pipeline.training.recipe import Fitting  # noqa: E402
from pipeline.training.train import Trainer  # noqa: E402

RECIPE = """
base = "tiny"
[data]
train = ["mine.csv"]
valid_share = 0.2
[training]
epochs = 8
batch_size = 8
learning_rate = 5e-3
"""


def untracked(steps, _what):
    return steps


@pytest.fixture
def recipe(tmp_path, labelled, checkpoint):
    labelled()
    checkpoint()
    (tmp_path / "first.toml").write_text(RECIPE)
    return tmp_path / "first.toml"


def label_of(text, **settings):
    return load_classifier(Model(**settings)).classify([text])[0].label


def test_a_recipe_becomes_a_folder_that_labels(recipe, newsvane, tmp_path):
    done = newsvane("model", "train", recipe)
    assert "The audit found" in done.stderr
    assert "Epoch 8, held out" in done.stderr
    assert label_of("Acme is fined for fraud", path=tmp_path / "first") == "negative"
    assert "not a trading signal" in (tmp_path / "first/README.md").read_text()
    assert (
        "trained on 64 of"
        in newsvane("model", "evaluate", "--data", "mine.csv", "--model", "first").stderr
    )
    for taken in (tmp_path / "first", tmp_path):
        with pytest.raises(InputError):
            check_output(taken, replace=taken == tmp_path)


def test_a_recipe_can_shrink_another_and_learn_from_it(recipe, tmp_path):
    student = RECIPE.replace('"tiny"', '"first.toml"\nlayers = 1\nspecial_tokens = false')
    (tmp_path / "second.toml").write_text(student + '[distil]\nteachers = ["first.toml"]')
    said = []
    [held_out] = Trainer(tmp_path / "work", said.append, untracked).train(
        load_recipe(tmp_path / "second.toml"), tmp_path / "out"
    )
    assert said.count("Training first.toml first.") == 1
    assert Runtime(tmp_path / "out").manifest.encoder["num_hidden_layers"] == 1
    assert held_out.macro_f1.value > 0.9


def test_a_teacher_is_asked_only_about_sources_in_which_it_has_a_share(recipe, tmp_path):
    (tmp_path / "more.csv").write_text("text,label,source\nAcme soars,positive,posts")
    distil = '[distil]\nteachers = ["first.toml"]\nshare = 0\nshares = { posts = 0.9 }'
    (tmp_path / "held.csv").write_text("text,label\nAcme sinks,negative\nAcme gains,positive")
    student = RECIPE.replace('["mine.csv"]', '["mine.csv", "more.csv"]\nvalid = ["held.csv"]')
    (tmp_path / "second.toml").write_text(student + distil)
    said = []
    Trainer(tmp_path / "work", said.append, untracked).train(
        load_recipe(tmp_path / "second.toml"), tmp_path / "out"
    )
    assert "Asking first.toml about 1 texts." in said


def test_a_teacher_that_cannot_read_a_text_teaches_nothing_about_it():
    rows = [Example("Acme soars", Label.POSITIVE), Example("Kâr düştü", Label.NEGATIVE)]
    taught = from_labels([*rows, Example("Rain", Label.OFF_TOPIC)], "none", (), {})
    p = np.array([[0, 1, 0, 0.5], *[[np.nan] * 4] * 3])
    mixed = with_opinions(taught, ["株価"], p, np.full(3, 0.4), 1)
    assert np.allclose(mixed.sentiment[:3], [[0, 0.4, 0.6], [1, 0, 0], [0, 0, 0]])
    assert np.allclose(mixed.finance[:3], [0.8, 1, 0])
    assert mixed.repeat.tolist() == [1, 1, 1, 0]


def test_a_recipe_takes_the_data_keys_that_it_leaves_out_from_another(recipe, tmp_path):
    (other := tmp_path / "inner/other.toml").parent.mkdir()
    other.write_text('[data]\nlike = "../first.toml"\nvalid = ["held.csv"]')
    data = load_recipe(other).data
    assert [path.resolve() for path in data.train + data.valid] == [
        tmp_path / "mine.csv",
        tmp_path / "inner/held.csv",
    ]
    other.write_text('[data]\nlike = "other.toml"')
    with pytest.raises(InputError, match=r"data\.like: this leads back"):
        load_recipe(other)


def test_rounding_weights_makes_up_for_its_own_errors():
    random = np.random.default_rng(0)
    x = (random.normal(size=(500, 8)) @ random.normal(size=(8, 64)) + 1).astype(np.float32)
    weight = random.normal(size=(16, 64)).astype(np.float32)
    fed = Inputs(64)
    fed.note(None, (torch.from_numpy(x),))
    integers, scale = fed.rounded(weight)
    plain = np.rint((weight / fed.shrink).T / scale)
    ours, plainly = (np.abs((x * fed.shrink) @ w * scale - x @ weight.T) for w in (integers, plain))
    assert np.abs(integers).max() <= 64
    assert ours.mean() < 0.7 * plainly.mean()


@pytest.fixture
def early(recipe, tmp_path):
    """Export one network with an exit, which allows the doubt given."""
    torch.manual_seed(0)
    network = Network.from_checkpoint(str(tmp_path / "tiny"), max_tokens=16)
    network.exit_after(1)
    examples = read_examples(tmp_path / "mine.csv")
    settings = Fitting(epochs=3, batch_size=8, learning_rate=5e-3)
    fit.fit(network, from_labels(examples, "sqrt", (), {}), settings)
    texts = texts_of(examples)

    def export(doubt):
        network.exits["1"].doubt = doubt
        save_network(network, texts, tmp_path / "early", "early", "tiny")
        return Runtime(tmp_path / "early").logits

    with torch.no_grad():
        return texts, [logits.numpy() for logits in network(network.tokenize(texts))], export


def test_a_text_stops_at_an_exit_only_when_that_is_sure_of_it(early):
    texts, in_torch, export = early
    first, last = export(2)(texts), export(0)(texts)
    assert np.allclose([first, last], in_torch, atol=0.2)
    assert not np.allclose(first, last, atol=0.2)

    p = probabilities(first, Calibration())
    labels = np.column_stack([p[:, :3] * p[:, 3:], 1 - p[:, 3]])
    doubt = 1 - labels.max(axis=1) + np.minimum(labels[:, 0], 1 - labels[:, 0])
    mixed = export(middle := np.median(doubt))
    wanted = np.where(doubt[:, None] < middle, first, last)
    assert np.allclose(mixed(texts), wanted, atol=1e-5)
    assert np.allclose([mixed([text])[0] for text in texts], wanted, atol=1e-5)


def test_a_bases_exits_load_with_it_and_new_ones_start_blank(early, tmp_path):
    texts, [at_exit, _], export = early
    export(0)
    network = load_network(tmp_path / "early", [1]).eval()
    assert np.allclose(network(network.tokenize(texts))[0].detach(), at_exit, atol=0.2)
    embedded = load_network(EMBEDDED, [6, 7])
    assert [bool(head.head.weight.any()) for head in embedded.exits.values()] == [True, False]


def test_exits_let_everything_through_when_no_row_was_off_topic(recipe, labelled, tmp_path):
    labelled(relabel=dict.fromkeys(EVENTS["off_topic"], "neutral"))
    recipe.write_text(RECIPE + "[exits]\nlayers = [1]\ndoubt = [1]")
    Trainer(tmp_path / "work", print, untracked).train(load_recipe(recipe), tmp_path / "out")
    assert Runtime(tmp_path / "out").logits(["Acme wins the cup final"])[0, 3] == CERTAIN


@pytest.mark.parametrize(
    ("layers", "cause"),
    [([1, 2], "below the model's last, 2"), ([1], "one `doubt` for each"), ([1, 1], "layer once")],
)
def test_exits_that_cannot_be_are_refused(recipe, tmp_path, layers, cause):
    recipe.write_text(f"{RECIPE}[exits]\nlayers = {layers}\ndoubt = [0.1, 0.2]")
    with pytest.raises(InputError, match=cause):
        Trainer(tmp_path / "work", print, untracked).train(load_recipe(recipe), tmp_path / "out")


@pytest.mark.parametrize("method", ["tfidf", "embeddings"])
def test_cross_validation_scores_every_row_once(recipe, tmp_path, method):
    recipe.write_text(f'method = "{method}"\n{RECIPE}')
    rows, scored = Trainer(tmp_path / "work", print, untracked).cross_validate(
        load_recipe(recipe), None, 2
    )
    right = np.array(["negative", "neutral", "positive", "off_topic"])[scored.predicted] == [
        row.label for row in rows
    ]
    assert len(rows) == 80
    assert right.mean() > 0.8


def fitted(tmp_path, judge=None, **options):
    torch.manual_seed(0)
    network = Network.from_checkpoint(str(tmp_path / "tiny"), max_tokens=16)
    lessons = from_labels(read_examples(tmp_path / "mine.csv"), "sqrt", (), {})
    settings = Fitting(epochs=5, dropout=0.1, average_steps=20, patience=2)
    return fit.fit(network, lessons, settings, judge=judge, **options), network.logits(["Acme"])


def test_a_run_that_is_killed_resumes_to_the_same_weights(recipe, tmp_path, monkeypatch):
    def dying(batches, epoch):
        yield batches[0]
        if epoch == 2:
            raise KeyboardInterrupt
        yield from batches[1:]

    monkeypatch.setattr(fit, "_CHECKPOINT_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        fitted(tmp_path, checkpoint=tmp_path / "state.pt", track=dying)
    steps = []
    _, resumed = fitted(
        tmp_path, checkpoint=tmp_path / "state.pt", track=lambda b, _: steps.extend(b) or b
    )
    assert len(steps) == 11
    assert np.allclose(resumed, fitted(tmp_path)[1], atol=1e-6)


def test_early_stopping_restores_the_best_epoch(recipe, tmp_path):
    seen = []

    def judge(network, epoch):
        seen.append(network.logits(["Acme"]))
        return -abs(epoch - 2)

    best, logits = fitted(tmp_path, judge)
    assert (best, len(seen)) == (2, 4)
    assert np.array_equal(logits, seen[1])


@pytest.fixture
def last_layer(tmp_path):
    """The embedded model with its exits closed."""
    (folder := tmp_path / "closed").mkdir()
    copy_at_full_depth(EMBEDDED, folder)
    return Runtime(folder)


def test_the_embedded_weights_load_back_into_torch(labelled, last_layer):
    texts = texts_of(read_examples(labelled()))[:16]
    assert np.abs(load_network(EMBEDDED).logits(texts) - last_layer.logits(texts)).mean() < 0.1


def test_adapting_learns_a_users_convention(labelled, tmp_path):
    examples = read_examples(labelled(relabel={"names new finance chief": "negative"}))[:48]
    found = adapt(EMBEDDED, examples, tmp_path / "mine", untracked, filter_only=False)
    assert found.verdict.startswith("It is better")
    assert label_of("Corvane names new finance chief", path=tmp_path / "mine") == "negative"
    assert label_of("Yakamoz kârını artırdı", path=tmp_path / "mine") == "positive"
    assert trained_on(tmp_path / "mine", [examples[0].text, "Unseen"]).tolist() == [True, False]


def test_refitting_the_filter_leaves_the_last_layers_sentiment_as_it_was(
    labelled, last_layer, tmp_path
):
    examples = read_examples(labelled(relabel={"names new finance chief": "off_topic"}))
    adapt(EMBEDDED, examples, tmp_path / "mine", untracked, filter_only=True)
    assert label_of("Corvane names new finance chief", path=tmp_path / "mine") == "off_topic"
    old, new = (model.logits(["Acme slips"]) for model in (last_layer, Runtime(tmp_path / "mine")))
    assert np.array_equal(old[:, :3], new[:, :3])


@pytest.mark.parametrize(("rows", "refused"), [(1, True), (12, False)])
def test_a_model_reads_other_languages_once_it_has_been_trained_on_some(
    labelled, tmp_path, rows, refused
):
    german = "Acme senkt Prognose und streicht {} Stellen"
    examples = read_examples(labelled())
    examples += [replace(examples[0], text=german.format(n), group=f"{n}") for n in range(rows)]
    adapt(EMBEDDED, examples, tmp_path / "mine", untracked, filter_only=True)
    assert (label_of(german.format(900), path=tmp_path / "mine") == "unreadable") is refused


def test_it_says_when_adapting_gains_nothing(labelled, tmp_path):
    found = adapt(
        EMBEDDED, read_examples(labelled()), tmp_path / "mine", untracked, filter_only=True
    )
    assert "It is better" not in found.verdict


def test_any_checkpoint_goes_behind_our_filter_in_its_own_class_order(checkpoint):
    always_second = str(checkpoint(["Positive", "NEGATIVE", "neutral"], bias=[0, 9, 0]))
    found = load_classifier(Model(sentiment=always_second)).classify(
        ["Acme profit soars", "Rovers win the cup final", "市场"]
    )
    assert [verdict.label for verdict in found] == ["negative", "off_topic", "unreadable"]


@pytest.mark.parametrize("classes", [["LABEL_0", "LABEL_1", "LABEL_2"], ["negative", "positive"]])
def test_a_checkpoint_whose_classes_cannot_be_told_is_refused(checkpoint, classes):
    with pytest.raises(InputError, match="id2label"):
        load_classifier(Model(sentiment=str(checkpoint(classes, [0] * len(classes)))))
