"""Each stop of the tour is a view of one of the pages, on the bundled translator."""

from functools import cache
from typing import Any, NamedTuple

from glassformer.core import best_head
from glassformer.pictures.badges import clearest_head, usual_head
from glassformer.pretrained import BUNDLED_NAME
from glassformer.running.request import Request

from .models import loaded
from .view import Fields, View

CAT, KITTEN = "The cat sat on the mat.", "小猫掉进水里，它很害怕。"
BOOK = "I read an interesting book in the library yesterday."


class Stop(NamedTuple):
    name: str
    picture: str  # a page's, or one of the tour's own
    view: dict[str, Any]
    asks: bool = False  # for a prediction, before it shows anything


STOPS = [
    Stop("rnn", "attention", {"text": BOOK, "kind": "encoder"}),
    Stop("tokens", "inside", {"text": BOOK, "kind": "encoder", "block": "tokens"}),
    Stop("positions", "sum", {"text": "The dog bit the man.", "kind": "encoder"}, asks=True),
    Stop("self_attention", "inside", {"text": CAT, "kind": "encoder"}),
    Stop("pronoun", "pronoun", {"text": KITTEN, "kind": "encoder"}, asks=True),
    Stop("scaling", "what_if", {"text": CAT, "kind": "encoder", "without": "scaling"}, asks=True),
    Stop("heads", "attention", {"text": CAT, "kind": "encoder"}),
    Stop("residual", "inside", {"text": CAT, "kind": "encoder", "block": "last_residual"}, asks=True),
    Stop("masks", "masks", {"text": "I like cats.", "kind": "decoder", "mask": "combined"}),
    Stop("cross", "attention", {"text": BOOK}),
    Stop("decoding", "decoding", {"text": "Hello world"}),
    Stop("families", "families", {"text": CAT}),
    Stop("cost", "cost", {"text": BOOK}, asks=True),
]


def is_asking(view: View) -> bool:
    return view.page == "tour" and STOPS[view.place.stop].asks and not view.place.reveal


@cache
def view_at(index: int) -> Fields:
    """Every field but the visitor's personal ones. The heads are chosen by measurement."""
    bundled, stop = loaded(BUNDLED_NAME), STOPS[index]
    view = bundled.opening_view("en").changed(page="tour", stop=index, **stop.view)
    if view.selection.kind == "encoder":
        run = bundled.run(Request(view.input.text))
        layer, head = clearest_head(run, "encoder")
        if stop.name == "pronoun":
            layer, head = usual_head(run, "encoder")
        elif stop.name in ("rnn", "scaling"):  # a soft head has many links to show, and room to sharpen
            layer, head = best_head(-run.attention("encoder").amax(dim=-1).mean(dim=-1))
        view = view.changed(layer=layer, head=head)
    return view.shared
