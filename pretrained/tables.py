"""Rows and cells, as Tatoeba, Anki or a spreadsheet saves them."""

import csv
from pathlib import Path

import regex

from glassformer.errors import InputError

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
COLUMN_NAMES = (
    "source target src tgt front back text sentence sentences original translation 原文 译文 句子 文本"
)
HEADER_ROWS = 4  # a header may stand under a title
DIRECTIVE = regex.compile(r"#([a-z ]+):(.*)|(sep)=(.)")  # Anki's, and Excel's
SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "colon": ":"}


def read_rows(path: Path, lines: list[str]) -> tuple[list[Row], dict[str, str]]:
    """The rows that are not empty, and what the lines above them say about the file."""
    directives = {}
    for index, line in enumerate(lines):
        if not (found := DIRECTIVE.fullmatch(line)):
            break
        directives[found[1] or "separator"] = found[2] or found[4]
        lines[index] = ""
    separator = directives.get("separator", "").lower()
    rows = _rows(path, lines, SEPARATORS.get(separator, separator[:1]) or _separator(lines))
    return rows, directives


def sentences_in(path: Path, lines: list[str]) -> list[str]:
    """A text file's lines; or a table's one column, less its header. An empty row is an empty sentence."""
    if path.suffix.lower() not in (".csv", ".tsv"):
        return lines
    # With one column there is no separator to go by, and a semicolon is part of a sentence.
    rows = _rows(path, lines, "\t" if path.suffix.lower() == ".tsv" else ",", keep_empty=True)
    for number, cells in rows:
        if any(cells[1:]):
            message = (
                f"{path}, line {number}: more than one column. Keep only the sentences, or use a .txt file."
            )
            raise InputError(message, "columns", file=path.name, line=number)
    sentences = ["".join(cells).replace("\n", " ") for _, cells in rows]
    headers = [*COLUMN_NAMES.split(), *LANGUAGE_NAMES, *" ".join(LANGUAGE_NAMES.values()).split()]
    for index, sentence in enumerate(sentences[:HEADER_ROWS]):
        # Under a title, a header stands apart. Otherwise the word may be one of the sentences.
        stands_apart = not index or not sentences[index - 1] or sentences[index - 1].startswith(("#", "sep="))
        if stands_apart and sentence.casefold() in headers:
            return sentences[index + 1 :]
    return sentences


def _separator(lines: list[str]) -> str:
    """A tab if there is one. Else a comma or a semicolon, whichever more lines have outside quotes."""
    sample = [regex.sub(r'"[^"]*"', "", line) for line in lines[:1000]]
    if any("\t" in line for line in sample):
        return "\t"
    return max(";,", key=lambda separator: sum(separator in line for line in sample))


def _rows(path: Path, lines: list[str], separator: str, keep_empty: bool = False) -> list[Row]:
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
    rows = [(number, [cell.strip() for cell in cells]) for number, cells in rows]
    return [(number, cells) for number, cells in rows if keep_empty or any(cells)]


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if regex.fullmatch(r'"(?:[^"]|"")*"', cell) else cell
