"""A ledger is a table with a row for each token, whose cells are words, numbers, bars or vectors."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from ..scenes import Scene, packed

DIMENSIONS = 64  # of a longer vector, as many are drawn; lengths and sums are of all


def ledger(title: str, columns: Sequence[Scene], hint: str = "", **more: Any) -> Scene:
    return {"title": title, "hint": hint, "columns": list(columns), **more}


def words(title: str, values: Sequence[object], **more: Any) -> Scene:
    return {"kind": "words", "title": title, "values": list(map(str, values)), **more}


def numbers(title: str, values: Tensor, **more: Any) -> Scene:
    return {"kind": "numbers", "title": title, "values": list(map(written, values.tolist())), **more}


def bars(title: str, values: Tensor, colour: str, most: float = 1.0, **more: Any) -> Scene:
    shares = (values / (most or 1)).nan_to_num().tolist()
    return numbers(title, values, **more) | {"kind": "bars", "shares": shares, "colour": colour}


def strips(title: str, values: Tensor, like: Tensor | None = None, whole: bool = False, **more: Any) -> Scene:
    """values [rows, dimensions]. Strips that are `like` one tensor share its colour scale."""
    shown = values if whole else values[:, :DIMENSIONS]
    sizes = (shown if like is None else like[:, : shown.size(1)]).abs()
    # A few outliers would wash out all the rest.
    limit = float(sizes.quantile(0.99)) or float(sizes.max()) or 1.0
    return {"kind": "strips", "title": title, "values": packed(shown), "limit": limit, **more}


def written(value: float) -> str:
    text = f"{value:.3f}" if abs(value) < 1e5 else f"{value:.2e}"
    return text.replace("-0.000", "0.000").replace("inf", "∞").replace("-", "−")
