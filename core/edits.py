"""Ready-made edits for a probe."""

from collections.abc import Collection

import torch
from torch import Tensor

from .probe import Edit


def attention_name(kind: str, layer: int) -> str:
    """Where a probe finds the "encoder", "decoder" or "cross" attention of a layer."""
    return f"decoder.{layer}.cross" if kind == "cross" else f"{kind}.{layer}.self"


def heads_off(heads: Collection[int]) -> Edit:
    """For a tensor named "heads": these heads still attend, but pass nothing on."""

    def edit(outputs: Tensor) -> Tensor:
        return outputs.index_fill(1, torch.tensor(list(heads)), 0.0)

    return edit
