"""Finding what would make a model worse, or its figures better than they are."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.headlines.text import title_key
from pipeline.training.examples import Example


@dataclass(frozen=True)
class Audit:
    clean: list[Example]
    """The training rows less repeats, conflicts and overlap."""
    repeats: list[Example]
    conflicts: list[Example]
    """Every row of a text that has more than one label."""
    overlap: list[Example]
    """Training rows whose text or group is also held out."""

    def findings(self) -> list[str]:
        kinds = {
            "repeat an earlier row": self.repeats,
            "share a text with another label": self.conflicts,
            "share a text or group with a valid or test row": self.overlap,
        }
        return [
            f"{len(rows)} rows {what}" + (f", such as {rows[0].place}" if rows else "")
            for what, rows in kinds.items()
        ]


def audit(train: Sequence[Example], held_out: Sequence[Example]) -> Audit:
    held_texts = {title_key(example.text) for example in held_out}
    held_groups = {example.group for example in held_out if example.group}
    by_text = defaultdict(list)
    for example in train:
        by_text[title_key(example.text)].append(example)

    found = Audit([], [], [], [])
    for key, rows in by_text.items():
        if key in held_texts or any(row.group in held_groups for row in rows):
            found.overlap.extend(rows)
        elif len({row.label for row in rows}) > 1:
            found.conflicts.extend(rows)
        else:
            found.clean.append(rows[0])
            found.repeats.extend(rows[1:])
    return found
