"""The fonts of a figure, and how much room a text takes in them."""

from functools import cache

import regex
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font, LoadFlags
from noto_cjk_sans_otc import FONT_PATH

FAMILIES = ["DejaVu Sans", "Noto Sans CJK SC"]
TITLE, USUAL, SMALL = 8.5, 7.5, 6.5  # points
# A line may end after a space or a Chinese character, but not before a closing mark.
WORD = regex.compile(r"(?:\p{Han}|[^\s\p{Han}]{1,24})[，。：；？！、）”]*\s*")

font_manager.fontManager.addfont(str(FONT_PATH))


def printable(text: str) -> str:
    """A character with no glyph, such as most emoji, is named by its number rather than drawn as a box."""
    return "".join(
        " " if letter.isspace() else letter if _advance(letter) is not None else f"U+{ord(letter):04X}"
        for letter in text
    )


def length(text: str, size: float = USUAL) -> float:
    """In inches."""
    return sum(_advance(letter) or 0 for letter in printable(text)) * size / 72


def line_height(size: float = USUAL) -> float:
    return 1.45 * size / 72


def shortened(text: str, width: float, size: float = USUAL) -> str:
    if length(text, size) <= width:
        return text
    kept = next(count for count in range(len(text) + 1) if length(text[: count + 1] + "…", size) > width)
    return text[:kept] + "…"


def wrapped(text: str, width: float, size: float = USUAL, most: int = 4) -> list[str]:
    lines: list[str] = []
    for word in WORD.findall(text.replace("\n", "↵")):
        if lines and (len(lines) == most or length(lines[-1] + word.rstrip(), size) <= width + 1e-6):
            lines[-1] += word
        else:
            lines.append(word)
    return [shortened(line.rstrip(), width + 1e-6, size) for line in lines]


def is_latin(text: str) -> bool:
    """Whether the first font has all of it."""
    return all(_font(FAMILIES[0]).get_char_index(ord(letter)) for letter in text if letter.isprintable())


@cache
def _advance(letter: str) -> float | None:
    """In ems."""
    for font in map(_font, FAMILIES):
        if letter.isprintable() and (index := font.get_char_index(ord(letter))):
            font.set_size(100, 72)
            return font.load_glyph(index, LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100
    return None


def _font(family: str) -> FT2Font:
    return font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=family)))
