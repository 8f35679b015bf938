"""Three corrections to reading raw weights. Each layer is [heads, queries, keys]."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor


def as_shares(amounts: Tensor) -> Tensor:
    """Rows that sum to 1. An empty row stays empty."""
    return amounts / amounts.sum(dim=-1, keepdim=True).clamp(min=1e-30)


def times_value_norms(weights: Tensor, values: Tensor, output_matrix: Tensor) -> Tensor:
    """|weight * value W_O|: a large weight on a short vector moves little (Kobayashi et al. 2020).

    values [key heads, keys, d_k]; output_matrix [width, heads * d_k]
    """
    values = values.repeat_interleave(len(weights) // len(values), dim=0)
    each_heads_part = output_matrix.T.unflatten(0, (len(weights), -1))  # [heads, d_k, width]
    return weights * (values @ each_heads_part).norm(dim=-1)[:, None, :]


def rollout(layers: Sequence[Tensor]) -> Iterator[Tensor]:
    """Follow self-attention down to the input tokens (Abnar and Zuidema 2020).

    Half of a token is taken to pass by the residual. Each head is followed through the mean of the layers
    below it, so the mean of a result's heads is the paper's rollout.
    """
    below = torch.eye(layers[0].size(-1))
    for weights in layers:
        flow = as_shares(weights @ below + below)
        yield flow
        below = flow.mean(dim=0)


def hide_sinks(weights: Tensor, sinks: Tensor) -> tuple[Tensor, Tensor]:
    """-> the rest, as shares of the rest; and each head's share that was hidden. sinks [keys]"""
    return as_shares(weights * ~sinks), (weights @ sinks.float()).mean(dim=-1)
