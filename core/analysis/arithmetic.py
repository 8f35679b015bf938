"""One row of one head, worked out again step by step, as a reader would on paper."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor

from ..attention import MultiHeadAttention
from ..names import Head, attention_name
from ..switches import Switches


class Worked(NamedTuple):
    query: Tensor  # [d_k]
    keys: Tensor  # [keys, d_k]
    terms: Tensor  # [keys, d_k]: query * key, dimension by dimension
    products: Tensor  # [keys]: their sums
    scale: float
    bias: Tensor | None  # [keys], in T5
    scores: Tensor  # [keys], with -inf where masked
    powers: Tensor  # [keys]: exp(score - the largest score)
    weights: Tensor  # [keys]
    values: Tensor  # [keys, d_k]
    weighted: Tensor  # [keys, d_k]
    blend: Tensor  # [d_k]: their sum, which is this head's output
    joined: Tensor  # [heads * d_k]
    output: Tensor  # [width]


def work_out(
    attention: MultiHeadAttention, tensors: Mapping[str, Tensor], at: Head, row: int, switches: Switches
) -> Worked:
    """From the recorded queries, keys, values and mask. Only the other heads' outputs are taken as given."""
    kind, layer, head = at
    name, heads = attention_name(kind, layer), attention.heads
    shared = head // heads.group
    query = tensors[f"{name}.queries"][head, row]
    keys, values = tensors[f"{name}.keys"][shared], tensors[f"{name}.values"][shared]

    scale = 1.0 if "scaling" in switches.without else heads.scale
    bias = tensors[f"{name}.position_bias"][head, row] if f"{name}.position_bias" in tensors else None
    if at in switches.uniform:
        scale, bias = 0.0, None
    terms = query * keys
    products = terms.sum(dim=-1)
    is_open = tensors[f"{name}.mask"].expand_as(tensors[f"{name}.weights"])[head, row]
    scores = torch.where(is_open, products * scale + (0 if bias is None else bias), -torch.inf)
    powers = torch.where(is_open, (scores - scores.max()).exp(), 0.0)
    weights = powers / powers.sum().clamp(min=1)  # the largest power is 1, unless no key is open
    weighted = weights[:, None] * values
    blend = weighted.sum(dim=0)

    blends = tensors[f"{name}.heads"][:, row].clone()
    blends[head] = 0 if at in switches.off else blend
    joined = blends.flatten()
    steps = scores, powers, weights, values, weighted, blend, joined, attention.output(joined)
    return Worked(query, keys, terms, products, scale, bias, *steps)
