"""A trained model on disk. docs/training.md describes the format. No file in it holds code."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError

from glassformer.core import EncoderDecoder, Shape, original_transformer
from glassformer.errors import InputError

from .text import Casing
from .tokenizer import PAD, Tokenizer

FORMAT = 1
BUNDLED = Path(__file__).parent / "en-zh"
CONFIG, WEIGHTS, PIECES, LEXICON = "config.json", "model.safetensors", "tokenizer.model", "lexicon.json"


@dataclass(frozen=True)
class Trained:
    network: EncoderDecoder
    tokenizer: Tokenizer
    shape: Shape
    # The (layer, head) of the cross-attention that was trained to follow word alignments, if any.
    alignment_head: tuple[int, int] | None = None
    # A few sentences in each language, for the dashboard to open on.
    examples: dict[str, list[str]] = field(default_factory=dict)


def find(model: str | Path | None) -> Path:
    if model is None:
        return BUNDLED
    path = Path(model).expanduser()
    if not path.is_dir():
        raise InputError(f"There is no model folder at {path}.", "no_folder")
    return path


def save(model: Trained, folder: Path) -> None:
    tokenizer = model.tokenizer
    lexicon = {"casing": sorted(tokenizer.casing.forms.values()), "counts": tokenizer.counts}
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
        message = f"Cannot read the model file {path}: {error.strerror}. Restore it, or install again."
        raise InputError(message, "missing_file", file=path.name) from error
    # A flipped bit in the weights would load without complaint, and draw wrong pictures.
    if config and hashlib.sha256(content).hexdigest() != config["sha256"][path.name]:
        raise damaged(path)
    return content


def damaged(path: Path) -> InputError:
    message = f"The model file {path} is damaged, or not Glassformer's. Restore it, or install again."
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
    tokenizer = Tokenizer(files[PIECES], Casing(lexicon["casing"]), lexicon["counts"])
    head = config["alignment_head"]
    return Trained(
        network, tokenizer, shape, (head[0], head[1]) if head else None, config.get("examples", {})
    )
