"""x W^T + b, where nearly all of a Transformer's time goes.

Torch has three ways to compute it. On AMD processors, its default can take twice as long.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from glassformer.core import Output

ON_X86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
ONE_DNN = getattr(torch.ops.mkldnn, "_linear_pointwise", None) if ON_X86 else None
WORTH_THE_CALL = 100_000  # multiplications, to pay for calling oneDNN


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    if ON_X86 and torch.is_inference_mode_enabled() and x.is_cpu and x.dtype == torch.float32:
        outputs, inputs = weight.shape
        if x.numel() == inputs and weight.stride() == (1, outputs):
            y = sum_of_columns(x.ravel(), weight)
            return (y if bias is None else y.add_(bias)).view(*x.shape[:-1], outputs)
        if ONE_DNN and x.numel() * outputs > WORTH_THE_CALL:
            return ONE_DNN.default(x, weight, bias, "none", [], "")
    return F.linear(x, weight, bias)


def sum_of_columns(x: Tensor, weight: Tensor) -> Tensor:
    """W x is W's columns, weighted by x and added up. A step of decoding has just one such x."""
    shares = math.gcd(x.numel(), 16)  # as a batch, which torch spreads over its threads
    return torch.bmm(x.view(shares, 1, -1), weight.T.view(shares, -1, len(weight))).sum(dim=0)


class FastLinear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)


class FastOutput(Output):
    def match(self, states: Tensor) -> Tensor:
        return linear(states, self.table.weight, self.bias)


def use_fast_products(network: nn.Module) -> None:
    """The weights and their names stay as they are."""
    faster: dict[type, type] = {nn.Linear: FastLinear, Output: FastOutput}
    for module in network.modules():
        module.__class__ = faster.get(type(module), type(module))
