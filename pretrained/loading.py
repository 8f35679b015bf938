"""From a name to a model: the bundled translator, a folder, or a model on the Hub."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

import regex

from glassformer.errors import InputError

from . import folder
from .head_roles import load_findings
from .layout import laid_out
from .model import Pretrained
from .tokenizers.bilingual import MAX_TOKENS

BUNDLED_NAME = "en-zh"
HUB_NAME = regex.compile(r"(?!.*(?:--|\.\.))(?:\w[\w.-]{0,94}/)?\w(?:[\w.-]{0,94}\w)?(?<!\.git)", regex.ASCII)
# Only the top folder of the main branch is ever opened, so an address of any other does not match.
MODEL_PAGE = regex.compile(
    r"(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/(?P<name>\w[\w.-]*(?:/\w[\w.-]*)?)"
    r"(?:/tree/main|/(?:blob|resolve)/main/[\w.-]+)?/?(?:[?#].*)?"
)


def open_model(
    model: str | PathLike[str] | None, download: bool, progress: Callable[[str, int, int], object] | None
) -> Pretrained:
    """Only a Hub model that is not on disk yet needs the network."""
    name = model_name(model) if isinstance(model, str) else str(model)
    if model is None or (name == BUNDLED_NAME and isinstance(model, str)):
        return _own(folder.BUNDLED)
    if name.startswith(("http://", "https://")):
        message = f"{name} is not the main page of a model on huggingface.co. Give its name, or a folder."
        raise InputError(message, "address", name=name)
    is_named = isinstance(model, str) and HUB_NAME.fullmatch(name) and not Path(name).is_dir()
    path = None if is_named else folder.find(name)
    if path and folder.is_own(path):
        return _own(path)

    # These imports take a moment, which our own translators need not wait for.
    from .hub.checkpoint import open_checkpoint, open_named
    from .hub.sources import Folder

    return open_checkpoint(Folder(str(path))) if path else open_named(name, download, progress)


def model_name(typed: str) -> str:
    """A pasted address of a model's page stands for that model."""
    name = typed.strip()
    page = MODEL_PAGE.fullmatch(name)
    return page["name"] if page else name


def is_on_disk(name: str) -> bool:
    """Whether the Hub's cache has this model's weights. The network is not asked."""
    from .hub.sources import Downloaded
    from .hub.weights import weight_files

    try:
        return bool(weight_files(Downloaded(name)))
    except InputError:
        return False


def _own(path: Path) -> Pretrained:
    trained = folder.load(path)
    for name, weight in trained.network.named_parameters():
        weight.data = laid_out(weight.data, trained.network, name)
    trained.network.requires_grad_(False)
    heads = trained.alignment_head, trained.pronoun_head
    about = "Glassformer", MAX_TOKENS, path.resolve().name, *heads, trained.examples, load_findings(path)
    return Pretrained(trained.network, trained.tokenizer, *about)
