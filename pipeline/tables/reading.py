"""From a file to rows of text, whatever its format, separator or title lines."""

import csv
import io
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from pipeline.errors import InputError
from pipeline.tables.columns import Column

LARGEST_FILE = 256 * 2**20
_HEADER_WITHIN_ROWS = 50
_HEADER_WITHIN_CHARACTERS = 100_000
_SEPARATORS = ",;\t|"
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Cells = list[str]


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    """The file and row, for messages."""
    values: dict[str, str]

    def __getitem__(self, key: str) -> str:
        return self.values.get(key, "")


def _cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()


def _header_row(top: Iterable[Cells], columns: Sequence[Column]) -> tuple[int, int] | None:
    """How many of `columns` the header names, and its index among the rows."""
    found = [
        (sum(bool(column.places(cells)) for column in columns), index)
        for index, cells in enumerate(islice(top, _HEADER_WITHIN_ROWS))
        if all(column.places(cells) for column in columns if column.required)
    ]
    return max(found, key=lambda candidate: candidate[0], default=None)


def _places(header: Cells, columns: Sequence[Column], where: str) -> dict[str, int]:
    places = {}
    for column in columns:
        found = column.places(header)
        if len(found) > 1:
            raise InputError(f'{where}: two columns are headed "{header[found[0]]}". Rename one.')
        if found:
            places[column.key] = found[0]
        elif column.required:
            raise _no_header(where, [column])
    return places


def _no_header(where: str, columns: Sequence[Column]) -> InputError:
    wanted = " and one named ".join(
        f"{column.key} (or {', '.join(column.names[1:4])})" for column in columns if column.required
    )
    return InputError(f"{where}: it needs a header with a column named {wanted}.")


def _under_header(
    rows: Iterable[Cells], start: int, columns: Sequence[Column], name: str
) -> Iterator[Row]:
    numbered = islice(enumerate(rows, 1), start, None)
    header = [cell.strip() for cell in next(numbered)[1]]
    places = _places(header, columns, name)
    for number, cells in numbered:
        cells = [cell.strip() for cell in cells]
        if not any(cells) or cells == header:
            continue
        if any(cells[len(header) :]):
            raise InputError(
                f"{name}, row {number}: it has more cells than the header. "
                "Put quotes around text that holds the separator."
            )
        yield Row(
            f"{name}, row {number}", {k: cells[i] for k, i in places.items() if i < len(cells)}
        )


def _workbook(data: bytes, columns: Sequence[Column], name: str) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            n: book.get_sheet_by_name(n, load_merged_cells=False).to_python(skip_empty_area=False)
            for n in book.sheet_names
        }
    except CalamineError as error:
        raise InputError(f"{name}: this workbook cannot be read ({error}).") from None
    tables = []
    for title, sheet in sheets.items():
        rows = [[_cell(value) for value in row] for row in sheet]
        if header := _header_row(rows, columns):
            where = f"{name}, sheet {title}" if len(sheets) > 1 else name
            tables.append(_under_header(rows, header[1], columns, where))
    if not tables:
        raise _no_header(name, columns)
    return chain.from_iterable(tables)


def _json_values(text: str, name: str) -> Iterator[tuple[str, object]]:
    """The objects of JSON Lines, or of one array, however they are spread over lines."""
    decoder, start, line = json.JSONDecoder(), 0, 1
    while True:
        end = start
        while end < len(text) and text[end].isspace():
            end += 1
        if end == len(text):
            return
        line += text.count("\n", start, end)
        try:
            value, start = decoder.raw_decode(text, end)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise InputError(f"{name}, line {line}: this is not valid JSON ({cause}).") from None
        if isinstance(value, list):
            yield from ((f"{name}, item {n}", item) for n, item in enumerate(value, 1))
        else:
            yield f"{name}, line {line}", value
        line += text.count("\n", end, start)


def _json(text: str, columns: Sequence[Column], name: str) -> Iterator[Row]:
    keys: Cells | None = None
    for where, record in _json_values(text, name):
        if not isinstance(record, dict):
            raise InputError(f'{where}: write an object, such as {{"{columns[0].key}": "..."}}.')
        if list(record) != keys:
            keys = list(record)
            places = _places(keys, columns, where)
            # Once one object has shown that this is the right file, a missing key is an empty cell.
            columns = [replace(column, required=False) for column in columns]
        values = {key: record[keys[index]] for key, index in places.items()}
        for key, value in values.items():
            if isinstance(value, list):
                values[key] = "|".join(map(_cell, value))
            elif isinstance(value, dict):
                values[key] = value.get("name")
        yield Row(where, {key: _cell(value) for key, value in values.items()})


def _split(text: str, separator: str, *, strict: bool) -> Iterator[Cells]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _delimited(
    text: str, columns: Sequence[Column], name: str, *, or_lines: bool
) -> Iterator[Row] | None:
    top = text[:_HEADER_WITHIN_CHARACTERS]
    headers = {
        s: h for s in _SEPARATORS if (h := _header_row(_split(top, s, strict=False), columns))
    }
    if not headers:
        return None
    separator = max(headers, key=lambda s: (headers[s][0], -headers[s][1]))
    start = headers[separator][1]

    def rows() -> Iterator[Cells]:
        number = 0
        try:
            for cells in _split(text, separator, strict=True):
                number += 1
                yield cells
        except csv.Error as error:
            raise InputError(
                f"{name}, row {number + 1}: a quotation mark is out of place or never closed "
                f"({error}). Put quotes around the whole cell, and double those inside it."
            ) from None

    *above, header = islice(_split(top, separator, strict=False), start + 1)
    if len(header) == 1:
        if or_lines and any(map(any, above)):
            return None  # a line of text that happens to be "News"
        separator = "\0"  # with one column, commas in a cell are text whether quoted or not
    return _under_header(rows(), start, columns, name)


def _bytes(path: Path, name: str) -> bytes:
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
            if not (path.is_file() and path.stat().st_size > LARGEST_FILE):
                data = file.read(LARGEST_FILE + 1)
                if len(data) <= LARGEST_FILE:
                    return data
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}.") from None
    raise InputError(f"{name}: it is over the limit of {LARGEST_FILE >> 20} MiB. Split it.")


def read_table(path: Path, columns: Sequence[Column], *, or_lines: bool = False) -> Iterator[Row]:
    """The rows of `path`, or of standard input for "-", less the empty ones.

    With `or_lines`, plain text with no header gives each line as the first column.
    """
    from bs4.dammit import UnicodeDammit

    name = "standard input" if str(path) == "-" else str(path)
    data = _bytes(path, name)
    if data.startswith(_WORKBOOK_SIGNATURES):
        return _workbook(data, columns, name)
    # Windows' Turkish code page has all of its English one's letters too.
    text = (
        UnicodeDammit(data, user_encodings=["utf-8", "windows-1254"]).unicode_markup if data else ""
    )
    if text is None or "\0" in text:
        raise InputError(f"{name}: this is not text or a workbook. Save it as CSV in UTF-8.")
    suffix = path.suffix.lower()
    if suffix in {".json", ".jsonl", ".ndjson"} or "".join(text[:200].split()).startswith(
        ('{"', "[{")
    ):
        return _json(text, columns, name)
    or_lines = or_lines and suffix not in {".csv", ".tsv"}
    if rows := _delimited(text, columns, name, or_lines=or_lines):
        return rows
    if not or_lines:
        raise _no_header(name, columns)
    lines = enumerate(map(str.strip, io.StringIO(text, newline=None)), 1)
    return (Row(f"{name}, line {n}", {columns[0].key: line}) for n, line in lines if line)
