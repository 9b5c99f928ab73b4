"""Writing rows as a table, CSV, JSON Lines or Parquet, a batch at a time."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import IO, Any

from pipeline.errors import needing_extra
from pipeline.headlines.text import CONTROL, harmless

Batches = Iterable[Sequence[Sequence[Any]]]
Columns = Mapping[str, type]

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_PARQUET_GROUP_ROWS = 20_000


def moment_text(moment: datetime) -> str:
    """A UTC time as the SQL has it."""
    return moment.isoformat(" ")[:19]


def _spreadsheet_text(text: str) -> str:
    text = harmless(text)
    return f"'{text}" if _FORMULA.match(text) else text


def table_cell(value: object) -> str:
    match value:
        case None | False:
            return ""
        case True:
            return "yes"
        case float():
            return f"{value:z5.2f}"
        case datetime():
            return moment_text(value)
    return " ".join(harmless(str(value)).split())


def write_table(
    out: IO[str], columns: Columns, batches: Batches, widths: Mapping[str, int]
) -> None:
    """Show the columns that `widths` names, in its order, padded but never cut."""
    shown = [(list(columns).index(name), max(width, len(name))) for name, width in widths.items()]
    for batch in _headed(list(columns), batches):
        for row in batch:
            out.write(
                "  ".join(table_cell(row[i]).ljust(width) for i, width in shown).rstrip() + "\n"
            )
        out.flush()


def _headed(header: list[str], batches: Batches) -> Batches:
    """The header and then `batches`, with nothing written if those fail at once."""
    batches = iter(batches)
    yield [header, *next(batches, ())]
    yield from batches


def write_csv(out: IO[str], columns: Columns, batches: Batches) -> None:
    spell: dict[type, Any] = {str: _spreadsheet_text, datetime: moment_text, bool: int}
    spelt = [(i, spell[kind]) for i, kind in enumerate(columns.values()) if kind in spell]

    def cells(row: Sequence[Any]) -> list[Any]:
        values = list(row)
        for index, write in spelt:
            if values[index] is not None:
                values[index] = write(values[index])
        return values

    writer = csv.writer(out, lineterminator="\n")
    for batch in _headed(list(columns), ([cells(row) for row in batch] for batch in batches)):
        writer.writerows(batch)
        out.flush()


def write_jsonl(out: IO[str], columns: Columns, batches: Batches) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=moment_text).encode
    for batch in batches:
        for row in batch:
            line = encode(dict(zip(columns, row, strict=True)))
            if not line.isprintable():
                line = CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
            out.write(line + "\n")
        out.flush()


def write_parquet(out: IO[bytes], columns: Columns, batches: Batches) -> None:
    with needing_extra("parquet"):
        import pyarrow
        import pyarrow.parquet

    kinds = {int: "int64", float: "float64", str: "string", bool: "bool"}
    schema = pyarrow.schema(
        (name, kinds.get(kind) or pyarrow.timestamp("ms", "UTC")) for name, kind in columns.items()
    )
    with pyarrow.parquet.ParquetWriter(out, schema, compression="zstd") as writer:
        group = []
        for batch in batches:
            group.append(pyarrow.record_batch(list(zip(*batch, strict=True)), schema=schema))
            if sum(map(len, group)) >= _PARQUET_GROUP_ROWS:
                writer.write_table(pyarrow.Table.from_batches(group))
                group = []
        writer.write_table(pyarrow.Table.from_batches(group, schema))


def write_rows(form: str, columns: Columns, batches: Batches, widths: Mapping[str, int]) -> None:
    """Write to standard output in the named format. `widths` lays out the table."""
    match form:
        case "table":
            write_table(sys.stdout, columns, batches, widths)
        case "csv":
            write_csv(sys.stdout, columns, batches)
        case "jsonl":
            write_jsonl(sys.stdout, columns, batches)
        case _:
            write_parquet(sys.stdout.buffer, columns, batches)
