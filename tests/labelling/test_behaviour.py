"""What the embedded model should do with kinds of headline that matter. None is a training row.

A statistical model misses now and then, so each kind has a share to reach.
"""

import pytest

from pipeline.config import Model
from pipeline.labelling import load_classifier
from pipeline.labelling.folder import EMBEDDED
from pipeline.training.seen import trained_on

NAMES = ["Norvik", "Halden Foods", "Apple", "Boeing", "Yakamoz Enerji", "Tofaş"]
KINDS = {
    "beats and misses": [
        ("positive", "{} beats third-quarter earnings estimates"),
        ("negative", "{} misses third-quarter earnings estimates"),
        ("positive", "{} revenue tops Wall Street forecasts"),
        ("negative", "{} revenue falls short of Wall Street forecasts"),
        ("positive", "{} kârı beklentileri aştı"),
        ("negative", "{} kârı beklentilerin altında kaldı"),
    ],
    "negation": [
        ("positive", "{} wins approval for its merger"),
        ("negative", "{} fails to win approval for its merger"),
        ("negative", "{} says it will not meet its annual targets"),
        ("negative", "{} is no longer profitable"),
        ("positive", "{} beklentileri karşıladı, kârını artırdı"),
        ("negative", "{} beklentileri karşılayamadı"),
    ],
    "a loss that narrows": [
        ("positive", "{} quarterly loss narrows"),
        ("negative", "{} quarterly loss widens"),
        ("positive", "{} posts a smaller loss than expected"),
        ("positive", "{} zararını azalttı"),
        ("negative", "{} zararını artırdı"),
    ],
    "price targets": [
        ("negative", "Analyst cuts price target on {} to $40"),
        ("positive", "Analyst raises price target on {} to $40"),
        ("negative", "{} price target lowered, buy rating kept"),
        ("negative", "{} için hedef fiyat düşürüldü"),
        ("positive", "{} için hedef fiyat yükseltildi"),
    ],
    "a rise that is bad news": [
        ("negative", "Dolar yükseldi, lira değer kaybetti"),
        ("negative", "Dolar bu sabah yine yükseldi"),
        ("positive", "Dolar/TL bu sabah sert geriledi"),
        ("positive", "Borsa bu sabah yine yükseldi"),
        ("negative", "İşsizlik oranı kasımda yine yükseldi"),
        ("positive", "İşsizlik oranı kasımda yine geriledi"),
        ("negative", "Doğal gaza yüzde 14 zam geldi"),
        ("negative", "Unemployment climbs for a fourth month"),
        ("positive", "Inflation eases for a fourth month"),
        ("positive", "Exports climb for a fourth month"),
    ],
    "previews and open questions": [
        ("neutral", "{} reports on Thursday: what to expect"),
        ("neutral", "Will {} beat estimates again next week?"),
        ("neutral", "Is {} stock a buy or a sell?"),
        ("neutral", "{} bilançosu ne zaman açıklanacak?"),
        ("negative", "Why did {} stock plunge today?"),
    ],
    "off topic": [
        ("off_topic", "Rovers crash out of the cup after a late penalty"),
        ("off_topic", "Ten quick dinners for a busy week"),
        ("off_topic", "Storm closes mountain roads overnight"),
        ("off_topic", "Derbide gülen taraf ev sahibi ekip oldu"),
        ("off_topic", "Otoyolda zincirleme kazada üç kişi yaralandı"),
    ],
}
TEMPLATES = [template for cases in KINDS.values() for _, template in cases]


@pytest.fixture(scope="module")
def label():
    classifier = load_classifier(Model())
    return lambda texts: [verdict.label for verdict in classifier.classify(list(texts))]


@pytest.mark.parametrize("kind", KINDS)
def test_nine_in_ten_of_each_kind_are_right(label, kind):
    cases = {template.format(name): wanted for wanted, template in KINDS[kind] for name in NAMES}
    wrong = {text: got for text, got in zip(cases, label(cases), strict=True) if got != cases[text]}
    assert len(wrong) <= len(cases) / 10, wrong


def test_another_companys_name_seldom_changes_the_label(label):
    named = [template for template in TEMPLATES if "{}" in template]
    unsteady = [template for template in named if len(set(label(map(template.format, NAMES)))) > 1]
    assert len(unsteady) <= len(named) / 10, unsteady


def test_capitals_change_nothing(label):
    texts = [template.format("Işık Sigorta") for template in TEMPLATES]
    assert label(text.upper() for text in texts) == label(texts)
    assert label(text.replace("i", "İ").upper() for text in texts) == label(texts)


def test_the_model_was_not_trained_on_these():
    assert not trained_on(EMBEDDED, [t.format(name) for t in TEMPLATES for name in NAMES]).any()
