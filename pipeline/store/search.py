"""Full-text search. Both databases index folded words, since neither knows Turkish i and ı."""

import re
from typing import Any

from sqlalchemy import Select, func, literal_column, select

from pipeline.errors import InputError
from pipeline.headlines.text import fold
from pipeline.store.schema import search

_WORD = re.compile(r"[^\W_]+")
_TERM = re.compile(r'"[^"]*"\*?|\S+')


def search_words(text: str) -> str:
    return " ".join(_WORD.findall(fold(text)))


def matching(dialect: str, query: str) -> Select[Any]:
    """Ids of the headlines with every word or "quoted phrase" of `query`; `word*` is a prefix."""
    terms = [(search_words(term), term.endswith("*")) for term in _TERM.findall(query)]
    terms = [(words, prefix) for words, prefix in terms if words]
    if not terms:
        raise InputError("The search needs at least one word.")
    if dialect == "sqlite":
        match = " ".join(f'"{words}"{"*" * prefix}' for words, prefix in terms)
        return select(search.c.rowid).where(search.c.words.match(match))
    match = " & ".join(words.replace(" ", " <-> ") + ":*" * prefix for words, prefix in terms)
    simple: Any = literal_column("'simple'")
    indexed = func.to_tsvector(simple, search.c.words)
    return select(search.c.rowid).where(indexed.op("@@")(func.to_tsquery(simple, match)))
