"""What the builders share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from torch import Tensor, nn

from glassformer.core import Transformer
from glassformer.errors import InputError

Weights = dict[str, Tensor]

ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "relu": nn.ReLU,
    "gelu": nn.GELU,
    "gelu_new": partial(nn.GELU, approximate="tanh"),
    "gelu_pytorch_tanh": partial(nn.GELU, approximate="tanh"),
    "silu": nn.SiLU,
    "swish": nn.SiLU,
}


class Config(dict[str, Any]):
    """A config.json. An option that would change the arithmetic is built, or refused; never ignored."""

    def unsupported(self, option: str) -> InputError:
        value = str(self[option])[:80]
        message = f"This model sets {option} to {value}, which Glassformer does not implement."
        return InputError(message, "unsupported", option=option, value=value)

    def require(self, **usual: object) -> None:
        for option, value in usual.items():
            if self.get(option) is not None and self[option] != value:
                raise self.unsupported(option)

    def activation(self, option: str) -> nn.Module:
        if self[option] not in ACTIVATIONS:
            raise self.unsupported(option)
        return ACTIVATIONS[self[option]]()


@dataclass(frozen=True)
class Family:
    name: str
    defaults: Mapping[str, Any]  # for the options that a config.json may leave out
    build: Callable[[Config], Transformer]
    # Our module -> the checkpoint's, with {} for the layer's number.
    names: Mapping[str, str]
    tokenizer: str  # its class in `transformers`, where a checkpoint names none
    follows_tokenizer_class: bool = True  # if it names one
    # Folds the checkpoint's quirks into its weights, in place.
    convert: Callable[[Weights, Config], None] = lambda weights, config: None


def layer_names(ours: str, theirs: str, names: Mapping[str, str]) -> dict[str, str]:
    return {f"{ours}.layers.{{}}.{part}": f"{theirs}.{{}}.{name}" for part, name in names.items()}


def attention_names(ours: str, theirs: str, parts: str) -> dict[str, str]:
    """`parts` names the query, key, value and output projections, in that order."""
    projections = zip(("query", "key", "value", "output"), parts.split(), strict=True)
    return {f"{ours}.sublayer.{projection}": f"{theirs}.{name}" for projection, name in projections}
