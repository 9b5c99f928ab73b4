"""Many values in one statement, without SQLAlchemy's work on each."""

import json
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Dialect, Table, TableClause, TypeDecorator, bindparam
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import NullType

# Each statement writes a segment of the search index, and each length of one is kept prepared.
_MOST_VALUES = 512


class _Integers(TypeDecorator[Iterable[int]]):
    impl = NullType
    cache_ok = True

    def process_bind_param(self, value: Iterable[int] | None, dialect: Dialect) -> object:
        integers = list(value or ())
        return json.dumps(integers) if dialect.name == "sqlite" else integers


class _Among(FunctionElement[Any]):
    inherit_cache = True


@compiles(_Among)
def _spell_among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, integers = (compiler.process(part, **options) for part in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"({column} IN (SELECT value FROM json_each({integers})))"
    return f"({column} = ANY(CAST({integers} AS BIGINT[])))"


def among(column: Any, parameter: str = "ids") -> Any:
    """Whether `column` is one of the integers given as `parameter` when the statement runs.

    Unlike `in_`, it is one statement for lists of any length.
    """
    return _Among(column, bindparam(parameter, type_=_Integers()))


def add(
    connection: Connection, table: TableClause, rows: Sequence[dict[str, Any]], suffix: str = ""
) -> None:
    """Insert `rows`, which all give the same columns."""
    if not rows:
        return
    dialect, names, columns = connection.dialect, list(rows[0]), []
    for name in names:
        values = list(map(itemgetter(name), rows))
        if isinstance(kind := table.c[name].type, TypeDecorator):
            stored = {value: kind.process_bind_param(value, dialect) for value in set(values)}
            values = [stored[value] for value in values]
        columns.append(values)
    into = f"INTO {table.name} ({', '.join(names)})"
    if dialect.name == "sqlite":
        # `executemany` lets go of the GIL for every row, and then waits on the busiest thread.
        # OR FAIL spares a journal for undoing the statement: an error undoes the transaction.
        marks, whole = f"({', '.join('?' * len(names))})", zip(*columns, strict=True)
        while part := list(islice(whole, _MOST_VALUES // len(names))):
            connection.exec_driver_sql(
                f"INSERT OR FAIL {into} VALUES {', '.join([marks] * len(part))}{suffix}",
                tuple(chain(*part)),
            )
    else:  # psycopg takes far longer over a row than over an element of an array
        arrays = ", ".join(f"%s::{table.c[name].type.compile(dialect)}[]" for name in names)
        connection.exec_driver_sql(
            f"INSERT {into} SELECT * FROM unnest({arrays}){suffix}", (*columns,)
        )


def put(
    connection: Connection, table: Table, rows: Sequence[dict[str, Any]], *, replace: bool = False
) -> None:
    """As `add`, but a row whose key is taken is dropped, or with `replace` overwrites.

    Rows that replace must differ in key.
    """
    key = ", ".join(table.primary_key.columns.keys())
    others = ", ".join(f"{c.name} = excluded.{c.name}" for c in table.c if not c.primary_key)
    action = f"UPDATE SET {others}" if replace else "NOTHING"
    add(connection, table, rows, f" ON CONFLICT ({key}) DO {action}")
