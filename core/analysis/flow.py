"""Three corrections to reading raw weights. Each layer is [heads, queries, keys]."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor


def as_shares(amounts: Tensor) -> Tensor:
    """Rows that sum to 1. An empty row stays empty."""
    return amounts / amounts.sum(dim=-1, keepdim=True).clamp(min=1e-30)


def _projected(values: Tensor, heads: int, output_matrix: Tensor) -> Tensor:
    """Each value after its head's part of W_O. -> [heads, keys, width]"""
    values = values.repeat_interleave(heads // len(values), dim=0)
    return values @ output_matrix.T.unflatten(0, (heads, -1))


def times_value_norms(weights: Tensor, values: Tensor, output_matrix: Tensor) -> Tensor:
    """|weight * value W_O|: a large weight on a short vector moves little (Kobayashi et al. 2020).

    values [key heads, keys, d_k]; output_matrix [width, heads * d_k]
    """
    return weights * _projected(values, len(weights), output_matrix).norm(dim=-1)[:, None, :]


def layer_value_norms(weights: Tensor, values: Tensor, output_matrix: Tensor) -> Tensor:
    """That paper's measure of a whole layer: the norm of the heads' sum, in which they can cancel.

    -> [queries, keys]
    """
    by_key = _projected(values, len(weights), output_matrix).transpose(0, 1)
    # |sum of w_h v_h|^2 is the sum of w_h w_g (v_h . v_g), which needs no vector for each cell.
    overlaps, weights = by_key @ by_key.mT, weights.permute(2, 1, 0)  # [keys, heads or queries, heads]
    return (weights @ overlaps * weights).sum(dim=-1).clamp(min=0).sqrt().T


def rollout(layers: Sequence[Tensor], residual: bool = True) -> Iterator[Tensor]:
    """Follow self-attention down to the input tokens (Abnar and Zuidema 2020).

    Half of a token is taken to pass by the residual. Each head is followed through the mean of the layers
    below it, so the mean of a result's heads is the paper's rollout.
    """
    below = torch.eye(layers[0].size(-1), dtype=layers[0].dtype)
    for weights in layers:
        flow = as_shares(weights @ below + residual * below)
        yield flow
        below = as_shares(flow.mean(dim=0))


def hide_sinks(weights: Tensor, sinks: Tensor) -> tuple[Tensor, Tensor]:
    """-> the rest, as shares of the rest; and each head's share that was hidden. sinks [keys]"""
    return as_shares(weights * ~sinks), (weights @ sinks.to(weights.dtype)).mean(dim=-1)
