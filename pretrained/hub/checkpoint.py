"""Open a published checkpoint. All that can be checked from its config is checked before any long wait."""

from pathlib import Path
from typing import Any

import psutil
import torch
from torch.overrides import TorchFunctionMode

from glassformer.core import PairEmbedding, Transformer
from glassformer.errors import InputError

from ..families import FAMILIES
from ..families.family import Config, Family
from ..folder import damaged
from ..model import Pretrained
from .sources import CONFIG, Downloaded, Folder, Online, Progress
from .tokenizer_settings import SETTINGS, Settings
from .vocabularies import HubTokenizer, LibraryTokenizer, MarianTokenizer
from .weights import fill, read_weights

MAX_TOKENS = 512
HEADROOM = 1.5  # for the file while it is converted, and for a run's tensors


def open_named(name: str, download: bool, progress: Progress | None) -> Pretrained:
    """From the Hub's cache. What is missing or damaged there is downloaded, if that is allowed."""
    try:
        return open_checkpoint(Downloaded(name))
    except InputError as error:
        if not download or error.reason not in ("not_downloaded", "damaged_file"):
            raise
    source, fetched_again = Online(name, progress), set()
    while True:
        try:
            return open_checkpoint(source)
        except InputError as error:
            if error.reason != "damaged_file" or (file := str(error.details["file"])) in fetched_again:
                raise
        fetched_again.add(file)
        source.fetch(file, again=True)


def open_checkpoint(source: Folder) -> Pretrained:
    path = source.need(CONFIG)
    stated = source.json(CONFIG)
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

    # The small files come first, so that a refusal never follows a long download.
    tokenizer = _tokenizer(source, family, Config(config | source.json("generation_config.json")), network)
    if network.encoder and isinstance(network.encoder.embedding, PairEmbedding):
        network.encoder.embedding.separator = tokenizer.separator
    fill(network, read_weights(source), family, config)
    longest = config.get("max_position_embeddings") or config.get("n_positions") or MAX_TOKENS
    # A folder goes by its last part, since exports carry the name to other people.
    name = Path(source.name).resolve().name if type(source) is Folder else source.name
    return Pretrained(network, tokenizer, family.name, min(longest, MAX_TOKENS), name)


def _tokenizer(source: Folder, family: Family, config: Config, network: Transformer) -> HubTokenizer:
    with source.reading(SETTINGS if source.find(SETTINGS) else CONFIG):
        settings = Settings.read(source, config, family)
        kind = MarianTokenizer if settings["tokenizer_class"] == "MarianTokenizer" else LibraryTokenizer
        return kind(source, settings, config, network)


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
    size = sum(parameter.nbytes for parameter in network.parameters())
    if tied and network.output:
        size -= network.table.weight.nbytes
    needed, free = HEADROOM * size / 1e9, psutil.virtual_memory().available / 1e9
    if needed > free:
        message = f"{name} needs about {needed:.1f} GB of memory, and only {free:.1f} GB is free."
        raise InputError(message, "too_large", name=name, needed=needed, free=free)
