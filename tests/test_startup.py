import gc
import importlib
import sys

import pytest

from pipeline.startup import loading, without


def test_a_hidden_module_is_missing_only_meanwhile_and_a_loaded_one_stays(monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    with without("colorsys", "pytest"):
        assert importlib.import_module("pytest") is pytest
        with pytest.raises(ImportError):
            importlib.import_module("colorsys")
    assert importlib.import_module("colorsys").ONE_THIRD == 1 / 3
    assert sys.modules["pytest"] is pytest


def test_what_was_loaded_can_be_collected_later_even_after_an_error():
    with pytest.raises(ZeroDivisionError), loading():
        raise ZeroDivisionError
    assert gc.isenabled()
    assert gc.get_freeze_count() == 0
