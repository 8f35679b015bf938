"""A ledger: a row for each token, whose cells are words, numbers, bars or vectors."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import batched
from math import ceil

from torch import Tensor

from ...columns import cell_text, written
from ...panels import Column, Ledger
from ...theme import colour
from ...wording import Wording
from .lettering import SMALL, TITLE, USUAL, WORD, length, line_height, shortened, wrapped
from .sheet import EDGE, FAINT, INK, PAGE, Block, Sheet, paint, shading, widest

ROW, GAP, BAR, LONGEST_WORD = 0.155, 0.1, 0.55, 1.3  # inches
LEAST_STRIP, NATURAL_STRIP = 0.9, 2.2
MOST_ROWS, MOST_COLUMNS = 32, 10


def ledger_blocks(ledger: Ledger, say: Wording) -> list[Block]:
    """A long table of vectors is cut to the rows around the chosen one, as on screen. Others are folded."""
    count, chosen = len(ledger.columns[0].values), ledger.options.get("chosen", 0)
    if all(column.kind != "strips" for column in ledger.columns):
        parts = [_with_rows(ledger, rows) for rows in _even_parts(range(count), MOST_ROWS)]
        return [_block(each) for part in parts for each in _folded(part)]
    first = max(0, min(chosen - MOST_ROWS // 2, count - MOST_ROWS))
    part = _with_rows(ledger, range(first, min(count, first + MOST_ROWS)))
    if count > MOST_ROWS:
        which = say("export.rows", first=first, last=first + MOST_ROWS - 1, count=count)
        part = replace(part, hint=f"{which} {part.hint}")
    return [_block(part)]


def _even_parts[T](items: Sequence[T], most: int) -> list[tuple[T, ...]]:
    return list(batched(items, ceil(len(items) / ceil(len(items) / most)), strict=False))


def _with_rows(ledger: Ledger, rows: Sequence[int]) -> Ledger:
    part = slice(rows[0], rows[-1] + 1)
    columns = [replace(each, values=each.values[part], shares=each.shares[part]) for each in ledger.columns]
    chosen = ledger.options.get("chosen", -1) - part.start
    return replace(ledger, columns=columns, options={**ledger.options, "chosen": chosen})


def _folded(ledger: Ledger) -> list[Ledger]:
    names, *rest = ledger.columns
    return [replace(ledger, columns=[names, *part]) for part in _even_parts(rest, MOST_COLUMNS)]


def _block(ledger: Ledger) -> Block:
    columns, count = ledger.columns, len(ledger.columns[0].values)
    fixed = list(map(_least_width, columns))
    strips = sum(column.kind == "strips" for column in columns)
    least = sum(fixed) + GAP * len(columns)
    has_head, has_foot = (any(getattr(each, side) != "" for each in columns) for side in ("head", "foot"))

    def draw(sheet: Sheet, left: float, top: float, width: float) -> float:
        extra = (width - least) / max(strips, 1)
        widths = [
            each + extra * (column.kind == "strips") for each, column in zip(fixed, columns, strict=True)
        ]
        across = sum(widths) + GAP * len(columns)
        titles = _titles(columns, widths)
        top = sheet.title(left, top, width, ledger.title) + max(map(len, titles)) * line_height(SMALL)
        body, x = top + 0.03 + ROW * has_head, left + GAP / 2
        end = body + ROW * count
        sheet.box(left, top + 0.01, across, 0.007, color=EDGE)
        if has_foot:
            sheet.box(left, end + 0.01, across, 0.007, color=EDGE)
        if 0 <= (chosen := ledger.options["chosen"]) < count:
            sheet.box(left, body + ROW * chosen, across, ROW, color=colour("yellow"), alpha=0.3)
        for column, room, lines in zip(columns, widths, titles, strict=True):
            for index, line in enumerate(reversed(lines)):
                _write(sheet, column, x, top - (index + 0.5) * line_height(SMALL), room, line, SMALL, FAINT)
            _cells(sheet, column, x, body, room)
            for margin, y in ((column.head, body - ROW), (column.foot, end + 0.03)):
                if isinstance(margin, Column):
                    _cells(sheet, margin, x, y, room)
                elif margin != "":
                    _write(sheet, column, x, y + ROW / 2, room, cell_text(margin))
            x += room + GAP
        bottom = end + (ROW + 0.03) * has_foot + 0.02
        if any(column.kind == "strips" for column in columns):
            bottom = _scales(sheet, columns, widths, left + GAP / 2, bottom)
        for text in (*ledger.options.get("sum", ()), ledger.hint):
            bottom = sheet.paragraph(left, bottom, width, text)
        return bottom

    natural = max(least, min(PAGE, least + strips * (NATURAL_STRIP - LEAST_STRIP)))
    return Block(
        max(least, min(2, length(ledger.title, TITLE))),
        max(natural, min(3, length(ledger.title, TITLE))),
        draw,
    )


def _titles(columns: Sequence[Column], widths: Sequence[float]) -> list[list[str]]:
    """A title of words runs on over the untitled columns after it."""
    titles, spare = [], 0.0
    for column, width in zip(reversed(columns), reversed(widths), strict=True):
        titles.append(wrapped(column.title, width + spare * (column.kind == "words"), SMALL, 3))
        spare = 0 if column.title else spare + width + GAP
    return titles[::-1]


def _texts(column: Column) -> list[str]:
    if isinstance(column.values, Tensor):
        return list(map(written, column.values.tolist()))
    texts = [shortened(text, LONGEST_WORD) for text in column.values]
    if column.kind == "guesses":
        return [f"{text} {share:.0%}" for text, share in zip(texts, column.shares, strict=True)]
    return texts


def _least_width(column: Column) -> float:
    title = widest([word.strip() for word in WORD.findall(column.title)], SMALL)
    if not column.shares:
        title = max(title, length(column.title, SMALL) / 2 + 0.1)
    if column.kind == "strips":
        return max(LEAST_STRIP, title)
    margins = [cell_text(cell) for cell in (column.head, column.foot) if not isinstance(cell, Column)]
    return max(widest(_texts(column) + margins), BAR * (column.kind == "bars"), title)


def _cells(sheet: Sheet, column: Column, left: float, top: float, width: float) -> None:
    values = column.values
    if column.kind == "strips":
        assert isinstance(values, Tensor)
        axes, shades = sheet.axes(left, top, width, ROW * len(values)), shading(True, column.limit)
        paint(axes, values.numpy(), shades)
        axes.hlines([row + 0.5 for row in range(-1, len(values))], *axes.get_xlim(), "white", lw=sheet.scale)
        axes.set_ylim(len(values) - 0.5, -0.5)
        axes.set_axis_off()
        if marked := column.options.get("marked"):
            outline = {"fill": False, "color": INK, "linewidth": 0.8 * sheet.scale, "zorder": 1}
            sheet.box(left + width * marked[0], top, width * marked[1], ROW, **outline)
        return
    for row, text in enumerate(_texts(column)):
        y = top + ROW * row
        if column.kind == "bars":
            share = min(1, max(0, float(values[row]) / column.limit))
            sheet.box(left, y + 0.015, width * share, ROW - 0.03, color=colour(column.colour), alpha=0.4)
        elif column.kind == "guesses":
            tint = {"color": colour("green"), "alpha": 0.4 * min(1, column.shares[row])}
            sheet.box(left - 0.03, y + 0.01, width + 0.06, ROW - 0.02, **tint)
        _write(
            sheet, column, left, y + ROW / 2, width, text, ink=FAINT if column.options.get("faint") else INK
        )


def _write(
    sheet: Sheet,
    column: Column,
    left: float,
    y: float,
    width: float,
    text: str,
    size: float = USUAL,
    ink: str = INK,
) -> None:
    is_number = column.kind in ("numbers", "bars")
    sheet.text(left + width * is_number, y, text, size, ha="right" if is_number else "left", color=ink)


def _scales(
    sheet: Sheet, columns: Sequence[Column], widths: Sequence[float], left: float, top: float
) -> float:
    """On paper no pointer tells a value, so each column of vectors has its scale under it. -> the bottom"""
    for column, width in zip(columns, widths, strict=True):
        if column.kind == "strips":
            ramp = shading(True, 1).cmap
            for step in range(9):
                sheet.box(left + 0.035 * step, top + 0.04, 0.036, 0.06, color=ramp(step / 8))
            sheet.text(left + 0.36, top + 0.07, f"±{column.limit:.3g}", SMALL, color=FAINT)
            if isinstance(head := column.head, Column):
                sheet.text(left + 0.75, top + 0.07, f"({head.title}: ±{head.limit:.3g})", SMALL, color=FAINT)
        left += width + GAP
    return top + 0.16
