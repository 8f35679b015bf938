"""Sentence pairs, as Tatoeba, Anki or a spreadsheet saves them. docs/training.md has the rules."""

import csv
import html
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import regex

from glassformer.errors import InputError

from ..files import read_lines

Pair = tuple[str, str]
Row = tuple[int, list[str]]  # a line number and its cells

LANGUAGE_NAMES = {
    "en": "english eng 英文 英语",
    "zh": "chinese mandarin cmn cn zho 中文 汉语",
    "fr": "french français fra",
    "de": "german deutsch deu",
    "es": "spanish español spa",
    "it": "italian italiano ita",
    "pt": "portuguese português por",
    "ru": "russian русский rus",
    "ja": "japanese 日本語 日语 jpn",
    "ko": "korean 한국어 韩语 kor",
}
COLUMN_NAMES = "source target src tgt front back text sentence original translation 原文 译文"
HEADER_ROWS = 4  # a header may stand under a title
DIRECTIVE = regex.compile(r"#([a-z ]+):(.*)|(sep)=(.)")  # Anki's, and Excel's
SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "colon": ":"}


def read_pairs(path: Path, languages: Sequence[str] = ("en", "zh"), encoding: str = "utf-8") -> list[Pair]:
    lines = read_lines(path, encoding)
    directives = {}
    for index, line in enumerate(lines):
        if not (found := DIRECTIVE.fullmatch(line)):
            break
        directives[found[1] or "separator"] = found[2] or found[4]
        lines[index] = ""
    separator = directives.get("separator", "").lower()
    rows = _rows(path, lines, SEPARATORS.get(separator, separator[:1]) or _separator(lines))
    skipped = {
        int(value) - 1 for name, value in directives.items() if name.endswith(" column") and value.isdigit()
    }
    columns, rows = _text_columns(rows, languages, skipped)
    usual = Counter(len(cells) for _, cells in rows).most_common(1)
    pairs = []
    for number, cells in rows:
        if any(cells[usual[0][0] :]):
            raise InputError(
                f"{path}, line {number}: {len(cells)} columns, where most rows have {usual[0][0]}. "
                "Put quotation marks around a cell that has a comma, and take tabs out of the text."
            )
        texts = [cells[column] if column < len(cells) else "" for column in columns]
        if directives.get("html") == "true":
            texts = [html.unescape(regex.sub(r"<[^>]*>|\[sound:[^]]*]", " ", text)).strip() for text in texts]
        if len(texts) < 2 or not all(regex.search(r"[^\s\p{C}\p{M}]", text) for text in texts):
            raise InputError(
                f"{path}, line {number}: expected a sentence and its translation, in two columns."
            )
        pairs.append((texts[0], texts[1]))
    if not pairs:
        raise InputError(f"{path} has no sentence pairs.")
    return pairs


def _separator(lines: list[str]) -> str:
    """A tab if there is one. Else a comma or a semicolon, whichever more lines have outside quotes."""
    sample = [regex.sub(r'"[^"]*"', "", line) for line in lines[:1000]]
    if any("\t" in line for line in sample):
        return "\t"
    return max(";,", key=lambda separator: sum(separator in line for line in sample))


def _rows(path: Path, lines: list[str], separator: str) -> list[Row]:
    rows = []
    if separator == "\t":
        # Tatoeba never quotes, so a quotation mark counts as quoting only around a whole cell.
        rows = [(number, list(map(_unquoted, line.split("\t")))) for number, line in enumerate(lines, 1)]
    else:
        reader = csv.reader(
            (line + "\n" for line in lines), delimiter=separator, strict=True, skipinitialspace=True
        )
        try:
            for cells in reader:
                rows.append((reader.line_num, cells))
        except csv.Error as error:
            line = rows[-1][0] + 1 if rows else 1
            raise InputError(
                f"{path}, line {line}: the quotation marks are not valid CSV ({error})."
            ) from error
    return [(number, [cell.strip() for cell in cells]) for number, cells in rows if "".join(cells).strip()]


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if regex.fullmatch(r'"(?:[^"]|"")*"', cell) else cell


def _text_columns(
    rows: list[Row], languages: Sequence[str], skipped: set[int]
) -> tuple[list[int], list[Row]]:
    """The two columns to read, and the rows below any title and header."""
    names = [f"{code} {LANGUAGE_NAMES.get(code, '')}".split() for code in languages]
    for index, (_, cells) in enumerate(rows[:HEADER_ROWS]):
        titles = [cell.casefold() for cell in cells]
        named = [[column for column, title in enumerate(titles) if title in each] for each in names]
        if all(named):
            return [columns[0] for columns in named], rows[index + 1 :]
        if sum(title in COLUMN_NAMES.split() for title in titles) >= 2:
            rows = rows[index + 1 :]
            break
    with_text = [
        column
        for column in range(len(rows[0][1]) if rows else 0)
        if column not in skipped
        and any(column < len(cells) and cells[column] and not cells[column].isdigit() for _, cells in rows)
    ]
    return with_text[:2], rows
