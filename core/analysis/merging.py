"""Attention between words, from attention between their pieces."""

from collections.abc import Sequence

import torch
from torch import Tensor

Groups = Sequence[Sequence[int]]


def membership(groups: Groups) -> Tensor:
    """[words, pieces]: 1 where the piece belongs to the word."""
    matrix = torch.zeros(len(groups), sum(map(len, groups)))
    for word, pieces in enumerate(groups):
        matrix[word, list(pieces)] = 1
    return matrix


def merge_words(attention: Tensor, queries: Groups, keys: Groups) -> Tensor:
    """Sum over a key's pieces and average over a query's, so rows still sum to 1 (Clark et al. 2019)."""
    rows, columns = (membership(groups).to(attention.dtype) for groups in (queries, keys))
    return rows / rows.sum(dim=1, keepdim=True) @ attention @ columns.T
