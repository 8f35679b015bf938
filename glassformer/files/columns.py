"""Which two columns of a table hold the sentences. The header or the scripts must settle it."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from .languages import COLUMN_WORDS, OTHER_TITLES, english_name, is_named, names_a_language
from .tables import HEADER_ROWS, Row

SAMPLE_ROWS = 1000
_NOT_WORDS = regex.compile(
    r"\P{L}*|(?=\S*[\d_/])[!-~]+|[\d/.-]+ [\d:]+ ?[AP]M|true|false", regex.I
)  # ids, dates, scores


class UnsettledError(Exception):
    """Its message says why the columns cannot be told."""


class Column(NamedTuple):
    number: int  # from 0
    title: str
    cells: list[str]  # a sample of those that are not empty

    @property
    def is_text(self) -> bool:
        is_words = 2 * sum(not _NOT_WORDS.fullmatch(cell) for cell in self.cells) > len(self.cells)
        return is_words and not all(map(names_a_language, self.cells))

    @property
    def is_label(self) -> bool:
        """Credits and categories begin with the same few words, row after row."""
        openings = {regex.match(r"\W*\p{L}*", cell)[0] for cell in self.cells}
        return len(openings) <= max(1, min(5, len(self.cells) // 10))


def header_index(rows: Sequence[Row], languages: Sequence[str], titles: Sequence[str]) -> int | None:
    """`titles` are any that the user named."""

    def is_language(cell: str) -> bool:
        return names_a_language(cell) or language_of(cell, languages) is not None

    top = rows[:HEADER_ROWS]
    if top and (filled := list(filter(None, top[0].cells))) == list(map(str, range(max(2, len(filled))))):
        return 0  # pandas numbers the columns that have no names
    for index, row in enumerate(top):
        # Some files name the languages in every row, and a word list may begin with English | 英语.
        repeated = {
            n for n in range(len(row.cells)) if len(top) > 1 and all(is_language(r.cell(n)) for r in top)
        }
        found = [
            cell
            for n, cell in enumerate(row.cells)
            if n not in repeated and (is_language(cell) or cell.casefold() in (*COLUMN_WORDS, *OTHER_TITLES))
        ]
        is_one_word = any(all(is_named(code, cell, languages) for cell in found) for code in languages)
        is_asked_for = titles and set(map(str.casefold, titles)) <= set(map(str.casefold, row.cells))
        if is_asked_for or (len(found) >= 2 and not is_one_word):
            return index
        if sum(not _NOT_WORDS.fullmatch(cell) for cell in row.cells) > 1 and not row.cell(0).endswith(":"):
            return None  # that is a pair, and no title
    return None


def language_of(title: str, languages: Sequence[str]) -> str | None:
    return next((code for code in languages if is_named(code, title, languages)), None)


def language_columns(columns: Sequence[Column], languages: Sequence[str]) -> list[Column]:
    """Those that say, row by row, which language a sentence is in."""
    return [
        c
        for c in columns
        if 2 * sum(bool(language_of(cell, languages)) for cell in c.cells[:20]) > len(c.cells[:20]) > 1
    ]


def columns_of(rows: Sequence[Row], header: Row | None) -> list[Column]:
    sample = rows[:: max(1, len(rows) // SAMPLE_ROWS)]
    width = max(len(row.cells) for row in [*sample, *filter(None, [header])])
    columns = (
        Column(
            number,
            header.cell(number) if header else "",
            [cell for row in sample if (cell := row.cell(number))],
        )
        for number in range(width)
    )
    # A column that few rows reach is a stray separator in those rows, and they are blamed for it.
    return [column for column in columns if column.title or 2 * len(column.cells) > len(sample)]


def sentence_columns(columns: Sequence[Column], languages: Sequence[str]) -> list[Column]:
    """In the order of `languages`."""
    tags = language_columns(columns, languages)
    columns = [each for each in columns if each not in tags and each.title.casefold() not in OTHER_TITLES]
    named = [[column for column in columns if is_named(code, column.title, languages)] for code in languages]
    if all(len(each) == 1 for each in named):
        return [each[0] for each in named]
    ours = [column for each in named for column in each]
    rest = [column for column in columns if column not in ours and not names_a_language(column.title)]
    titled = [*ours, *(column for column in rest if column.title.casefold() in COLUMN_WORDS)]
    found = titled if len(titled) == 2 else [*ours, *(column for column in rest if column.is_text)]
    if len(found) > 2:
        found = [column for column in found if not column.is_label]
    if len(found) != 2:
        wanted = " and ".join(map(english_name, languages))
        raise UnsettledError(f"cannot tell which two columns hold the {wanted}")
    found.sort(key=lambda column: column.number)
    return found[::-1] if found[0] in named[1] or found[1] in named[0] else found
