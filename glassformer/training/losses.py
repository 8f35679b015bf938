"""What training makes smaller: surprise at the right token, and a guided head's attention elsewhere."""

from typing import Any

import torch
from torch import Tensor


class CrossEntropy(torch.autograd.Function):
    """Torch's `cross_entropy` with label smoothing, in fewer trips through the largest tensor of a step.

    Its gradient is just the predicted distribution less the wanted one.
    """

    @staticmethod
    def forward(context: Any, logits: Tensor, answers: Tensor, pad_id: int, smoothing: float) -> Tensor:
        """logits [rows, vocabulary]; answers [rows]"""
        right = torch.arange(len(answers), device=answers.device), answers
        shares = (answers != pad_id) / (answers != pad_id).sum()
        chances = logits.softmax(dim=-1)
        surprise = -chances[right].float().clamp(min=1e-30).log()
        lead = logits[right].float() - logits.sum(dim=-1) / logits.size(1)
        excess = chances.sub_(smoothing / logits.size(1))
        excess[right] -= 1 - smoothing
        context.save_for_backward(excess, shares[:, None])
        return (shares * (surprise + smoothing * lead)).sum()

    @staticmethod
    def backward(context: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        excess, shares = context.saved_tensors
        return excess.mul_((outer * shares).to(excess.dtype)), None, None, None


def misalignment(scores: Tensor, wanted: Tensor) -> Tensor:
    """The log-loss of a head's attention on the wanted keys. A row counts as much as its best key.

    It starts from the scores: a weight that has rounded to 0 has no gradient, and would stay wrong.
    """
    worth = wanted.amax(dim=-1, keepdim=True)
    # A row with no link wants every key, at no worth. To pick out the others would make a GPU wait.
    shares = torch.where(worth > 0, wanted / worth, 1)
    on_target = (scores.log_softmax(dim=-1) + shares.log()).logsumexp(dim=-1, keepdim=True)
    return -(worth * on_target).sum() / worth.sum().clamp(min=1)
