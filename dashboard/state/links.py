"""A view as the fields of an address."""

from contextlib import suppress

from glassformer import InputError, Model
from glassformer.running.prompts import by_sentence, read_prompt
from glassformer.running.request import Request

from .view import NO_POSITIONS, Fields, View

LINK_VERSION = "1"
LONGEST_IN_URL = 3000  # characters; a server refuses much longer addresses


def as_link(view: View, opening: View) -> dict[str, str]:
    """The model, text and head always, since another server may open on others; the rest if changed."""
    usual = opening.fields
    changed = {name for name, value in view.fields.items() if value != usual[name]}
    always = {"model", "text", "layer", "head"} | ({"part"} if changed & NO_POSITIONS.keys() else set())
    always |= {"layer2", "head2"} if view.second.compare or view.second.kind2 else set()
    values = {name: str(value) for name, value in view.fields.items() if name in always | changed}
    return {name: value for name, value in values.items() if len(value) <= LONGEST_IN_URL} | {
        "v": LINK_VERSION
    }


def migrated(link: Fields, model: Model) -> Fields:
    """Before 0.3, up to 3 sentences of 40 tokens were one pass, which a link's positions count through.

    A link with positions now always names its `part`.
    """
    if "part" not in link and link.keys() & NO_POSITIONS.keys():
        with suppress(InputError):
            request = Request(link.get("text", ""))
            if 1 < len(by_sentence(model, request)) <= 3 and len(read_prompt(model, request).source) <= 41:
                return {"together": 1, **link}
    return link
