"""Sentence pairs, as Tatoeba, Anki or a spreadsheet saves them. docs/training.md has the rules."""

import html
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import regex

from glassformer.errors import InputError

from ..files import read_lines
from ..tables import COLUMN_NAMES, HEADER_ROWS, LANGUAGE_NAMES, Row, read_rows

Pair = tuple[str, str]


def read_pairs(path: Path, languages: Sequence[str] = ("en", "zh"), encoding: str = "utf-8") -> list[Pair]:
    rows, directives = read_rows(path, read_lines(path, encoding))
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
