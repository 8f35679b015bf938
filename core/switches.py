"""Break a model on purpose, to see what each part is for. The model itself is never changed."""

import copy
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import torch
from torch import nn

from .attention import MultiHeadAttention
from .edits import cut_link, in_blocks, row_by_row, sliding_window, zero_heads
from .layers import Residual
from .names import Head, attention_name
from .positions import RelativePositionBias, Rotary
from .probe import Edit
from .transformer import Transformer

PARTS = (
    "positions",
    "order",
    "scaling",
    "look_ahead",
    "padding_mask",
    "residuals",
    "norm",
    "feed_forward",
    "training",
)
# Each of these has a row for every query, even while decoding computes only the newest.
MASKS = {"encoder": "encoder.*.mask", "decoder": "decoder.look_ahead_mask", "cross": "decoder.cross_mask"}
NORMS = (nn.LayerNorm, nn.RMSNorm)


@dataclass(frozen=True)
class Switches:
    without: Collection[str] = ()  # of PARTS
    off: Sequence[Head] = ()
    uniform: Sequence[Head] = ()
    cut: Sequence[tuple[str, int, int]] = ()  # the kind of attention, a query, a key: in every head
    window: int = 0  # how far self-attention reaches; 0 is no limit
    blocks: int = 0  # the size of the blocks that self-attention stays within; 0 is one block

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def edits(self, model: Transformer) -> Iterator[tuple[str, Edit]]:
        """All but "order", "norm" and "training", which change the input or the network."""
        if "positions" in self.without:
            schemes = {type(module) for module in model.modules()}
            name = (
                "angles"
                if Rotary in schemes
                else "position_bias"
                if RelativePositionBias in schemes
                else "positions"
            )
            yield f"*.{name}", torch.zeros_like
        if "scaling" in self.without:
            for kind in ("encoder", "decoder"):
                yield from _unscaled(model, kind)
        for part, name, edit in (
            ("look_ahead", "decoder.look_ahead_mask", torch.ones_like),
            ("padding_mask", "encoder.padding_mask", torch.ones_like),
            ("residuals", "*.passed", torch.zeros_like),
            ("feed_forward", "*.feed_forward.output", torch.zeros_like),
        ):
            if part in self.without:
                yield name, edit

        for heads, name in ((self.off, "heads"), (self.uniform, "scores")):
            for (kind, layer), group in groupby(sorted(heads), key=lambda head: head[:2]):
                yield f"{attention_name(kind, layer)}.{name}", zero_heads([head for *_, head in group])
        for kind, query, key in self.cut:
            if kind == "encoder":
                yield MASKS[kind], row_by_row
            yield MASKS[kind], cut_link(query, key)
        for kind in ("encoder", "decoder"):
            for size, pattern in ((self.window, sliding_window), (self.blocks, in_blocks)):
                if size and getattr(model, kind):
                    yield MASKS[kind], pattern(size)


def _unscaled(model: Transformer, kind: str) -> Iterator[tuple[str, Edit]]:
    if stack := getattr(model, kind):
        scale = next(part for part in stack.modules() if isinstance(part, MultiHeadAttention)).heads.scale
        yield f"{kind}.*.scores", lambda scores: scores / scale


def without_norms(model: Transformer) -> Transformer:
    """A copy whose layers have no norms. It shares the weights, so it takes no memory."""
    model = copy.deepcopy(model, {id(weight): weight for weight in model.parameters()})
    for module in list(model.modules()):
        if isinstance(module, Residual):
            module.norm = nn.Identity()
    return model


def untrained(model: Transformer, seed: int = 0) -> Transformer:
    """A copy as it might be before training: small random matrices, no biases, and norms that scale by 1."""
    rng = torch.Generator().manual_seed(seed)
    # Every matrix is a view of one strip of random numbers, so that a large model costs little.
    strip = torch.empty(
        2 * max(weight.numel() for weight in model.parameters()), dtype=model.table.weight.dtype
    )
    strip.normal_(std=0.02, generator=rng)
    fresh: dict[int, nn.Parameter] = {}
    for module in model.modules():
        for name, weight in module.named_parameters(recurse=False):
            if weight.ndim == 1:
                values = torch.full_like(weight, isinstance(module, NORMS) and name == "weight")
            else:
                start = int(torch.randint(len(strip) - weight.numel(), (), generator=rng))
                values = strip[start : start + weight.numel()].view(weight.shape)
            fresh[id(weight)] = nn.Parameter(values, requires_grad=False)
    return copy.deepcopy(model, fresh)
