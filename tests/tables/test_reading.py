import openpyxl
import pytest

from pipeline.errors import InputError
from pipeline.tables import TEXT, Column, read_table, reading

COLUMNS = [TEXT, Column(("label",))]
ROWS = [("Kâr arttı, satış düştü", "x"), ('Acme says "no"', "y")]
CLEAN = 'text,label\n"Kâr arttı, satış düştü",x\n"Acme says ""no""",y\n'


def read(tmp_path, content, name="rows.csv", **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(row["text"], row["label"]) for row in read_table(tmp_path / name, COLUMNS, **options)]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1254"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "My labels\nSaved on Monday, by me\n\n" + CLEAN + ",\n\n",
        'sep=;\n LABEL ;Başlık;\nx;Kâr arttı, satış düştü;\n;;\ny;Acme says "no";\n',
        'Headline\tLabel\nKâr arttı, satış düştü\tx\nHeadline\tLabel\nAcme says "no"\ty',
        '{"Title": "Kâr arttı, satış düştü", "label": "x"}\n\n'
        '{"label": "y", "text": "Acme says \\"no\\""}',
        '[\n {"text": "Kâr arttı, satış düştü", "label": "x"},\n'
        ' {"text": "Acme says \\"no\\"", "label": "y"}]',
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, content):
    assert read(tmp_path, content) == ROWS


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet("Rows")
    for row in (
        ["My labels"],
        [],
        [None, "Text", "Label"],
        *([None, *row] for row in ROWS),
        [None, 2026, -1],
    ):
        sheet.append(row)
    book.save(tmp_path / "rows.xlsx")
    assert read(tmp_path, (tmp_path / "rows.xlsx").read_bytes()) == [*ROWS, ("2026", "-1")]


def test_a_missing_key_is_an_empty_cell(tmp_path):
    assert read(tmp_path, '{"text": "a"}\n{"label": "x"}') == [("a", ""), ("", "x")]


def test_one_column_keeps_its_commas(tmp_path):
    assert read(tmp_path, 'title\nUp, then down\n"Down, then up"') == [
        ("Up, then down", ""),
        ("Down, then up", ""),
    ]


@pytest.mark.parametrize("first", ["Acme up", "Up, then down", '"Open quote'])
def test_plain_lines_are_all_text(tmp_path, first):
    assert read(tmp_path, f"{first}\n\nNews\nLast", "rows.txt", or_lines=True) == [
        (first, ""),
        ("News", ""),
        ("Last", ""),
    ]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("a,b\n1,2", "a column named text"),
        ("", "a column named text"),
        ("text,Text\n1,2", "two columns"),
        ("text,label\nUp, then down,x", "row 2: it has more cells"),
        ('text,label\nfine,x\n"never closed,y\nlost,z', "row 3: a quotation mark"),
        ('{"text": "a"}\n{"text": ', "line 2: this is not valid JSON"),
        (b"PK\x03\x04 cut short", "workbook cannot be read"),
        (b"\x89PNG\0\0\0", "not text"),
    ],
)
def test_an_unclear_file_gets_a_message_that_says_why(tmp_path, content, said):
    with pytest.raises(InputError, match=said):
        read(tmp_path, content)


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(reading.LARGEST_FILE + 1)
    with pytest.raises(InputError, match="limit of 256 MiB"):
        read_table(tmp_path / "huge.csv", COLUMNS)
