"""What a model's vectors mean, and how they are kept to one size."""

import torch.nn.functional as F
from torch import Tensor

from ..probe import NO_PROBE
from ..transformer import Transformer


def nearest_tokens(table: Tensor, tokens: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The other tokens whose embeddings point most nearly the same way. -> cosines, ids [tokens, count]"""
    cosines = F.linear(F.normalize(table[tokens], dim=-1), table) / table.norm(dim=-1).clamp(min=1e-12)
    return cosines.scatter(1, tokens[:, None], -2.0).topk(count)


def layer_norm(x: Tensor) -> Tensor:
    """Mean 0 and variance 1 for each token, over its own dimensions. x [tokens, width]"""
    return _standardised(x, dim=1)


def batch_norm(x: Tensor) -> Tensor:
    """Mean 0 and variance 1 for each dimension, over the batch's tokens: each depends on all the others."""
    return _standardised(x, dim=0)


def _standardised(x: Tensor, dim: int) -> Tensor:
    return (x - x.mean(dim, keepdim=True)) / (x.var(dim, correction=0, keepdim=True) + 1e-5).sqrt()


def logit_lens(model: Transformer, states: Tensor) -> Tensor:
    """What the model would predict if it stopped at these states. [rows, width] -> [rows, vocabulary]"""
    stack = model.decoder or model.encoder
    assert stack
    return model.predict(stack.norm(states), NO_PROBE).softmax(dim=-1)
