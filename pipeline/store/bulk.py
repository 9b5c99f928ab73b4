"""Many values in one statement, without SQLAlchemy's work on each."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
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


@cache
def _insert(table: TableClause, dialect: str) -> str:
    marks = ["?" if dialect == "sqlite" else "%s"] * len(table.c)
    return f"INSERT INTO {table.name} ({', '.join(table.c.keys())}) VALUES ({', '.join(marks)})"


def add(
    connection: Connection, table: TableClause, rows: Sequence[dict[str, Any]], suffix: str = ""
) -> None:
    """Insert `rows`, each of which gives every column."""
    if not rows:
        return
    dialect, columns = connection.dialect, []
    for column in table.c:
        values = map(itemgetter(column.name), rows)
        convert = column.type.dialect_impl(dialect).bind_processor(dialect)
        columns.append(map(convert, values) if convert else values)
    statement = _insert(table, dialect.name) + suffix
    connection.exec_driver_sql(statement, list(zip(*columns, strict=True)))


def put(
    connection: Connection, table: Table, rows: Sequence[dict[str, Any]], *, replace: bool = False
) -> None:
    """As `add`, but a row whose key is taken is dropped, or with `replace` overwrites."""
    key = ", ".join(table.primary_key.columns.keys())
    others = ", ".join(f"{c.name} = excluded.{c.name}" for c in table.c if not c.primary_key)
    action = f"UPDATE SET {others}" if replace else "NOTHING"
    add(connection, table, rows, f" ON CONFLICT ({key}) DO {action}")
