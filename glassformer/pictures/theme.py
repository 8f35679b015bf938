"""The colours, and the scales that turn a number into one. Every renderer reads these."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

import glassformer

# Streamlit takes its theme only from this file, so the colours stand there, and only there.
_CONFIG = Path(glassformer.__path__[-1], "dashboard", ".streamlit", "config.toml")
THEMES = tomllib.loads(_CONFIG.read_text("utf-8"))["theme"]
SLATE = "#8090b0"  # for what has no meaning of its own. It shows on light and on dark
# From Okabe and Ito's palette for colour-blind readers.
LINES = ["#CC79A7", "#56B4E9", "#D55E00", "#999999", "#009E73", "#E69F00", "#0072B2", "#B8AC00"]


def colour(name: str) -> str:
    """In the light theme."""
    return SLATE if name == "slate" else str(THEMES["light"][f"{name}Color"])


@dataclass(frozen=True)
class Scale:
    """A value from -1 to 1 is a colour by its sign, and an opacity by its size. It suits any background."""

    below: str
    above: str
    faintest: float = 0.0
    power: float = 1.0

    def rgba(self, value: float) -> tuple[int, int, int, float]:
        red, green, blue = bytes.fromhex(colour(self.below if value < 0 else self.above)[1:])
        return red, green, blue, self.faintest + (1 - self.faintest) * abs(value) ** self.power


WEIGHT = Scale("blue", "blue", faintest=0.04, power=0.75)
SIGNED = Scale("violet", "orange")
