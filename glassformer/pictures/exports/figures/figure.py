"""A whole figure: every panel of every scene, and a caption under them."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from threading import RLock
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.text import Text

from ...panels import Grid, Ledger, Map, Tree
from ...scene import Scene
from ..provenance import heading, kind_name, origin, provenance
from ..shown import Look, Shown
from .charts import chart_block
from .layout import BETWEEN_ROWS, draw_row, least_width, natural_width, rows_of
from .ledgers import ledger_blocks
from .lettering import FAMILIES, USUAL, is_latin
from .maps import LONGEST_SIDE, SQUEEZED_SIDE, grid_block, map_block
from .sheet import FAINT, INK, PAGE, Block, Sheet
from .trees import tree_block

STYLE = {
    "font.family": [*FAMILIES, "sans-serif"],  # the last is for whoever opens an SVG of editable text
    "font.size": USUAL,
    "text.color": INK,
    "text.parse_math": False,
    "text.hinting": "none",  # so that a text is as long in every format
    "hatch.linewidth": 0.4,
    "axes.linewidth": 0.4,
    "axes.edgecolor": FAINT,
    "xtick.major.width": 0.4,
    "ytick.major.width": 0.4,
    "xtick.color": INK,
    "ytick.color": INK,
}
BORDER, LEAST_CAPTION = 0.06, 3.4  # inches
LEAST_SCALE = 0.6  # text is shrunk no further just to keep two maps in a row
TALLEST = 1.3  # a page's height, in its widths
DPI = 300
_one_at_a_time = RLock()  # Matplotlib's settings and fonts are shared by all threads


def saved(shown: Shown, look: Look, form: str) -> bytes:
    about, file = json.dumps(provenance(shown)), io.BytesIO()
    metadata: dict[str, dict[str, Any]] = {
        "png": {"Description": about},
        "svg": {"Description": about, "Date": None},
        "pdf": {"Subject": about, "Title": heading(shown), "CreationDate": None},
    }
    with _styled():
        figure = drawn(shown, look)
        mpl.rcParams["svg.fonttype"] = "none" if look.editable_text else "path"
        # Publishers ask for TrueType, but Matplotlib can embed the Chinese font only as Type 3.
        is_all_latin = is_latin("".join({*"".join(text.get_text() for text in figure.findobj(Text))}))
        mpl.rcParams["pdf.fonttype"] = 42 if is_all_latin else 3
        figure.savefig(file, format=form, dpi=DPI, metadata=metadata[form])
    return file.getvalue()


def drawn(shown: Shown, look: Look) -> Figure:
    with _styled():
        marks = ["(a) ", "(b) "] if len(shown.sides) > 1 else [""] * len(shown.scenes)
        blocks = [
            block
            for scene, mark in zip(shown.scenes, marks, strict=True)
            for block in _blocks(shown, scene, mark)
        ]
        least = _layout_width(shown, blocks, look.width)
        # If it is too tall for a page, it is laid out wider, so that neighbours can share a row.
        pairs = [max(least, least_width(pair)) for pair in pairwise(blocks)]
        for width in sorted({least, *pairs[:1], max(pairs, default=least)}):
            figure = _laid_out(shown, blocks, marks, width, look)
            if figure.get_figheight() <= TALLEST * max(PAGE, figure.get_figwidth()):
                break
        return figure


def _laid_out(shown: Shown, blocks: list[Block], marks: list[str], width: float, look: Look) -> Figure:
    sheet, top = Sheet(look.width / (width + 2 * BORDER) if look.width else 1), BORDER
    for row in rows_of(blocks, width):
        top = draw_row(sheet, row, BORDER, top, width) + BETWEEN_ROWS
    bottom = _caption(sheet, shown, marks, top - 0.08, width) if look.caption else top - BETWEEN_ROWS
    return sheet.finished(width + 2 * BORDER, bottom + BORDER)


@contextmanager
def _styled() -> Iterator[None]:
    """From Matplotlib's defaults, since a user's own settings would undo what is measured here."""
    with _one_at_a_time, mpl.rc_context():
        mpl.rcdefaults()
        mpl.rcParams.update(STYLE)  # type: ignore[arg-type]
        yield


def _blocks(shown: Shown, scene: Scene, mark: str) -> Iterator[Block]:
    say, prefix = shown.say, mark + kind_name(scene, shown.say) + " · " if shown.is_attention else ""
    # One map among tables leaves the room to them.
    is_aside = len(scene.panels) > sum(isinstance(panel, Map) for panel in scene.panels) == 1
    if not isinstance(scene.drawing, dict):
        yield chart_block(scene.drawing)
    for panel in scene.panels:
        match panel:
            case Map():
                yield map_block(panel, prefix + panel.title, say, SQUEEZED_SIDE if is_aside else LONGEST_SIDE)
            case Grid():
                yield grid_block(panel, prefix + say("export.every"), say)
            case Ledger():
                yield from ledger_blocks(panel, say)
            case Tree():
                yield tree_block(panel, say)


def _layout_width(shown: Shown, blocks: list[Block], asked: float | None) -> float:
    """If this is more than was asked for, all is drawn smaller. Two maps stand side by side if they can."""
    panels = [panel for scene in shown.scenes for panel in scene.panels]
    is_pair = len(panels) > 1 and all(isinstance(panel, Map) for panel in panels[:2])
    least, pair = max(block.least for block in blocks), least_width(blocks[:2]) * is_pair
    if asked:
        return max(asked - 2 * BORDER, least, pair * (pair * LEAST_SCALE < asked))
    page = max(PAGE, least, pair, natural_width(blocks) * (len(blocks) == 1))
    return max(LEAST_CAPTION, min(page, max(map(natural_width, rows_of(blocks, page)))))


def _caption(sheet: Sheet, shown: Shown, marks: list[str], top: float, width: float) -> float:
    top = sheet.paragraph(BORDER, top, width, heading(shown), USUAL, color=INK)
    origins = [mark + origin(side, shown.say) for mark, side in zip(marks, shown.sides, strict=False)]
    remarks = [remark for scene in shown.scenes for remark in scene.remarks]
    for text in (*origins, *remarks, *(shown.picture.notes if shown.picture else ())):
        top = sheet.paragraph(BORDER, top, width, text, most=5)
    return top
