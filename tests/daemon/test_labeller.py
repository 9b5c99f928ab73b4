"""The model reads ahead of what is written."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from pipeline.config import Config
from pipeline.daemon.labeller import Labeller, Pace
from pipeline.daemon.setup import Setup
from pipeline.errors import ModelError
from pipeline.labelling.folder import Calibration
from tests.desk import verdict_for

BACKLOG = [f"Old news {number}" for number in range(10)]


def model(identity="first", classify=lambda titles: list(map(verdict_for, titles))):
    return SimpleNamespace(identity=identity, calibration=Calibration(), classify=classify)


def setup_with(classifier):
    return Setup(Config(), {}, "", "", classifier, {})


@pytest.fixture
def step(desk):
    desk.poll(*BACKLOG)
    return Labeller(desk.store, "desk", desk.clock, lambda: None, Pace(batch=2, ahead=1)).step


def labelled(desk, column):
    return [value for [value] in desk.rows(f"SELECT {column} FROM results ORDER BY id")]


def test_a_live_headline_waits_only_for_what_the_model_has_in_hand(desk, step):
    read = []
    setup = setup_with(model(classify=lambda t: read.extend(t) or list(map(verdict_for, t))))
    step(setup)
    desk.poll(*BACKLOG, "Live")
    while step(setup):
        pass
    assert "Live" in labelled(desk, "title")[4:6]
    assert sorted(read) == ["Live", *BACKLOG]


def test_a_batch_that_fails_is_labelled_later(desk, step):
    faults = [ModelError("out of memory")]

    def classify(titles):
        if faults:
            raise faults.pop()
        return list(map(verdict_for, titles))

    setup = setup_with(model(classify=classify))
    with pytest.raises(ModelError):
        step(setup)
    while step(setup):
        pass
    assert sorted(labelled(desk, "title")) == BACKLOG


def test_after_a_reload_the_old_models_verdicts_are_not_written(desk, step):
    step(first := setup_with(model()))
    second = replace(first, classifier=model("second", lambda t: [verdict_for("fall")] * len(t)))
    while step(second):
        pass
    assert labelled(desk, "model") == ["first"] * 2 + ["second"] * 8
    assert labelled(desk, "label") == ["neutral"] * 2 + ["negative"] * 8
