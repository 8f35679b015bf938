"""From a name to a model: the bundled translator, a folder, or a model on the Hub."""

from collections.abc import Callable
from pathlib import Path

import regex

from glassformer.errors import InputError

from . import folder
from .bilingual import MAX_TOKENS
from .findings import load_findings
from .layout import laid_out
from .model import Model

BUNDLED_NAME = "en-zh"
HUB_NAME = regex.compile(r"(?!.*(?:--|\.\.))(?:\w[\w.-]{0,94}/)?\w(?:[\w.-]{0,94}\w)?(?<!\.git)", regex.ASCII)


def load(
    model: str | Path | None = None,
    *,
    download: bool = True,
    progress: Callable[[str, int, int], object] | None = None,
) -> Model:
    """Only a Hub model that is not on disk yet needs the network. See docs/models.md."""
    name = BUNDLED_NAME if model is None else str(model).strip()
    if name == BUNDLED_NAME and not isinstance(model, Path):
        return _own(folder.BUNDLED)
    is_named = isinstance(model, str) and HUB_NAME.fullmatch(name) and not Path(name).is_dir()
    path = None if is_named else folder.find(name)
    if path and folder.is_own(path):
        return _own(path)

    # These imports take a moment, which our own translators need not wait for.
    from .hub.checkpoint import open_checkpoint
    from .hub.sources import Downloaded, Folder, Online

    if path:
        return open_checkpoint(Folder(str(path)))
    try:
        return open_checkpoint(Downloaded(name))
    except InputError as error:
        if not download or error.reason != "not_downloaded":
            raise
    return open_checkpoint(Online(name, progress))


def _own(path: Path) -> Model:
    trained = folder.load(path)
    for name, weight in trained.network.named_parameters():
        weight.data = laid_out(weight.data, trained.network, name)
    about = trained.alignment_head, trained.examples, load_findings(path)
    return Model(
        trained.network, trained.tokenizer, "Glassformer", MAX_TOKENS, *about, name=path.resolve().name
    )
