"""Type a sentence and watch a real Transformer translate it.

>>> model = glassformer.load()
>>> model.run("Hello world").attention("cross")  # [layers, heads, queries, keys]
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import InputError

if TYPE_CHECKING:
    from dashboard.exports import export  # noqa: TID251
    from dashboard.notebook import show, watch  # noqa: TID251

    from .core import Sampling, Switches
    from .pretrained import Model, Run, load

__all__ = ["InputError", "Model", "Run", "Sampling", "Switches", "export", "load", "show", "watch"]
_HOMES = {
    "Sampling": "core",
    "Switches": "core",
    "export": "dashboard.exports",
    "show": "dashboard.notebook",
    "watch": "dashboard.notebook",
}

# A wheel has core/, pretrained/ and dashboard/ inside this package. A clone has them beside it.
if not Path(__file__).with_name("core").is_dir():
    __path__.append(str(Path(__file__).parent.parent))


def __getattr__(name: str) -> Any:
    """Import torch on first use, so that `glassformer --help` answers at once."""
    if name in __all__:
        return getattr(import_module(f".{_HOMES.get(name, 'pretrained')}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
