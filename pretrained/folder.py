"""A trained model on disk. docs/training.md describes the format. No file in it holds code."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError

from glassformer.core import Shape, Transformer, original_transformer
from glassformer.errors import InputError

from .tokenizers.bilingual import PAD, BilingualTokenizer
from .tokenizers.casing import Casing

FORMAT = 1
BUNDLED = Path(__file__).parent / "en-zh"
CONFIG, WEIGHTS, PIECES, LEXICON = "config.json", "model.safetensors", "tokenizer.model", "lexicon.json"


@dataclass(frozen=True)
class Trained:
    network: Transformer
    tokenizer: BilingualTokenizer
    shape: Shape
    # The (layer, head) of the cross-attention that was trained to follow word alignments, if any.
    alignment_head: tuple[int, int] | None = None
    # A few sentences in each language, for the dashboard to open on.
    examples: dict[str, list[str]] = field(default_factory=dict)
    # The encoder's (layer, head) that was trained to attend from a pronoun to its antecedent, if any.
    pronoun_head: tuple[int, int] | None = None


def find(name: str) -> Path:
    with suppress(OSError, RuntimeError):  # a name that no file system could hold, or an unknown ~user
        if name and (path := Path(name).expanduser()).is_dir():
            return path
    raise InputError(f"There is no model folder at {name}.", "no_folder", name=name)


def is_own(folder: Path) -> bool:
    """Whether `glassformer train` wrote it. Either sign will do, so that a damaged one is still known."""
    config = folder / CONFIG
    return (folder / LEXICON).exists() or (config.is_file() and b"glassformer_format" in _read(config))


def save(model: Trained, folder: Path) -> None:
    tokenizer = model.tokenizer
    lexicon = {"casing": list(tokenizer.casing.forms), "counts": tokenizer.counts}
    # Half precision halves the file. The model computes in full precision once loaded.
    weights = {name: weight.detach().half().cpu() for name, weight in model.network.named_parameters()}
    files = {
        WEIGHTS: safetensors.torch.save(weights),
        PIECES: tokenizer.proto,
        LEXICON: json.dumps(lexicon, ensure_ascii=False, separators=(",", ":")).encode(),
    }
    config = {
        "glassformer_format": FORMAT,
        "shape": asdict(model.shape),
        "alignment_head": model.alignment_head,
        "pronoun_head": model.pronoun_head,
        "examples": model.examples,
        "sha256": {name: hashlib.sha256(content).hexdigest() for name, content in files.items()},
    }
    files[CONFIG] = json.dumps(config, indent=2, ensure_ascii=False).encode() + b"\n"
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def load(folder: Path) -> Trained:
    try:
        config = json.loads(_read(folder / CONFIG))
        if config["glassformer_format"] > FORMAT:
            raise InputError(f"{folder} was saved by a newer Glassformer. Upgrade to open it.", "newer")
        return _build(config, {name: _read(folder / name, config) for name in (WEIGHTS, PIECES, LEXICON)})
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise damaged(folder / CONFIG) from error


def _read(path: Path, config: dict[str, Any] | None = None) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        message = f"Cannot read the model file {path}: {error.strerror}. Restore it, or get the model again."
        raise InputError(message, "missing_file", file=path.name) from error
    # A flipped bit in the weights would load without complaint, and draw wrong pictures.
    if config and hashlib.sha256(content).hexdigest() != config["sha256"][path.name]:
        raise damaged(path)
    return content


def damaged(path: Path) -> InputError:
    message = f"The model file {path} is damaged. Restore it, or get the model again."
    return InputError(message, "damaged_file", file=path.name)


def _build(config: dict[str, Any], files: dict[str, bytes]) -> Trained:
    shape = Shape(**config["shape"])
    network = original_transformer(shape, PAD)
    weights = safetensors.torch.load(files[WEIGHTS])
    parameters = dict(network.named_parameters())
    if {name: p.shape for name, p in parameters.items()} != {name: w.shape for name, w in weights.items()}:
        raise ValueError("the weights have another shape")
    with torch.no_grad():
        for name, parameter in parameters.items():
            parameter.copy_(weights[name])
    lexicon = json.loads(files[LEXICON])
    tokenizer = BilingualTokenizer(files[PIECES], Casing(lexicon["casing"]), lexicon["counts"])
    alignment_head, pronoun_head = (
        (head[0], head[1]) if head else None
        for head in (config["alignment_head"], config.get("pronoun_head"))
    )
    return Trained(network, tokenizer, shape, alignment_head, config["examples"], pronoun_head)
