"""Masks say which keys each query may attend to: True may, False may not.

They have four axes, [batch, heads, queries, keys], with size 1 on any axis that makes no
difference. A mask with fewer axes could be broadcast over the heads instead of the queries.
"""

import torch
from torch import Tensor


def padding_mask(tokens: Tensor, pad_id: int) -> Tensor:
    """Hide the filler that brings a batch's sentences to one length. -> [batch, 1, 1, keys]"""
    return (tokens != pad_id)[:, None, None, :]


def look_ahead_mask(length: int, device: torch.device | None = None) -> Tensor:
    """Hide the future: query i sees keys 0 to i. -> [1, 1, queries, keys]"""
    return torch.ones(1, 1, length, length, dtype=torch.bool, device=device).tril()
