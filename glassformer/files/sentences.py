"""Files with one sentence or paragraph a row. docs/api.md has the rules."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from glassformer.errors import InputError
from glassformer.pretrained import STOPS

from .languages import SENTENCE_WORDS, is_named
from .reading import decoded, lines_of
from .tables import HEADER_ROWS, RECORDS, WORKBOOKS, Row, read_table

# With one column there is no separator to go by, and a semicolon is part of a sentence.
SEPARATORS = {".csv": ",", ".tsv": "\t"}


def read_sentences(
    path: Path, content: bytes, encoding: str = "utf-8", report: Callable[[str], object] = lambda note: None
) -> dict[int, str]:
    """By line: a text file's lines, or a table's one column, less its header. Empty rows are kept."""
    suffix = path.suffix.lower()
    if suffix not in (*SEPARATORS, *WORKBOOKS, *RECORDS):
        return dict(enumerate(lines_of(decoded(path, content, encoding)), start=1))
    rows, header, _ = read_table(path, content, encoding, SEPARATORS.get(suffix, ""))
    column = next((index for row in rows for index, cell in enumerate(row.cells) if cell), 0)
    # In much of Europe a spreadsheet parts its columns so. Sentences seldom have one in every row.
    filled = [row.cell(column) for row in rows if any(row.cells)]
    has_semicolons = suffix == ".csv" and len(filled) > 1 and all(";" in cell for cell in filled)
    for row in rows:
        if has_semicolons or any(cell for index, cell in enumerate(row.cells) if index != column):
            message = (
                f"{path}, line {row.line}: more than one column. Keep only the sentences, or use a .txt file."
            )
            raise InputError(message, "columns", file=path.name, line=row.line)
    first = 0 if header else _rows_of_header([row.cell(column) for row in rows[:HEADER_ROWS]])
    report_skipped(path, rows[:first], report)
    return {row.line: row.cell(column).replace("\n", " ") for row in rows[first:]}


@contextmanager
def at_their_lines(sentences: Mapping[int, str]) -> Iterator[None]:
    """An error about the nth of these sentences names its line in the file."""
    try:
        yield
    except InputError as error:
        if not isinstance(number := error.details.get("number"), int):
            raise
        line, cause = list(sentences)[number - 1], str(error).partition(": ")[2]
        raise InputError(f"Line {line}: {cause}", error.reason, **error.details | {"number": line}) from None


def _rows_of_header(cells: list[str]) -> int:
    """A header is the first row, or stands apart from a title. A row that ends in a stop is no title."""
    for index, cell in enumerate(cells):
        stands_apart = not index or not cells[index - 1] or cells[index - 1].startswith("#")
        if stands_apart and (
            cell.casefold() in SENTENCE_WORDS or is_named("en", cell) or is_named("zh", cell)
        ):
            return index + 1
        if cell.endswith(tuple(STOPS)):
            break
    return 0


def report_skipped(path: Path, rows: list[Row], report: Callable[[str], object]) -> None:
    for line, cells in rows:
        if any(cells):
            report(f"{path}, line {line}: skipped as a title or header: {' | '.join(filter(None, cells))}")
