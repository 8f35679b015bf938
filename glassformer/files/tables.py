"""Rows and cells, as Tatoeba, Anki, a spreadsheet or a data set saves them."""

import csv
import html
import io
import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import regex

from glassformer.errors import InputError

from .reading import decoded, lines_of

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
RECORDS = (".jsonl", ".ndjson", ".json")
HEADER_ROWS = 4  # a header may stand under a title
DIRECTIVE = regex.compile(r"#([a-z ]+):(.*)|(sep)=(.)")  # Anki's, and Excel's
SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "colon": ":"}
_READING = regex.compile(r"<(r[tp])>.*?</\1>")  # pinyin above its character
_CLOZE = regex.compile(r"\{\{c\d+::(.*?)(?:::.*?)?}}")
_BREAKS_A_LINE = regex.compile(r"</?(?:br|div|p|li|hr|td|tr)\b[^>]*>|\[sound:[^]]*]", regex.I)


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Table(NamedTuple):
    rows: list[Row]  # empty ones too
    header: Row | None = None  # if the format itself names the columns
    not_text: frozenset[int] = frozenset()  # the columns that Anki says hold decks, tags and the like


def read_table(path: Path, content: bytes, encoding: str = "utf-8", separator: str = "") -> Table:
    if path.suffix.lower() in WORKBOOKS:
        return _workbook(path, content)
    text = decoded(path, content, encoding)
    return _records(path, text) if path.suffix.lower() in RECORDS else _delimited(path, text, separator)


def _workbook(path: Path, content: bytes) -> Table:
    import pandas as pd  # a text file need not wait for it
    from python_calamine import CalamineError

    try:
        book = pd.read_excel(
            io.BytesIO(content), None, header=None, dtype=str, na_filter=False, engine="calamine"
        )
    except CalamineError as error:
        raise InputError(f"{path} is not a workbook that can be read ({error}).", "workbook") from error
    sheets = {name: sheet for name, sheet in book.items() if not sheet.empty}
    if len(sheets) > 1:
        message = f"{path} has several sheets ({', '.join(sheets)}). Save the one that you want by itself."
        raise InputError(message, "sheets")
    rows = [cells for sheet in sheets.values() for cells in sheet.to_numpy().tolist()]
    return Table([_row(line, cells) for line, cells in enumerate(rows, start=1)])


def _records(path: Path, text: str) -> Table:
    """One JSON value a line, or one list of them. Nested keys are joined, as in translation.en."""
    import pandas as pd

    records = {}
    is_one_list = path.suffix.lower() == ".json" and text.lstrip().startswith("[")
    for line, written in enumerate([text] if is_one_list else lines_of(text), start=1):
        try:
            if written.strip():
                records[line] = json.loads(written)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{path}, line {line + error.lineno - 1}: this is not JSON ({error.msg})."
            ) from error
    records = dict(enumerate(records[1], start=1)) if is_one_list else records
    has_keys = all(isinstance(record, dict) for record in records.values())
    if not has_keys and not all(isinstance(record, list) for record in records.values()):
        raise InputError(f"{path} must hold JSON objects, or lists, with one for each row.")
    frame = (pd.json_normalize if has_keys else pd.DataFrame)(list(records.values()))
    rows = frame.astype(object).fillna("").map(str).to_numpy().tolist()
    header = Row(0, list(frame.columns)) if has_keys else None
    return Table([_row(line, cells) for line, cells in zip(records, rows, strict=True)], header)


def _delimited(path: Path, text: str, separator: str) -> Table:
    lines, directives, first = lines_of(text), {}, 1
    while lines and (found := DIRECTIVE.fullmatch(lines[0])):
        directives[found[1] or "separator"] = found[2] or found[4]
        del lines[0]
        first += 1
    named = directives.get("separator", "").lower()
    separator = SEPARATORS.get(named, named[:1]) or separator or _separator(lines)
    rows = _tabbed(path, lines, first) if separator == "\t" else _quoted(path, lines, first, separator)
    if directives.get("html") == "true":
        rows = [_row(line, list(map(_without_html, cells))) for line, cells in rows]
    columns = (value for name, value in directives.items() if name.endswith(" column") and value.isdecimal())
    return Table(rows, not_text=frozenset(int(column) - 1 for column in columns))


def _separator(lines: list[str]) -> str:
    """A tab if most lines have one. Else a comma or a semicolon, whichever more lines have outside quotes."""
    sample = [regex.sub(r'"[^"]*"', "", line) for line in lines[:1000] if line.strip()]
    counts = {separator: sum(separator in line for line in sample) for separator in "\t;,"}
    return "\t" if 2 * counts["\t"] > len(sample) else max(counts, key=counts.__getitem__)


def _quoted(path: Path, lines: list[str], first: int, separator: str) -> list[Row]:
    reader = csv.reader(
        (line + "\n" for line in lines), delimiter=separator, strict=True, skipinitialspace=True
    )
    rows, line = [], first
    try:
        for cells in reader:
            rows.append(_row(line, cells))
            line = first + reader.line_num
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: the quotation marks are not valid CSV ({error}).") from error
    return rows


def _tabbed(path: Path, lines: list[str], first: int) -> list[Row]:
    """Anki and spreadsheets quote as CSV does. Tatoeba never does, yet a sentence may open with a mark."""
    with suppress(InputError):
        rows = _quoted(path, lines, first, "\t")
        if not any("\t" in cell for row in rows for cell in row.cells):  # or a mark has swallowed whole rows
            return rows
    return [_row(number, line.split("\t")) for number, line in enumerate(lines, start=first)]


def _without_html(cell: str) -> str:
    """Other tags may stand inside a word, as in cat<b>s</b>."""
    cell = _READING.sub("", _CLOZE.sub(r"\1", cell))
    return " ".join(html.unescape(regex.sub(r"<[^>]*>", "", _BREAKS_A_LINE.sub(" ", cell))).split())


def _row(line: int, cells: list[str]) -> Row:
    return Row(line, [cell.strip() for cell in cells])
