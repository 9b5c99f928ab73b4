import pytest

from pipeline.headlines.amounts import read_amounts


def amount(text):
    (only,) = read_amounts(text)
    return only


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("$1.8bn", "1,8 milyar dolarlik"),
        ("$50m", "50 million dollars"),
        ("20 bin", "20.000"),
        ("48,700", "50,000"),
        ("$14b", "$14.2 billion"),
        ("yuzde 2,5", "2.5%"),
        ("$0.125", "0,125 dolar"),
    ],
)
def test_one_amount_agrees_however_it_is_written(a, b):
    assert amount(a).agrees(amount(b))
    assert amount(a).measures_as(amount(b))


@pytest.mark.parametrize(
    ("a", "b"), [("$0.25", "$0.26"), ("$5m", "$5bn"), ("2025", "2026"), ("3%", "4%")]
)
def test_different_amounts_contradict_each_other(a, b):
    assert not amount(a).agrees(amount(b))
    assert amount(a).measures_as(amount(b))


@pytest.mark.parametrize(("a", "b"), [("€1.2bn", "$1.3bn"), ("40,000 cars", "$200m"), ("5%", "5")])
def test_amounts_in_different_units_do_not(a, b):
    assert not amount(a).measures_as(amount(b))
