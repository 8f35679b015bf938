"""From a checkpoint's tensors to a network's parameters. No file is ever run as code."""

import pickle
from pathlib import Path

import regex
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from glassformer.core import Transformer
from glassformer.errors import InputError

from ..families.family import Config, Family, Weights
from ..layout import laid_out
from .sources import Folder

FILES = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)
OLD_FORMAT = pickle.dumps(torch.serialization.MAGIC_NUMBER, protocol=2)  # what such a file begins with
WRAPPER = regex.compile(r"^(?:bert|transformer|model)\.")


def weight_files(source: Folder) -> list[Path]:
    path = source.need(*FILES)
    if path.suffix != ".json":
        return [path]
    with source.reading(path.name):
        shards = {Path(shard).name for shard in source.json(path.name)["weight_map"].values()}
    return [source.need(shard) for shard in sorted(shards)]


def read_weights(source: Folder) -> Weights:
    weights: Weights = {}
    for path in weight_files(source):
        with source.reading(path.name):
            _refuse_old_format(path)
            # weights_only accepts tensors and plain containers, and refuses anything that would run code.
            stored = torch.load(path, "cpu", weights_only=True) if path.suffix == ".bin" else load_file(path)
            weights |= {WRAPPER.sub("", name): tensor.detach() for name, tensor in stored.items()}
    return weights


def _refuse_old_format(path: Path) -> None:
    """Torch opens a file from before its version 1.6 only by running the code in it."""
    with path.open("rb") as file:
        if file.read(len(OLD_FORMAT)) == OLD_FORMAT:
            message = (
                f"{path.name} is in a format that PyTorch no longer opens safely. Use a copy in safetensors."
            )
            raise InputError(message, "old_format", file=path.name)


def fill(network: Transformer, weights: Weights, family: Family, config: Config) -> None:
    """Give an empty network its parameters, by the family's table."""
    try:
        family.convert(weights, config)
    except KeyError as error:
        raise _mismatch(error.args[0]) from error
    output_layer = tuple(f"{theirs}." for ours, theirs in family.names.items() if ours.startswith("output."))
    if not network.decoder and not any(name.startswith(output_layer) for name in weights):
        network.output = None
    _restore_tied(weights, family, config)
    if network.output and "output.bias" in weights:
        network.output.bias = nn.Parameter(weights["output.bias"].float(), requires_grad=False)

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
                raise _mismatch(name)
            else:
                if (stored := weights[name]) not in ready:
                    ready[stored] = laid_out(stored, network, path)
                setattr(module, leaf, nn.Parameter(ready[stored], requires_grad=False))


def _restore_tied(weights: Weights, family: Family, config: Config) -> None:
    """Of weights that are one and the same, a file may keep any."""
    tied = [f"{family.names['table']}.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight"]
    if config["tie_word_embeddings"]:
        tied.append(f"{family.names['output.table']}.weight")
    if kept := [name for name in tied if name in weights]:
        for name in tied:
            weights.setdefault(name, weights[kept[0]])


def _mismatch(name: str) -> InputError:
    message = f"The weights do not match config.json: {name} is missing, or has another shape."
    return InputError(message, "mismatch", tensor=name)
