"""One step of learning: predict, measure the error, and nudge every weight against it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from glassformer.core import Edit, Probe, attention_name, no_dropout

from .batches import Batch
from .losses import CrossEntropy, misalignment
from .muon import Muon
from .replay import Replay
from .settings import Settings

# Few rows have a marked pronoun, and each would otherwise count as much as a whole batch's translation.
PRONOUN_WEIGHT = 0.1


class Network(Protocol):
    """A Transformer, or the LSTM that races one."""

    table: nn.Embedding
    pad_id: int

    def __call__(self, source: Tensor, target: Tensor, probe: Probe) -> Tensor: ...
    def named_parameters(self) -> Iterator[tuple[str, nn.Parameter]]: ...
    def parameters(self) -> Iterator[nn.Parameter]: ...
    def zero_grad(self, set_to_none: bool) -> None: ...


class Dropout:
    """Zero a random share of a tensor, and scale up the rest.

    Fresh random numbers would take 40% of a step on a CPU, so masks are cut from one long strip.
    """

    def __init__(self, rate: float) -> None:
        self.rate = rate
        self.strip = torch.empty(0)

    def __call__(self, x: Tensor) -> Tensor:
        if x.is_cuda:
            return F.dropout(x, self.rate)
        if len(self.strip) < 4 * x.numel():
            self.strip = F.dropout(torch.ones(8 * x.numel(), device=x.device), self.rate)
        start = int(torch.randint(len(self.strip) - x.numel(), ()))
        return x * self.strip[start : start + x.numel()].view(x.shape)


@dataclass(frozen=True)
class Step:
    loss: float
    learning_rate: float
    gradient_norm: float  # before clipping


class Learner:
    def __init__(
        self,
        network: Network,
        settings: Settings,
        alignment_head: tuple[int, int] | None = None,
        edits: Mapping[str, Edit] | None = None,
        pronoun_head: tuple[int, int] | None = None,
    ) -> None:
        self.edits = edits or {}
        self.network = network
        self.settings = settings
        self.alignment_head = alignment_head
        self.pronoun_head = pronoun_head
        self.dropout = Dropout(settings.dropout) if settings.dropout else no_dropout
        self.device = network.table.weight.device
        self.in_bfloat16 = _has_fast_bfloat16(self.device)
        self.steps_done = 0
        self.add_gradients: Callable[[Batch], Tensor] = (
            Replay(self.backward) if self.device.type == "cuda" else self.backward
        )
        # Muon is for the layers' matrices; embeddings, biases and norms take Adam.
        matrices = [p for p in network.parameters() if p.ndim == 2 and p is not network.table.weight]
        vectors = [p for p in network.parameters() if p.ndim == 1]
        groups: list[dict[str, Any]] = [
            {"params": [network.table.weight]},
            {"params": vectors, "weight_decay": 0.0},
        ]
        self.optimizers: list[torch.optim.Optimizer] = [
            Muon(matrices, settings.weight_decay, torch.bfloat16 if self.in_bfloat16 else torch.float32),
            torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True),
        ]

    def learning_rate(self) -> float:
        rise = (self.steps_done + 1) / max(1, self.settings.warm_up)
        fall = 1 - self.steps_done / self.settings.steps
        return self.settings.learning_rate * min(1, rise) * fall

    def loss(self, batch: Batch) -> Tensor:
        source, target = batch.source, batch.target
        record: dict[str, Tensor] = {}
        # Teacher forcing: the decoder reads the true target, and each row predicts the token after.
        logits = self.network(source, target[:, :-1], Probe(self.edits, record, self.dropout))
        loss: Tensor = CrossEntropy.apply(
            logits.flatten(0, 1), target[:, 1:].flatten(), self.network.pad_id, self.settings.label_smoothing
        )
        for kind, guided, weight, wanted in (
            ("cross", self.alignment_head, self.settings.align, batch.aligned),
            ("encoder", self.pronoun_head, PRONOUN_WEIGHT, batch.antecedents),
        ):
            if guided and weight and wanted is not None:
                layer, head = guided
                scores = record[f"{attention_name(kind, layer)}.masked_scores"][:, head]
                loss = loss + weight * misalignment(scores.float(), wanted)
        return loss

    def backward(self, batch: Batch) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, self.in_bfloat16, cache_enabled=False):
            loss = self.loss(batch)
        loss.backward()
        return loss.detach()

    def step(self, batches: Sequence[Batch]) -> Step:
        """Several batches, since each has sentences of one length and would pull its own way."""
        self.network.zero_grad(set_to_none=False)
        loss = torch.stack([self.add_gradients(batch) for batch in batches]).mean()
        for name, parameter in self.network.named_parameters():
            # It adds the same to every score of a row, so softmax ignores it. Its gradient is only
            # rounding error, which Adam would follow until the scores were too large for bfloat16.
            if name.endswith("key.bias") and parameter.grad is not None:
                parameter.grad.zero_()
        # The gradients are a sum over the batches. Neither optimiser minds their scale.
        norm = torch.nn.utils.clip_grad_norm_(self.network.parameters(), self.settings.clip * len(batches))
        rate = self.learning_rate()
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = rate
            optimizer.step()
        self.steps_done += 1
        return Step(loss.item(), rate, norm.item() / len(batches))


def _has_fast_bfloat16(device: torch.device) -> bool:
    """Where it is only emulated, it is many times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    uses_avx512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return uses_avx512 and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
