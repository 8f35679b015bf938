"""Type a sentence and watch a real Transformer translate it.

>>> model = glassformer.load()
>>> model.run("Hello world").attention("cross")  # [layers, heads, queries, keys]
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import InputError

if TYPE_CHECKING:
    from .core import Sampling, Switches
    from .model import Model, load
    from .pictures.exports import export, figure
    from .pictures.notebook import show, watch
    from .running.run import Run

__all__ = ["InputError", "Model", "Run", "Sampling", "Switches", "export", "figure", "load", "show", "watch"]
_HOMES = {
    "Model": "model",
    "Run": "running.run",
    "Sampling": "core",
    "Switches": "core",
    "export": "pictures.exports",
    "figure": "pictures.exports",
    "load": "model",
    "show": "pictures.notebook",
    "watch": "pictures.notebook",
}

# A wheel has core/, pretrained/ and dashboard/ inside this package. A clone has them beside it.
if not Path(__file__).with_name("core").is_dir():
    __path__.append(str(Path(__file__).parent.parent))


def __getattr__(name: str) -> Any:
    """Import torch on first use, so that `glassformer --help` answers at once."""
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
