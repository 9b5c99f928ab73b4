"""Many values in one statement, without SQLAlchemy's work on each."""

import json
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Dialect, Table, TableClause, TypeDecorator, bindparam
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import NullType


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
    """Insert `rows`, each of which gives every column."""
    if not rows:
        return
    dialect, columns = connection.dialect, []
    for column in table.c:
        values = list(map(itemgetter(column.name), rows))
        if isinstance(column.type, TypeDecorator):
            values = [column.type.process_bind_param(value, dialect) for value in values]
        columns.append(values)
    into = f"INSERT INTO {table.name} ({', '.join(table.c.keys())})"
    if dialect.name == "sqlite":
        marks = ", ".join("?" * len(columns))
        connection.exec_driver_sql(
            f"{into} VALUES ({marks}){suffix}", [*zip(*columns, strict=True)]
        )
    else:  # psycopg takes far longer over a row than over an element of an array
        arrays = ", ".join(f"%s::{column.type.compile(dialect)}[]" for column in table.c)
        connection.exec_driver_sql(f"{into} SELECT * FROM unnest({arrays}){suffix}", (*columns,))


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
