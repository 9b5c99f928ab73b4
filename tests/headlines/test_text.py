import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from pipeline.headlines.text import digest, fold, title_key

TITLES = st.text("abcçgğhıiîoösşuüâ IİÇĞÖŞÜ'’\"“-–3%")


@given(st.text())
def test_folding_twice_changes_nothing(text):
    assert fold(fold(text)) == fold(text)


@given(TITLES)
def test_no_casing_spacing_or_normal_form_changes_a_titles_key(title):
    turkish_capitals = title.replace("i", "İ").upper()
    spellings = [
        title.upper(),
        title.lower(),
        turkish_capitals,
        f" {title}\u00a0",
        unicodedata.normalize("NFD", title),
    ]
    assert {title_key(spelling) for spelling in spellings} == {title_key(title)}


def test_signs_and_decimal_points_keep_titles_apart():
    assert len({title_key(f"Output {change}%") for change in ("-1.5", "+1.5", "1.5", "15")}) == 4


def test_stored_keys_never_change():
    assert digest("newsvane") == 6211453446018598742
    assert title_key("İş “Haberi”") == digest("ishaberi")
