"""Sentence pairs, as Tatoeba, Anki, a spreadsheet or a data set saves them. See docs/training.md."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import regex

from glassformer.errors import InputError

from .columns import (
    Column,
    UnsettledError,
    columns_of,
    header_index,
    language_columns,
    language_of,
    sentence_columns,
)
from .languages import english_name, letters_of
from .reading import read_bytes
from .sentences import report_skipped
from .tables import Row, read_table

Pair = tuple[str, str]
SHOWN = 60  # characters of a cell, in a message
_VISIBLE = regex.compile(r"[^\s\p{C}\p{M}]")


def read_pairs(
    path: Path,
    languages: Sequence[str] = ("en", "zh"),
    encoding: str = "utf-8",
    columns: Sequence[str] = (),
    report: Callable[[str], object] = lambda note: None,
) -> list[Pair]:
    """`columns` are two titles, or numbers from 1. `report` is told what was read, and what was skipped."""
    table = read_table(path, read_bytes(path), encoding)
    rows, header = [row for row in table.rows if any(row.cells)], table.header
    titles = [name for name in columns if not name.isdecimal()]
    if not header and (index := header_index(rows, languages, titles)) is not None:
        report_skipped(path, rows[: index + 1], report)
        header, rows = rows[index], rows[index + 1 :]
    if not rows:
        raise InputError(f"{path} has no sentence pairs.")
    found = [column for column in columns_of(rows, header) if column.number not in table.not_text]
    try:
        chosen = [_asked_for(name, found) for name in columns] or sentence_columns(found, languages)
        pairs = _pairs(path, rows, header, chosen)
        if not columns:
            if len(tags := language_columns(found, languages)) == 2:
                pairs = [_as_tagged(path, row, tags, chosen, languages) for row in rows]
            pairs = _in_order_of_scripts(pairs, languages)
    except UnsettledError as cause:
        listed = "".join(f"\n  {c.number + 1}: {_shown([c.title, *c.cells[:2]])}" for c in found)
        raise InputError(
            f"{path}: {cause}. Its columns are:{listed}\nName two, as in --columns 1 2, in the order of "
            f"the languages ({' '.join(languages)}). "
            "If a comma has split a sentence, put quotation marks around it."
        ) from None
    if not header and not columns and _is_a_header(pairs, languages):
        report_skipped(path, rows[:1], report)
        del pairs[0]
    report(f"{path}: {len(pairs):,} pair{'s' * (len(pairs) > 1)}. The first: {_shown(pairs[0])}")
    return pairs


def _shown(cells: Sequence[str]) -> str:
    return " | ".join(" ".join(cell.split())[:SHOWN] + "…" * (len(cell) > SHOWN) for cell in cells if cell)


def _asked_for(name: str, columns: Sequence[Column]) -> Column:
    for column in columns:
        if name == str(column.number + 1) if name.isdecimal() else name.casefold() == column.title.casefold():
            return column
    raise UnsettledError(f"there is no column {name}")


def _pairs(path: Path, rows: Sequence[Row], header: Row | None, chosen: Sequence[Column]) -> list[Pair]:
    if chosen[0] == chosen[1]:
        raise UnsettledError("the two columns must differ")
    [(width, _)] = Counter(len(row.cells) for row in ([header] if header else rows)).most_common(1)
    pairs = []
    for row in rows:
        if any(row.cells[width:]):
            raise InputError(
                f"{path}, line {row.line}: {len(row.cells)} columns, where {width} were expected: "
                f"{_shown(row.cells)}\n"
                "Put quotation marks around a cell that has a comma, and take tabs out of the text."
            )
        pairs.append((row.cell(chosen[0].number), row.cell(chosen[1].number)))
        if not all(map(_VISIBLE.search, pairs[-1])):
            raise InputError(
                f"{path}, line {row.line}: expected a sentence and its translation, in two columns."
            )
    return pairs


def _as_tagged(
    path: Path, row: Row, tags: Sequence[Column], chosen: Sequence[Column], languages: Sequence[str]
) -> Pair:
    """The first column of languages goes with the first column of sentences."""
    texts = [row.cell(number) for number in sorted(column.number for column in chosen)]
    stated = [row.cell(column.number) for column in tags]
    by_language = dict(zip((language_of(name, languages) for name in stated), texts, strict=True))
    if by_language.keys() != set(languages):
        raise InputError(
            f"{path}, line {row.line}: this pair is in {_shown(stated)}, not {' | '.join(languages)}."
        )
    return by_language[languages[0]], by_language[languages[1]]


def _fits(pair: Pair, letters: Sequence[regex.Pattern]) -> bool:
    """A Chinese sentence may have a Latin name in it, so each side need only have some of its own script."""
    return bool(letters[0].search(pair[0]) and letters[1].search(pair[1]))


def _in_order_of_scripts(pairs: Sequence[Pair], languages: Sequence[str]) -> list[Pair]:
    """Row by row, since a saved phrase book has both directions. An unclear row goes with the others."""
    letters = list(map(letters_of, languages))
    votes = [_fits(pair, letters) - _fits((pair[1], pair[0]), letters) for pair in pairs]
    usual = sum(votes)
    pairs = [(b, a) if (vote or usual) < 0 else (a, b) for (a, b), vote in zip(pairs, votes, strict=True)]
    for side, code in enumerate(languages):
        if 2 * sum(bool(letters[side].search(pair[side])) for pair in pairs) < len(pairs):
            raise UnsettledError(
                f"found no column in {english_name(code)}. "
                "For other languages, train takes --languages, and evaluate a --model"
            )
    return pairs


def _is_a_header(pairs: Sequence[Pair], languages: Sequence[str]) -> bool:
    """Titles such as "Question" and "Answer" are in one script, above sentences in two."""
    letters = list(map(letters_of, languages))
    has_words = pairs[0][0] != pairs[0][1] and all(regex.search(r"\p{L}", text) for text in pairs[0])
    return has_words and len(pairs) > 1 and not _fits(pairs[0], letters) and _fits(pairs[1], letters)
