"""The public Python names."""

from pathlib import Path

from glassformer.core import Sampling
from glassformer.pretrained import Run, Translator, folder, load_findings

__all__ = ["Run", "Sampling", "Translator", "load"]


def load(model: str | Path | None = None) -> Translator:
    """The bundled translator, or the one in a folder that `glassformer train` wrote."""
    path = folder.find(model)
    return Translator(folder.load(path), load_findings(path))
