"""How a loaded weight lies in memory. Its values are the same either way."""

import torch
from torch import Tensor

from glassformer.core import Transformer


def by_columns(weight: Tensor) -> Tensor:
    """The same matrix in float32, with each column in one piece of memory."""
    if weight.T.is_contiguous():
        return weight.float()
    return torch.empty(weight.T.shape, dtype=torch.float32).copy_(weight.T).T


def laid_out(stored: Tensor, network: Transformer, path: str) -> Tensor:
    """In float32. The matrices that each step of decoding reads are quickest by columns."""
    is_for_decoding = network.decoder and stored.ndim == 2 and not path.startswith("encoder.")
    return by_columns(stored) if is_for_decoding else stored.float()
