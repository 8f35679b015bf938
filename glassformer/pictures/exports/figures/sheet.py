"""A figure that is filled from its top left corner, in inches, and learns its height at the end."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.colorizer import Colorizer, ColorizingArtist
from matplotlib.colors import Colormap, ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D

from ...theme import SIGNED, WEIGHT, colour
from .lettering import SMALL, TITLE, USUAL, length, line_height, printable, wrapped

INK, FAINT, EDGE = colour("text"), "#5f6879", colour("border")
PAGE = 7.4  # the usual width of a whole figure
COLOUR_BAR = 0.56  # the room that one takes
SHADES = 1024


class Sheet:
    """With a `scale` under 1, all is drawn smaller, text too, but is still measured at full size."""

    def __init__(self, scale: float) -> None:
        self.figure, self.scale = Figure(), scale
        self._to_fractions = Affine2D()
        self.inches = self._to_fractions + self.figure.transFigure
        self._boxes: dict[Axes, tuple[float, float, float, float]] = {}

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        axes = self.figure.add_axes((0, 0, 1, 1))
        axes.tick_params(labelsize=USUAL * self.scale, pad=2 * self.scale, length=2 * self.scale)
        self._boxes[axes] = left, top, width, height
        return axes

    def text(self, x: float, y: float, text: str, size: float = USUAL, **style: Any) -> None:
        """`y` is the middle of the line. Set on a baseline, words of any height stand level."""
        if not style.get("rotation"):
            y, style = y + 0.33 * size / 72, style | {"va": "baseline"}
        self.figure.text(x, y, printable(text), size=size * self.scale, transform=self.inches, **style)

    def paragraph(
        self,
        left: float,
        top: float,
        width: float,
        text: str,
        size: float = SMALL,
        most: int = 4,
        **style: Any,
    ) -> float:
        """-> its bottom"""
        for line in wrapped(text, width, size, most):
            self.text(left, top + line_height(size) / 2, line, size, **{"color": FAINT} | style)
            top += line_height(size)
        return top

    def title(self, left: float, top: float, width: float, text: str) -> float:
        return self.paragraph(left, top, width, text, TITLE, 2, color=INK) + 0.05

    def box(self, left: float, top: float, width: float, height: float, **style: Any) -> None:
        style = {"linewidth": 0, "zorder": -1} | style
        self.figure.add_artist(Rectangle((left, top), width, height, transform=self.inches, **style))

    def colour_bar(self, left: float, top: float, height: float, shades: Colorizer, name: str) -> None:
        height = min(height, max(1.6, length(name, SMALL) + 0.25))
        axes = self.axes(left + 0.07, top, 0.07, height)
        ends = shades.get_clim()
        self.figure.colorbar(ColorizingArtist(shades), axes).set_ticks(ends, labels=list(map(_brief, ends)))
        axes.tick_params(labelsize=SMALL * self.scale, length=0)
        # Between its two numbers, if it is short enough.
        fits = length(name, SMALL) < height - 0.2
        x = left + 0.24 + (0 if fits else widest(list(map(_brief, ends)), SMALL))
        for index, line in enumerate(wrapped(name, max(height, 1.2), SMALL, 2)):
            place = x + index * line_height(SMALL), top + height / 2
            self.text(*place, line, SMALL, rotation=90, ha="center", va="center", color=FAINT)

    def finished(self, width: float, height: float) -> Figure:
        self.figure.set_size_inches(width * self.scale, height * self.scale)
        self._to_fractions.scale(1 / width, -1 / height).translate(0, 1)
        for axes, (left, top, across, down) in self._boxes.items():
            axes.set_position((left / width, 1 - (top + down) / height, across / width, down / height))
        return self.figure


class Block(NamedTuple):
    """A panel that is ready to be drawn at any width from its least to its natural one."""

    least: float
    natural: float
    draw: Callable[[Sheet, float, float, float], float]  # at a left, a top and a width -> its bottom


def paint(axes: Axes, values: Any, shades: Colorizer, **more: Any) -> None:
    """One pixel for each value, which a vector format keeps as it is."""
    axes.imshow(values, colorizer=shades, aspect="auto", interpolation="none", **more)


def shading(signed: bool, limit: float) -> Colorizer:
    return Colorizer(_ramp(signed), Normalize(-limit if signed else 0, limit))


@cache
def _ramp(signed: bool) -> Colormap:
    """The page's scale, laid on white."""
    scale, start = (SIGNED, -1) if signed else (WEIGHT, 0)
    colours = (scale.rgba(start + (1 - start) * step / SHADES) for step in range(SHADES + 1))
    return ListedColormap([[1 - opacity * (1 - part / 255) for part in rgb] for *rgb, opacity in colours])


def widest(texts: Sequence[str], size: float = USUAL) -> float:
    return max((length(text, size) for text in texts), default=0)


def _brief(value: float) -> str:
    return (f"{value:.0f}" if 10 <= abs(value) < 1e4 else f"{value:.2g}").replace("-", "−")
