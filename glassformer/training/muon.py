"""Muon (Jordan et al. 2024): momentum, with the update's singular values all brought close to 1.

Torch's own always works in bfloat16, which takes thirty times as long where a processor only emulates it.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.95


def orthogonalised(matrices: Tensor) -> Tensor:
    """Five Newton-Schulz steps, with the paper's coefficients. [matrices, rows, columns]"""
    if matrices.size(1) > matrices.size(2):  # the smaller of the two Gram matrices will do
        return orthogonalised(matrices.mT).mT
    x = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[nn.Parameter], weight_decay: float, precision: torch.dtype) -> None:
        super().__init__(matrices, {"lr": 1e-3, "weight_decay": weight_decay})
        self.precision = precision

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        [group] = self.param_groups
        by_shape = defaultdict(list)  # a GPU takes no longer over many small matrices than over one
        for matrix in (matrix for matrix in group["params"] if matrix.grad is not None):
            if not (state := self.state[matrix]):
                state["momentum_buffer"] = torch.zeros_like(matrix)
            momentum = state["momentum_buffer"].lerp_(matrix.grad, 1 - MOMENTUM)
            by_shape[matrix.shape].append((matrix, matrix.grad.lerp(momentum, MOMENTUM)))
        for shape, alike in by_shape.items():
            matrices, pulls = zip(*alike, strict=True)
            updates = orthogonalised(torch.stack(pulls).to(self.precision))
            size = 0.2 * max(shape) ** 0.5  # that of AdamW's updates, so that both take one rate
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"]).add_(update, alpha=-group["lr"] * size)
