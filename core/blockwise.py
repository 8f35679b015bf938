"""The same attention in less memory: never hold the whole square of scores (Milakov and Gimelshein 2018).

This is the idea of FlashAttention. The time still grows with the square of the length.
"""

import torch
from torch import Tensor


def whole_attention(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """One head, with no mask. Each argument is [length, d_k]."""
    return (queries @ keys.T * queries.size(-1) ** -0.5).softmax(dim=-1) @ values


def blockwise_attention(queries: Tensor, keys: Tensor, values: Tensor, block: int = 128) -> Tensor:
    """Read the keys a block at a time, and keep softmax's numerator and denominator as running sums."""
    queries = queries * queries.size(-1) ** -0.5
    peak = queries.new_full(
        (len(queries), 1), -torch.inf
    )  # each row's largest score so far, to keep exp() finite
    total = queries.new_zeros(len(queries), 1)
    blend = queries.new_zeros(len(queries), values.size(-1))
    for some_keys, some_values in zip(keys.split(block), values.split(block), strict=True):
        scores = queries @ some_keys.T
        new_peak = torch.maximum(peak, scores.amax(dim=-1, keepdim=True))
        fade, powers = (peak - new_peak).exp(), (scores - new_peak).exp()
        total = total * fade + powers.sum(dim=-1, keepdim=True)
        blend = blend * fade + powers @ some_values
        peak = new_peak
    return blend / total
