"""Catch the attention inside someone else's PyTorch module, without changing a line of it.

Every torch call passes through a TorchFunctionMode, so it sees weights that the module throws away.
"""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from glassformer.core import NO_PROBE, attention_weights, look_ahead_mask

HIDDEN_SCORE = -9_000  # tutorials mask with -1e4, -1e9 or -inf
SOFTMAXES = (torch.softmax, F.softmax, Tensor.softmax)
PRODUCTS = ("matmul", "__matmul__", "bmm", "mm", "einsum")


class Captured(NamedTuple):
    name: str  # of the module that computed it
    weights: Tensor  # [batch, heads, queries, keys]
    mask: Tensor  # of the same shape; True where a query may attend


class Mistake(NamedTuple):
    kind: str  # "training", "dropout", "axis", "broadcast" or "empty_row"
    name: str = ""
    axis: int = -1


class Watcher(TorchFunctionMode):
    def __init__(self, module: nn.Module, first_input: Tensor | None) -> None:
        self.first_input = first_input
        self.names = {id(part): name or type(part).__name__ for name, part in module.named_modules()}
        self.captured: list[Captured] = []
        self.mistakes: list[Mistake] = []
        # A softmax of under four axes may be a classifier's. It is attention once it multiplies something.
        self.undecided: dict[int, tuple[Tensor, str, Tensor, Tensor, int]] = {}

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func is F.multi_head_attention_forward:
            return self._multi_head(inspect.signature(func).bind(*args, **kwargs).arguments)
        if func is F.scaled_dot_product_attention:
            return self._fused(*args, **kwargs)
        if func is F.dropout:
            result = args[0]
            self._note_dropout(kwargs["p"] * kwargs["training"])
        else:
            result = func(*args, **kwargs)
        if func in SOFTMAXES:
            axis = args[1] if len(args) > 1 else kwargs.get("dim")
            scores = args[0] if args else kwargs["input"]
            self._softmax(scores, result, int(scores.ndim not in (0, 1, 3)) if axis is None else axis)
        elif self.undecided:
            self._follow(func, args, result)
        return result

    def _softmax(self, scores: Tensor, weights: Tensor, axis: int) -> None:
        if weights.ndim == 4:
            self._capture(self._caller(), scores, weights, axis)
        elif weights.ndim in (2, 3):
            self.undecided[id(weights)] = weights, self._caller(), scores, weights, axis

    def _follow(self, func: Any, args: Any, result: Any) -> None:
        for tensor in (each for arg in args for each in (arg if isinstance(arg, list | tuple) else [arg])):
            if id(tensor) not in self.undecided:
                continue
            if func.__name__ in PRODUCTS:
                self._capture(*self.undecided.pop(id(tensor))[1:])
            elif isinstance(result, Tensor) and result.numel() == tensor.numel():  # a cast or a view
                self.undecided[id(result)] = result, *self.undecided.pop(id(tensor))[1:]

    def _multi_head(self, arguments: dict[str, Any]) -> Any:
        """nn.MultiheadAttention, and so nn.Transformer."""
        self._note_dropout(arguments["dropout_p"] * arguments.get("training", True))
        arguments["dropout_p"] = 0.0
        for_each_head: dict[str, Any] = {"need_weights": True, "average_attn_weights": False}
        _, weights = F.multi_head_attention_forward(**arguments | for_each_head)
        assert weights is not None
        weights = weights if weights.ndim == 4 else weights[None]
        has_mask = any(arguments.get(name) is not None for name in ("attn_mask", "key_padding_mask"))
        # A weight can round to 0 unmasked, but not in every head.
        hidden = (~(weights > 0)).all(dim=1, keepdim=True).expand_as(weights) & has_mask
        self._capture(self._caller(), torch.where(hidden, -torch.inf, 0.0), weights, -1)
        return F.multi_head_attention_forward(**arguments)

    def _fused(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        attn_mask: Tensor | None = None,
        dropout_p: float = 0.0,
        is_causal: bool = False,
        scale: float | None = None,
        enable_gqa: bool = False,
    ) -> Tensor:
        """The fused kernel never holds its weights, so they are worked out beside it."""
        self._note_dropout(dropout_p)
        keys = key.repeat_interleave(query.size(-3) // key.size(-3), dim=-3) if enable_gqa else key
        scores = query @ keys.transpose(-2, -1) * (query.size(-1) ** -0.5 if scale is None else scale)
        if is_causal:
            causal = look_ahead_mask(max(scores.shape[-2:]), scores.device)
            scores = scores.masked_fill(~causal[0, 0, : scores.size(-2), : scores.size(-1)], -torch.inf)
        if attn_mask is not None:
            scores = scores + (attn_mask.log() if attn_mask.dtype == torch.bool else attn_mask)
        self._capture(self._caller(), scores, attention_weights(scores, scores > -torch.inf, NO_PROBE), -1)
        return F.scaled_dot_product_attention(
            query, key, value, attn_mask, 0.0, is_causal, scale=scale, enable_gqa=enable_gqa
        )

    def _capture(self, name: str, scores: Tensor, weights: Tensor, axis: int) -> None:
        over_keys = axis % weights.ndim == weights.ndim - 1
        shape = (self._batch_size(weights), -1, *weights.shape[-2:])
        mask, weights = (scores > HIDDEN_SCORE).reshape(shape).cpu(), weights.reshape(shape).float().cpu()
        empty = ~mask.any(dim=-1, keepdim=True)
        found = {"axis": not over_keys, "broadcast": (mask != mask[:, :1]).any(), "empty_row": empty.any()}
        self.mistakes += [Mistake(kind, name, axis) for kind, is_so in found.items() if is_so]
        self.captured.append(Captured(name, weights.nan_to_num().masked_fill(empty, 0.0), mask))

    def _batch_size(self, weights: Tensor) -> int:
        """With three axes, the first may be the batch, the heads, or both folded together."""
        if weights.ndim == 2:
            return 1
        if weights.ndim == 3 and self.first_input is not None:
            tokens = self.first_input.shape[: -1 if self.first_input.is_floating_point() else None]
            for length in weights.shape[1:]:
                if length in tokens and len(weights) % (batch := tokens.numel() // length) == 0:
                    return batch
        return len(weights)

    def _note_dropout(self, rate: float) -> None:
        if rate:
            self.mistakes.append(Mistake("dropout", self._caller()))

    def _caller(self) -> str:
        """The innermost module on the call stack. Hooks would tell too, but would change the module."""
        frame = inspect.currentframe()
        while frame:
            owner = frame.f_locals.get("self")
            if id(owner) in self.names and not isinstance(owner, nn.Softmax | nn.Dropout):
                return self.names[id(owner)]
            frame = frame.f_back
        return next(iter(self.names.values()))


@contextmanager
def _borrowed(module: nn.Module) -> Iterator[None]:
    """In eval mode. Afterwards its modes, attributes and buffers are as before, and so is torch's rng."""
    attributes = [(vars(part), dict(vars(part)), dict(part._buffers)) for part in module.modules()]
    values = [(buffer, buffer.clone()) for buffer in module.buffers()]
    with torch.no_grad(), torch.random.fork_rng(devices=[]):
        try:
            module.eval()
            yield
        finally:
            for now, before, buffers in attributes:
                now.clear()
                now.update(before)
                now["_buffers"].update(buffers)
            for buffer, value in values:
                if not torch.equal(buffer, value):
                    buffer.copy_(value)


def capture(module: nn.Module, *inputs: Any, **options: Any) -> tuple[Any, list[Captured], list[Mistake]]:
    """Call the module once. -> its output, each attention in the order computed, and what looks wrong"""
    watcher = Watcher(
        module, next((each for each in (*inputs, *options.values()) if torch.is_tensor(each)), None)
    )
    if any(part.training and _dropout_rate(part) for part in module.modules()):
        watcher.mistakes.append(Mistake("training"))
    with _borrowed(module), watcher:
        output = module(*inputs, **options)
    return output, watcher.captured, list(dict.fromkeys(watcher.mistakes))


def _dropout_rate(module: nn.Module) -> float:
    rate = module.p if isinstance(module, nn.Dropout) else getattr(module, "dropout", 0.0)
    return rate if isinstance(rate, float) else 0.0
