"""The public Python names."""

from pathlib import Path

from glassformer.core import Sampling
from glassformer.pretrained import folder
from glassformer.pretrained.run import Run
from glassformer.pretrained.translator import Translator

from .errors import InputError

__all__ = ["Run", "Sampling", "Translator", "load"]


def load(model: str | Path | None = None) -> Translator:
    """The bundled translator, or the one in a folder that `glassformer train` wrote."""
    if model is None:
        return Translator(folder.load(folder.BUNDLED))
    path = Path(model).expanduser()
    if not path.is_dir():
        raise InputError(f"There is no model folder at {path}.", "no_folder")
    return Translator(folder.load(path))
