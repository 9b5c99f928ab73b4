"""Which headlines an alert rule is about."""

from collections.abc import Sequence

from pipeline.config import Alert
from pipeline.records import Label, Mention, Role


def alerting_symbols(rule: Alert, label: Label, risk: bool, found: Sequence[Mention]) -> list[str]:
    """The symbols for which a live headline alerts; one empty symbol if the rule names none."""
    subjects = [mention.symbol for mention in found if mention.role is Role.SUBJECT]
    match rule.when:
        case "risk":
            qualifies = risk
        case "any":
            qualifies = label is not Label.OFF_TOPIC or bool(subjects)
        case _:
            qualifies = label == rule.when
    if not qualifies:
        return []
    return [symbol for symbol in subjects if symbol in rule.symbols] if rule.symbols else [""]
