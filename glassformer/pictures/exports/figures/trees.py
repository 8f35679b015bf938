"""A beam search, with a column for each step. A long one goes on in the next band, as text does."""

from collections.abc import Sequence

from matplotlib.patches import PathPatch
from matplotlib.path import Path

from ...panels import Node, Tree
from ...theme import SLATE, colour
from ...wording import Wording
from .lettering import SMALL, length, shortened
from .sheet import EDGE, FAINT, PAGE, Block, Sheet

ROW, NODE, BRANCH, PADDING, LONGEST_WORD = 0.21, 0.16, 0.22, 0.04, 1.0  # inches


def tree_block(tree: Tree, say: Wording) -> Block:
    widths = [max(map(_width, nodes)) for nodes in tree.columns]

    def draw(sheet: Sheet, left: float, top: float, width: float) -> float:
        top = sheet.title(left, top, width, tree.title)
        for steps in _bands(widths, width):
            x = left
            for step in steps:
                for rank, node in enumerate(tree.columns[step]):
                    y = top + ROW * rank + NODE / 2
                    _node(sheet, node, x, y, widths[step])
                    if node.parent is not None and step != steps[0]:
                        _branch(sheet, node, (x - BRANCH, top + ROW * node.parent + NODE / 2), (x, y))
                x += widths[step] + BRANCH
            top += ROW * max(len(tree.columns[step]) for step in steps) + 0.12
        return sheet.paragraph(left, top - 0.12, width, say("canvas.tree_hint"))

    whole = sum(widths) + BRANCH * (len(widths) - 1)
    return Block(max(3, min(whole, 5.5)), max(3, min(whole, PAGE)), draw)


def _bands(widths: Sequence[float], room: float) -> list[list[int]]:
    """Each begins with the last step of the one before, so that no branch is cut."""
    bands = [[0]]
    for step in range(1, len(widths)):
        if (
            len(bands[-1]) > 1
            and sum(widths[each] + BRANCH for each in bands[-1]) + widths[step] > room + 1e-6
        ):
            bands.append([step - 1])
        bands[-1].append(step)
    return bands


def _texts(node: Node) -> tuple[str, str]:
    return shortened(node.label, LONGEST_WORD), f"{node.total:.1f}".replace("-", "−")


def _width(node: Node) -> float:
    label, total = _texts(node)
    return length(label) + length(total, SMALL) + 3 * PADDING


def _node(sheet: Sheet, node: Node, left: float, y: float, width: float) -> None:
    label, total = _texts(node)
    fill, edge = (f"{colour('green')}30", colour("green")) if node.best else ("white", EDGE)
    sheet.box(left, y - NODE / 2, width, NODE, facecolor=fill, edgecolor=edge, linewidth=0.6 * sheet.scale)
    sheet.text(left + PADDING, y, label)
    sheet.text(left + width - PADDING, y, total, SMALL, ha="right", color=FAINT)


def _branch(sheet: Sheet, node: Node, start: tuple[float, float], end: tuple[float, float]) -> None:
    middle = (start[0] + end[0]) / 2
    curve = Path([start, (middle, start[1]), (middle, end[1]), end], [Path.MOVETO, *[Path.CURVE4] * 3])
    ink, weight = (colour("green"), 1.4) if node.best else (SLATE, 0.6)
    line = PathPatch(curve, fill=False, color=ink, linewidth=weight * sheet.scale, transform=sheet.inches)
    sheet.figure.add_artist(line)
