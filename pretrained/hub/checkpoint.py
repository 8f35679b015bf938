"""Open a published checkpoint. All that can be checked from its config is checked before any long wait."""

from pathlib import Path
from typing import Any

import psutil
import torch
from torch.overrides import TorchFunctionMode

from glassformer.core import PairEmbedding, Transformer
from glassformer.errors import InputError

from ..families import FAMILIES, Config, Family
from ..folder import damaged
from ..model import Model
from .sources import Folder
from .vocabularies import JsonTokenizer, MarianTokenizer
from .weights import fill, read_weights, weight_files

MAX_TOKENS = 512
HEADROOM = 1.5  # for the file while it is converted, and for a run's tensors


def open_checkpoint(source: Folder) -> Model:
    path = source.need("config.json")
    stated = source.json("config.json")
    found = str(stated.get("model_type"))
    family = FAMILIES.get(found)
    if family is None:
        known = ", ".join(FAMILIES)
        message = f"{source.name} is of the family {found}. Glassformer opens: {known}."
        raise InputError(message, "family", found=found, known=known)
    config = Config({"tie_word_embeddings": True, **family.defaults, **stated})
    config.require(quantization_config=None, auto_map=None, pruned_heads={}, add_cross_attention=False)
    network = _empty_network(family, config, path)
    _check_memory(source.name, network, config["tie_word_embeddings"])

    # The small files come first: once the weights are on disk, all else is too.
    settings = config | source.json("generation_config.json")
    try:
        tokenizer = (MarianTokenizer if family.name == "Marian" else JsonTokenizer)(source, settings)
    except (InputError, AttributeError):  # the second is a fault of ours, not of the file
        raise
    except Exception as error:  # the tokenizers library raises nothing narrower
        raise damaged(Path(source.name, "tokenizer")) from error
    if network.encoder and isinstance(network.encoder.embedding, PairEmbedding):
        network.encoder.embedding.separator = tokenizer.token("[SEP]") or -1
    paths = weight_files(source)
    try:
        fill(network, read_weights(paths), family, config)
    except KeyError as error:
        raise damaged(paths[0]) from error
    longest = config.get("max_position_embeddings") or config.get("n_positions") or MAX_TOKENS
    # A folder goes by its last part, since exports carry the name to other people.
    name = Path(source.name).resolve().name if type(source) is Folder else source.name
    return Model(network, tokenizer, family.name, min(longest, MAX_TOKENS), name=name)


class _NoInitialisation(TorchFunctionMode):
    """Random starting values would only be replaced, and drawing them on the meta device is slow."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if getattr(func, "__module__", "") != "torch.nn.init":
            return func(*args, **kwargs or {})
        return None


def _empty_network(family: Family, config: Config, path: Path) -> Transformer:
    """Its parameters have shapes, and take no memory."""
    try:
        with torch.device("meta"), _NoInitialisation():
            return family.build(config)
    except KeyError as error:
        raise InputError(f"{path} does not state {error}.", "unstated", option=error.args[0]) from error
    except (TypeError, ZeroDivisionError, RuntimeError, AttributeError) as error:
        raise damaged(path) from error


def _check_memory(name: str, network: Transformer, tied: bool) -> None:
    size = sum(parameter.nbytes for parameter in network.parameters()) - tied * network.table.weight.nbytes
    needed, free = HEADROOM * size / 1e9, psutil.virtual_memory().available / 1e9
    if needed > free:
        message = f"{name} needs about {needed:.1f} GB of memory, and only {free:.1f} GB is free."
        raise InputError(message, "too_large", name=name, needed=needed, free=free)
