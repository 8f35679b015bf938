"""What a training run can be told. The command line makes an option of each field, without torch."""

from dataclasses import dataclass, field, fields
from typing import Any

from glassformer.errors import InputError


def _option(default: float, help: str, least: float, most: float) -> Any:
    return field(default=default, metadata={"help": help, "range": (least, most)})


@dataclass(frozen=True)
class Settings:
    steps: int = _option(3000, "optimiser steps", 1, 10_000_000)
    batch_tokens: int = _option(5000, "tokens a side in one step", 16, 1_000_000)
    learning_rate: float = _option(0.003, "the peak; it then falls in a line to 0", 1e-7, 1)
    warm_up: int = _option(150, "steps over which the learning rate rises", 0, 10_000_000)
    dropout: float = _option(0.1, "share of each sublayer's output that is zeroed", 0, 0.9)
    label_smoothing: float = _option(0.1, "probability spread over the wrong tokens", 0, 0.9)
    weight_decay: float = _option(0.1, "pull of the matrices towards 0", 0, 10)
    clip: float = _option(1.0, "the largest gradient norm", 1e-3, float("inf"))
    align: float = _option(0.0, "weight of the loss that teaches one head word alignment; try 0.3", 0, 10)
    seed: int = _option(0, "for the first weights and the order of the data", 0, 2**31)

    def __post_init__(self) -> None:
        for option in fields(self):
            least, most = option.metadata["range"]
            if not least <= getattr(self, option.name) <= most:
                raise InputError(f"--{option.name.replace('_', '-')} must be from {least} to {most}.")
