"""Ready-made edits for a probe."""

from collections.abc import Collection, Iterable
from functools import reduce

import torch
from torch import Tensor

from .probe import Edit


def zero_heads(heads: Collection[int]) -> Edit:
    """On "heads", they still attend but pass nothing on. On "scores", they attend to all keys alike."""
    return lambda tensor: tensor.index_fill(1, torch.tensor(list(heads)), 0.0)


def cut_link(query: int, key: int) -> Edit:
    """On a mask: hide one key from one query."""

    def edit(mask: Tensor) -> Tensor:
        mask = mask.clone()
        mask[:, :, query : query + 1, key : key + 1] = False
        return mask

    return edit


def sliding_window(reach: int) -> Edit:
    """On a self-attention mask: a token sees those at most `reach` positions away."""

    def edit(mask: Tensor) -> Tensor:
        position = torch.arange(mask.size(-1))
        return mask & ((position[:, None] - position).abs() <= reach)

    return edit


def in_blocks(size: int) -> Edit:
    """On a self-attention mask: cut the sentence into blocks, and let a token see only its own."""

    def edit(mask: Tensor) -> Tensor:
        block = torch.arange(mask.size(-1)) // size
        return mask & (block[:, None] == block)

    return edit


def row_by_row(mask: Tensor) -> Tensor:
    """On a self-attention mask: give each query a row of its own, so that one can be changed."""
    return mask.expand(-1, -1, mask.size(-1), -1)


def combined(edits: Iterable[tuple[str, Edit]]) -> dict[str, Edit]:
    """Edits of one name take turns, in the order given."""
    by_name: dict[str, list[Edit]] = {}
    for name, edit in edits:
        by_name.setdefault(name, []).append(edit)

    def in_turn(turns: list[Edit]) -> Edit:
        return lambda tensor: reduce(lambda so_far, edit: edit(so_far), turns, tensor)

    return {name: in_turn(turns) for name, turns in by_name.items()}
