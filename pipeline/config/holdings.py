"""Holdings from a spreadsheet."""

import re
from pathlib import Path

from pipeline.config.settings import Holding
from pipeline.errors import InputError
from pipeline.tables import Column, read_table

_COLUMNS = (
    Column(
        ("symbol", "ticker", "ticker symbol", "stock symbol", "symbols", "tickers", "code",
         "sembol", "hisse kodu", "kod", "hisse"),
        required=True,
    ),
    Column(
        ("names", "name", "company", "company name", "security name", "security", "holding",
         "issuer", "şirket", "şirket adı", "hisse adı", "unvan", "ad", "isim", "description")
    ),
    Column(("aliases", "alias", "other names", "diğer adlar")),
    Column(("exclude", "excludes", "hariç")),
)  # fmt: skip
_SYMBOL = re.compile(r"[\w^][\w.:/=^&-]*(?: \w{1,2}(?: equity)?)?", re.IGNORECASE)
_FOOTER = re.compile(r"(?:grand |sub|account |genel |ara )?(?:totals?|toplam)\b", re.IGNORECASE)
# The comma in "Tesla, Inc." does not start another name.
_BETWEEN_NAMES = re.compile(
    r"[;|\n]|,(?!\s*(?:inc|incorporated|corp|co|ltd|llc|plc|l\.?p|n\.?v|s\.?a|a\.?ş|the)\.?\s*(?:$|[,;|(]|class\b))",
    re.IGNORECASE,
)


def _phrases(cell: str) -> tuple[str, ...]:
    parts = (" ".join(part.split()) for part in _BETWEEN_NAMES.split(cell))
    # Text pasted from a web page brings invisible marks with it.
    return tuple(filter(None, ("".join(filter(str.isprintable, part)).strip() for part in parts)))


def read_holdings(path: Path) -> list[Holding]:
    holdings = []
    for row in read_table(path, _COLUMNS):
        symbol = row["symbol"].removeprefix("$")
        names = _phrases(row["names"]) + _phrases(row["aliases"])
        if not (symbol and names) and _FOOTER.match(symbol or row["names"] or "total"):
            continue
        if not _SYMBOL.fullmatch(symbol):
            found = f"{symbol!r} is not a symbol" if symbol else "the symbol is missing"
            raise InputError(f"{row.place}: {found}. Write one such as THYAO, or remove the row.")
        holdings.append(Holding(symbol=symbol, names=names, exclude=_phrases(row["exclude"])))
    if not holdings:
        raise InputError(f"{path}: it has no holdings under its header.")
    return holdings
