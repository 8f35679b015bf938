"""Blocks flow into rows, as words do into lines."""

from collections.abc import Sequence

from .sheet import Block, Sheet

GUTTER, BETWEEN_ROWS = 0.22, 0.22  # inches


def rows_of(blocks: Sequence[Block], width: float) -> list[list[Block]]:
    rows = _filled(blocks, width)
    # Four panels make two and two, not three and one.
    return [rows[0][:2], [rows[0][2], *rows[1]]] if _is_lopsided(rows, width) else rows


def natural_width(row: Sequence[Block]) -> float:
    return sum(block.natural + GUTTER for block in row) - GUTTER


def least_width(row: Sequence[Block]) -> float:
    return sum(block.least + GUTTER for block in row) - GUTTER


def draw_row(sheet: Sheet, row: Sequence[Block], left: float, top: float, width: float) -> float:
    """All give up the same share of what they can spare. -> the bottom"""
    spare = natural_width(row) - least_width(row)
    kept = min(1, (width - least_width(row)) / spare) if spare else 1
    bottom = top
    for block in row:
        own = block.least + kept * (block.natural - block.least)
        bottom = max(bottom, block.draw(sheet, left, top, own))
        left += own + GUTTER
    return bottom


def _is_lopsided(rows: list[list[Block]], width: float) -> bool:
    return list(map(len, rows)) == [3, 1] and least_width([rows[0][2], *rows[1]]) <= width


def _filled(blocks: Sequence[Block], width: float) -> list[list[Block]]:
    rows: list[list[Block]] = []
    for block in blocks:
        if rows and least_width([*rows[-1], block]) <= width + 1e-6:
            rows[-1].append(block)
        else:
            rows.append([block])
    return rows
