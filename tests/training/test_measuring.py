import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score, precision_recall_fscore_support

from pipeline.labelling.decision import LABELS, probabilities, riskiness
from pipeline.labelling.folder import Calibration
from pipeline.training import metrics
from pipeline.training.calibrate import calibrate
from pipeline.training.examples import Example
from pipeline.training.recipe import Calibrating


def test_the_figures_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    truth = random.integers(0, 4, 500)
    said = np.where(random.random(500) < 0.7, truth, random.integers(0, 5, 500))
    classes, macro = metrics.class_scores(truth, said)
    expected = np.transpose(precision_recall_fscore_support(truth, said, labels=range(4)))
    assert np.allclose(
        [(c.precision.value, c.recall.value, c.f1.value, c.rows) for c in classes], expected
    )
    assert macro.value == pytest.approx(f1_score(truth, said, labels=range(4), average="macro"))
    assert 0.02 < macro.high - macro.value < 0.06
    better = metrics.gain(truth, said, truth)
    assert better.low < better.value == pytest.approx(1 - macro.value)


def overconfident(rows, seed):
    """Logits that are three times too large, and labels drawn from the true probabilities."""
    random = np.random.default_rng(seed)
    logits = random.normal(0, 2, (rows, 4))
    p = probabilities(logits, Calibration())
    truth = [random.choice(3, p=row[:3]) if random.random() < row[3] else 3 for row in p]
    return 3 * logits, [Example(f"Row {n}", LABELS[label]) for n, label in enumerate(truth)]


def test_calibration_finds_the_temperature_and_holds_its_recall_on_new_rows():
    fitted = calibrate(*overconfident(3000, 0), Calibration(), Calibrating(recall=0.95))
    assert (fitted.temperature, fitted.topic_temperature) == pytest.approx((3, 3), rel=0.12)
    logits, examples = overconfident(6000, 1)
    risks = riskiness(probabilities(logits[metrics.truth_of(examples) == 0], fitted))
    assert (risks >= fitted.risk_threshold).mean() == pytest.approx(0.95, abs=0.025)


def test_the_recall_holds_in_the_harder_language_too():
    logits, examples = overconfident(3000, 0)
    logits[:600, 0] -= 4
    examples = [replace(e, language="tr" if i < 600 else "en") for i, e in enumerate(examples)]
    fitted = calibrate(logits, examples, Calibration(), Calibrating(recall=0.9))
    flagged = riskiness(probabilities(logits, fitted)) >= fitted.risk_threshold
    assert 0.9 <= flagged[:600][metrics.truth_of(examples[:600]) == 0].mean() < 0.93


def test_too_few_rows_change_nothing():
    start = Calibration(margin=0.5)
    assert calibrate(*overconfident(12, 0), start, Calibrating()) == start


def test_calibrate_writes_a_model_that_evaluate_compares(labelled, newsvane, tmp_path):
    labelled(relabel={"names new finance chief": "negative"})
    with (tmp_path / "mine.csv").open("a") as file:
        file.write("<script>alert(1)</script> Acme shares plunge,positive,\n")
    newsvane("model", "calibrate", "--data", "mine.csv", "--recall", 1, "--output", "wary")
    arguments = ["--model", "embedded", "--model", "wary", "--report", "r.html", "--format", "json"]
    before, after = json.loads(
        newsvane("model", "evaluate", "--data", "mine.csv", *arguments).stdout
    )
    assert before["confusion"]["positive"]["positive"] == 20
    assert before["risk"]["recall"]["value"] < after["risk"]["recall"]["value"] == 1
    page = (tmp_path / "r.html").read_text()
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert page.count("data:image/svg+xml") == 3


def test_without_the_extras_evaluating_works_and_training_says_what_to_install(labelled):
    bare = "import sys; sys.modules.update(torch=None, sklearn=None); import pipeline.__main__"

    def run(command):
        arguments = [sys.executable, "-c", bare, "model", command, "--data", labelled()]
        return subprocess.run(arguments, capture_output=True, text=True)

    assert "Confusion matrix" in run("evaluate").stdout
    assert "'.[torch]'" in run("train").stderr
