"""Each family is a builder that picks blocks from core/, and a table of where its weights are."""

from . import bert, gpt2, llama, marian, t5
from .family import Config, Family, Weights

FAMILIES: dict[str, Family] = {  # by the model_type in config.json
    "bert": bert.FAMILY,
    "gpt2": gpt2.FAMILY,
    "llama": llama.FAMILY,
    "qwen2": llama.QWEN2,
    "qwen3": llama.QWEN3,
    "t5": t5.FAMILY,
    "marian": marian.FAMILY,
}

__all__ = ["FAMILIES", "Config", "Family", "Weights"]
