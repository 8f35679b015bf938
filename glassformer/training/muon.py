"""Muon (Jordan et al. 2024): momentum, with the update's singular values all brought close to 1.

Torch's own always works in bfloat16, which takes thirty times as long where a processor only emulates it.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.95


def orthogonalised(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps, with the paper's coefficients."""
    if matrix.size(0) > matrix.size(1):  # the smaller of the two Gram matrices will do
        return orthogonalised(matrix.T).T
    x = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[nn.Parameter], weight_decay: float, precision: torch.dtype) -> None:
        super().__init__(matrices, {"lr": 1e-3, "weight_decay": weight_decay})
        self.precision = precision

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        [group] = self.param_groups
        for matrix in (matrix for matrix in group["params"] if matrix.grad is not None):
            if not (state := self.state[matrix]):
                state["momentum_buffer"] = torch.zeros_like(matrix)
            momentum = state["momentum_buffer"].lerp_(matrix.grad, 1 - MOMENTUM)
            update = orthogonalised(matrix.grad.lerp(momentum, MOMENTUM).to(self.precision))
            size = 0.2 * max(matrix.shape) ** 0.5  # that of AdamW's updates, so that both take one rate
            matrix.mul_(1 - group["lr"] * group["weight_decay"]).add_(update, alpha=-group["lr"] * size)
