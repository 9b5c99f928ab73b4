"""Finding a wanted column under any of its usual names."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """`name` as bare lower-case letters and digits, so that "Başlık " equals "BASLIK"."""
    decomposed = unicodedata.normalize("NFKD", name.replace("ı", "i")).lower()
    return "".join(filter(str.isalnum, decomposed))


@dataclass(frozen=True)
class Column:
    names: tuple[str, ...]
    """Its usual headings, best first. Rows carry its value under the first."""
    required: bool = False

    @property
    def key(self) -> str:
        return self.names[0]

    def places(self, header: Sequence[str]) -> list[int]:
        """Where the best of its names stands in `header`: more than one place is ambiguous."""
        headings = [plain(heading) for heading in header]
        best = next((name for name in map(plain, self.names) if name in headings), None)
        return [index for index, heading in enumerate(headings) if heading == best]


TEXT = Column(
    ("text", "title", "headline", "headlines", "sentence", "news title", "başlık", "haber başlığı",
     "metin", "cümle", "haber", "news", "tweet"),
    required=True,
)  # fmt: skip
LANGUAGE = Column(("language", "lang", "dil"))
