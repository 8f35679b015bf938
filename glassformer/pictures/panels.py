"""The parts of a picture, as numbers and labels. The canvas, a figure and a table are all made from these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from torch import Tensor


@dataclass(frozen=True)
class Map:
    title: str
    values: Tensor  # [rows, columns]. Booleans, if it is the picture of a mask
    axes: dict[str, Any]
    quantity: str
    mask: Tensor | None = None
    signed: bool = False  # or else the values run from 0 to 1
    footer: str = ""
    shared_limit: float = 0  # of a signed scale, if other maps have the same

    @property
    def limit(self) -> float:
        """Where the colour scale ends."""
        return self.shared_limit or largest(self.values) if self.signed else 1


def largest(values: Tensor) -> float:
    """The size of the largest finite one; or 1, if all are 0."""
    return float(values.nan_to_num(posinf=0, neginf=0).abs().max()) or 1


@dataclass(frozen=True)
class Grid:
    """Every head of some layers."""

    kind: str
    layers: Mapping[int, Tensor]  # by number, each [heads, queries, keys]
    like: Map  # one of the heads. All share its labels, its mask and its scale
    hidden: Tensor | None = None  # [layers, heads]: the share that went to the hidden sinks


@dataclass(frozen=True)
class Column:
    kind: str  # "words", "guesses", "numbers", "bars" or "strips"
    title: str
    values: Sequence[str] | Tensor  # texts; or [rows]; or for strips [rows, dimensions]
    limit: float = 1.0  # where a bar or the colour scale ends
    colour: str = ""  # of its bars
    shares: Sequence[float] = ()  # the number that goes with each text
    head: Column | str = ""  # a cell above the rows
    foot: Column | str | float = ""
    options: Mapping[str, Any] = field(default_factory=dict)  # such as `faint`, or the strips' `units`


@dataclass(frozen=True)
class Ledger:
    """A table with a row for each token, whose cells are words, numbers, bars or vectors."""

    title: str
    columns: Sequence[Column]
    hint: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)  # such as the `chosen` row, and the `first`


@dataclass(frozen=True)
class Node:
    label: str  # its newest token
    text: str
    parent: int | None  # a place in the column before
    total: float  # the log-probability
    score: float  # the same, per token
    best: bool  # it lies on the path that won


@dataclass(frozen=True)
class Tree:
    """A beam search, with a column for each step."""

    title: str
    columns: Sequence[Sequence[Node]]


type Panel = Map | Grid | Ledger | Tree
