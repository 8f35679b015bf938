"""From a checkpoint's tensors to a network's parameters. No file is ever run as code."""

import pickle
from pathlib import Path

import regex
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from glassformer.core import Transformer
from glassformer.errors import InputError

from ..families import Config, Family
from ..folder import damaged
from ..layout import laid_out
from .sources import Folder

INDEX = "model.safetensors.index.json"
WRAPPER = regex.compile(r"^(?:bert|transformer|model)\.")


def weight_files(source: Folder) -> list[Path]:
    path = source.need("model.safetensors", INDEX, "pytorch_model.bin")
    if path.name != INDEX:
        return [path]
    return [source.need(Path(shard).name) for shard in sorted(set(source.json(INDEX)["weight_map"].values()))]


def read_weights(paths: list[Path]) -> dict[str, Tensor]:
    weights: dict[str, Tensor] = {}
    for path in paths:
        try:
            # weights_only accepts tensors and plain containers, and refuses anything that would run code.
            stored = torch.load(path, "cpu", weights_only=True) if path.suffix == ".bin" else load_file(path)
            weights |= {WRAPPER.sub("", name): tensor.detach() for name, tensor in stored.items()}
        except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError, AttributeError) as error:
            raise damaged(path) from error
    return weights


def fill(network: Transformer, weights: dict[str, Tensor], family: Family, config: Config) -> None:
    """Give an empty network its parameters, by the family's table."""
    family.convert(weights, config)
    table = f"{family.names['table']}.weight"
    for copy in (
        "encoder.embed_tokens.weight",
        "decoder.embed_tokens.weight",
    ):  # a file may keep any one of them
        if copy in weights:
            weights.setdefault(table, weights[copy])
    if config["tie_word_embeddings"] and table in weights:
        weights.setdefault("lm_head.weight", weights[table])
    if network.output and "output.bias" in weights:
        network.output.bias = nn.Parameter(weights["output.bias"].float(), requires_grad=False)
    if not network.decoder and f"{family.names['output.table']}.weight" not in weights:
        network.output = None

    ready: dict[Tensor, Tensor] = {}  # so that tied weights stay one tensor
    for path, module in network.named_modules():
        for leaf, empty in (
            list(module.named_parameters(recurse=False)) if module is not network.output else ()
        ):
            layer = regex.search(r"(?<=layers\.)\d+", path)
            pattern = regex.sub(r"(?<=layers\.)\d+", "{}", path)
            name = f"{family.names[pattern].format(layer and layer[0])}.{leaf}"
            if name not in weights and leaf == "bias":  # many families have none
                setattr(module, leaf, None)
            elif name not in weights or weights[name].shape != empty.shape:
                message = f"The weights do not match config.json: {name} is missing, or has another shape."
                raise InputError(message, "mismatch", tensor=name)
            else:
                if (stored := weights[name]) not in ready:
                    ready[stored] = laid_out(stored, network, path)
                setattr(module, leaf, nn.Parameter(ready[stored], requires_grad=False))
