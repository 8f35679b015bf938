"""The kinds of column that a ledger has."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from .panels import Column

DIMENSIONS = 64  # of a longer vector, as many are drawn; lengths and sums are of all


def words(
    title: str, values: Sequence[object], head: str = "", foot: str = "", faint: bool = False
) -> Column:
    return Column("words", title, list(map(str, values)), head=head, foot=foot, options={"faint": faint})


def numbers(title: str, values: Tensor, foot: str | float = "") -> Column:
    return Column("numbers", title, values, foot=foot)


def bars(title: str, values: Tensor, colour: str, most: float = 1.0, foot: str | float = "") -> Column:
    return Column("bars", title, values, most or 1.0, colour, foot=foot)


def strips(
    title: str,
    values: Tensor,
    like: Tensor | None = None,
    whole: bool = False,
    head: Column | str = "",
    foot: Column | str = "",
    **options: Any,
) -> Column:
    """values [rows, dimensions]. Strips that are `like` one tensor share its colour scale."""
    shown = values if whole else values[:, :DIMENSIONS]
    sizes = (shown if like is None else like[:, : shown.size(1)]).abs()
    # A few outliers would wash out all the rest.
    limit = float(sizes.quantile(0.99)) or float(sizes.max()) or 1.0
    return Column("strips", title, shown, limit, head=head, foot=foot, options=options)


def cell_text(cell: str | float) -> str:
    return cell if isinstance(cell, str) else written(cell)


def written(value: float) -> str:
    text = f"{value:.3f}" if abs(value) < 1e5 else f"{value:.2e}"
    return text.replace("-0.000", "0.000").replace("inf", "∞").replace("-", "−")
