import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from pipeline.config import Model
from pipeline.errors import ModelError
from pipeline.labelling import load_classifier
from pipeline.labelling.cores import usable_cores
from pipeline.labelling.decision import verdicts
from pipeline.labelling.folder import EMBEDDED, Calibration, checksum, read_manifest


@pytest.fixture(scope="module")
def classifier():
    return load_classifier(Model())


@pytest.mark.parametrize(
    ("p", "label", "raw_label", "risk"),
    [
        ([0.7, 0.2, 0.1, 0.9], "negative", "negative", True),
        ([0.5, 0.3, 0.2, 0.9], "neutral", "negative", True),
        ([0.1, 0.3, 0.6, 0.9], "positive", "positive", False),
        ([0.25, 0.4, 0.35, 0.9], "neutral", "neutral", True),
        ([0.9, 0.05, 0.05, 0.1], "off_topic", "negative", False),
        ([0.9, 0.05, 0.05, 0.4], "off_topic", "negative", True),
        ([np.nan] * 4, "unreadable", None, False),
    ],
)
def test_the_filter_then_the_margin_then_the_flag(p, label, raw_label, risk):
    [verdict] = verdicts(np.array([p]), Calibration(margin=0.6, risk_threshold=0.2))
    assert (verdict.label, verdict.raw_label, verdict.risk) == (label, raw_label, risk)
    assert verdict.score == (None if label in {"off_topic", "unreadable"} else p[2] - p[0])


def test_a_headlines_probabilities_do_not_depend_on_its_batch(classifier):
    texts = [
        f"{name} {verb} {n}% {'again ' * (n % 4)}"
        for name in ("Acme", "Borsa")
        for verb in ("slips", "yatay")
        for n in range(12)
    ]
    alone = [classifier.classify([text])[0].p_negative for text in texts]
    assert [verdict.p_negative for verdict in classifier.classify(texts)] == pytest.approx(
        alone, abs=1e-4
    )


@pytest.mark.parametrize(
    "text",
    ["股市今天大幅下跌", "انخفضت الأسهم اليوم", "Рынок акций упал на 5%", "📉📉", "", "?! 123"],
)
def test_text_with_no_vocabulary_is_unreadable(classifier, text):
    [verdict] = classifier.classify([text])
    assert (verdict.label, verdict.p_negative) == ("unreadable", None)


@pytest.mark.parametrize(
    "text",
    [
        "Acme shares plunge 📉",
        "Acme (阿克米) shares plunge",
        "Acme shares plunge \ud83d",
        "Acme shares plunge. " * 9999,
    ],
)
def test_a_little_that_is_foreign_or_too_much_text_is_no_obstacle(classifier, text):
    assert classifier.classify([text])[0].label == "negative"


FOREIGN = [
    "Acme senkt Prognose und streicht Tausende Stellen",
    "Acme abaisse ses prévisions et supprime des milliers d'emplois",
    "Acme recorta sus previsiones y despide a miles de trabajadores",
    "Acme verlaagt verwachting en schrapt duizenden banen",
    "Společnost Acme snižuje výhled a propustí tisíce lidí",
]


@pytest.mark.parametrize("spelling", [str, str.upper, lambda text: f"{text}\n\ud83d"])
def test_other_languages_in_the_latin_script_are_unreadable(classifier, spelling):
    found = classifier.classify([*map(spelling, FOREIGN), "Acme shares plunge"])
    assert [verdict.label for verdict in found] == ["unreadable"] * len(FOREIGN) + ["negative"]


@pytest.mark.parametrize(
    "text",
    [
        "Société Générale and Crédit Agricole shares plunge",
        "Münchener Rückversicherungs-Gesellschaft cuts outlook",
        "Banco Bilbao Vizcaya Argentaria fined $2 billion",
        "Kocaeli'deki haddehane konkordato istedi",
        "kardemir'in tahvillerinde temerrut soku",
        "Thyssenkrupp Nucera",
    ],
)
def test_foreign_names_and_rare_words_do_not_make_a_headline_foreign(classifier, text):
    found = classifier.classify([text, text.upper()])
    assert "unreadable" not in [verdict.label for verdict in found]


def test_other_languages_are_labelled_on_request_under_another_identity(classifier):
    willing = load_classifier(Model(other_languages=True))
    assert "unreadable" not in [verdict.label for verdict in willing.classify(FOREIGN)]
    assert willing.identity != classifier.identity


def test_a_headline_that_fails_the_model_holds_up_no_other(classifier):
    def fragile(texts):
        if "poison" in texts:
            raise RuntimeError("cannot")
        return classifier.logits(texts)

    found = replace(classifier, reads=fragile).classify(
        ["Acme profit soars", "poison", "Acme shares plunge"]
    )
    assert [verdict.label for verdict in found] == ["positive", "unreadable", "negative"]


@pytest.mark.parametrize(
    "broken", [lambda _: 1 / 0, lambda texts: np.full((len(texts), 4), np.nan)]
)
def test_a_model_that_fails_on_everything_labels_nothing(classifier, broken):
    with pytest.raises(ModelError):
        replace(classifier, reads=broken).classify(["Acme profit soars"])


def test_weights_that_match_their_checksum_but_do_not_load_are_named(tmp_path):
    shutil.copy(EMBEDDED / "tokenizer.json", tmp_path)
    (weights := tmp_path / "model.onnx").write_bytes(b"no graph")
    manifest = read_manifest(EMBEDDED)
    checksums = manifest.checksums | {"model.onnx": checksum(weights)}
    replace(manifest, checksums=checksums).write(tmp_path)
    with pytest.raises(ModelError, match=r"^\S+model.onnx: ONNX Runtime cannot load it"):
        load_classifier(Model(path=tmp_path))


def test_a_loaded_model_no_longer_needs_its_folder(tmp_path):
    loaded = load_classifier(Model(path=shutil.copytree(EMBEDDED, tmp_path / "model")))
    shutil.rmtree(tmp_path / "model")
    assert loaded.classify(["Acme profit soars"])[0].label == "positive"


def test_a_threshold_changes_the_models_identity(classifier):
    strict = load_classifier(Model(margin=1))
    assert strict.identity != classifier.identity
    assert strict.classify(["Acme profit soars"])[0].label == "neutral"


def test_a_model_from_a_newer_release_is_refused(tmp_path):
    manifest = shutil.copy(EMBEDDED / "model.json", tmp_path / "model.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    with pytest.raises(ModelError, match="newer"):
        load_classifier(Model(path=tmp_path))


def test_the_embedded_model_is_at_most_50_mb():
    assert sum(path.stat().st_size for path in EMBEDDED.iterdir()) <= 50e6


@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/a/b",
            "sys/fs/cgroup/a/cpu.max": "150000 100000",
            "sys/fs/cgroup/a/b/cpu.max": "max 100000",
        },
        {
            "proc/self/cgroup": "3:cpu,cpuacct:/",
            "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "50000",
            "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000",
        },
    ],
)
def test_a_cgroups_cpu_limit_bounds_the_threads(tmp_path, monkeypatch, files):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64))
    assert usable_cores(tmp_path) == 64
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert usable_cores(tmp_path) == 1
