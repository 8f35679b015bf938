"""The dotted names under which a probe sees the parts of a model."""

from typing import cast

from .attention import MultiHeadAttention
from .layers import Residual
from .transformer import Transformer

Head = tuple[str, int, int]  # the kind of attention, the layer, the head


def attention_name(kind: str, layer: int) -> str:
    """Where a probe finds the "encoder", "decoder" or "cross" attention of a layer."""
    return f"decoder.{layer}.cross" if kind == "cross" else f"{kind}.{layer}.self"


def residual_at(model: Transformer, name: str) -> Residual:
    """From a name such as "decoder.1.cross" or "encoder.0.feed_forward", to that sublayer and its norm."""
    stack, layer, part = name.replace("self", "attention").split(".")
    return cast(Residual, model.get_submodule(f"{stack}.layers.{layer}.{part}"))


def attention_at(model: Transformer, kind: str, layer: int) -> MultiHeadAttention:
    return cast(MultiHeadAttention, residual_at(model, attention_name(kind, layer)).sublayer)
