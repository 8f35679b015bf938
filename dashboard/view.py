"""The view: everything a visitor has chosen. A URL holds it whole; docs/guide.md lists the fields."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from glassformer import Sampling, Translator

LINK_VERSION = "1"
LONGEST_IN_URL = 3000  # characters; a server refuses much longer addresses, and the model such texts


def one_of(*options: str) -> Any:
    return field(default=options[0], metadata={"options": options})


def between(least: float, default: float, most: float) -> Any:
    return field(default=default, metadata={"range": (least, most)})


@dataclass(frozen=True)
class View:
    text: str = ""
    target: str = ""
    to: str = "auto"
    page: str = one_of("attention", "masks", "positions", "decoding")
    lang: str = one_of("en", "zh")
    kind: str = one_of("cross", "encoder", "decoder")
    unit: str = one_of("tokens", "words")
    layer: int = between(0, 0, 999)
    head: int = between(0, 0, 999)
    mean: int = between(0, 0, 1)
    mask: str = one_of("padding", "look_ahead", "combined", "cross")
    beside: str = ""
    picture: str = one_of("waves", "table", "similarity", "sum")
    dims: str = "0 1 32 33 64 65"
    width: int = between(2, 256, 1024)
    length: int = between(2, 64, 512)
    base: int = between(2, 10_000, 1_000_000)
    rule: str = one_of("greedy", "sample", "beam")
    temperature: float = between(0.1, 1.0, 3.0)
    top_k: int = between(0, 0, 50)
    top_p: float = between(0.05, 1.0, 1.0)
    seed: int = between(0, 0, 1_000_000)
    beam: int = between(2, 4, 8)
    force: str = ""  # pieces, not ids, so that a link outlives a change of tokenizer
    step: int = between(0, 0, 255)

    @property
    def dimensions(self) -> list[int]:
        numbers = [int(word) for word in self.dims.split() if word.isdecimal() and len(word) < 5]
        return [number for number in dict.fromkeys(numbers) if number < self.width][:8]

    @property
    def sampling(self) -> Sampling | None:
        return (
            Sampling(self.temperature, self.top_k, self.top_p, self.seed) if self.rule == "sample" else None
        )

    @property
    def attention_kind(self) -> str:
        """The attention on show."""
        if self.page == "masks":
            return {"padding": "encoder", "cross": "cross"}.get(self.mask, "decoder")
        return self.kind if self.page == "attention" else "cross"

    def run_options(self, model: Translator) -> dict[str, Any]:
        options = {"to": None if self.to == "auto" else self.to}
        if self.target.strip():
            return options | {"target": self.target}
        prefix = tuple(model.tokenizer.pieces.piece_to_id(piece) for piece in self.force.split())
        return options | {
            "prefix": prefix,
            "sampling": self.sampling,
            "beam": self.beam if self.rule == "beam" else 1,
        }


FIELDS = {option.name: option for option in fields(View)}


def opening_view(model: Translator, text: str, lang: str) -> View:
    layer, head = model.alignment_head or (model.layers("cross") - 1, 0)
    return View(text=text, lang=lang, layer=layer, head=head, width=model.shape.width)


def updated(view: View, changes: Mapping[str, object], model: Translator) -> tuple[View, list[str]]:
    """The nearest valid view, and the names of the changes that could not be taken as they were."""
    wanted = {name: _parsed(name, str(value)) for name, value in changes.items() if name in FIELDS}
    view = replace(
        view, **{name: _nearest(name, value) for name, value in wanted.items() if value is not None}
    )
    pieces = model.tokenizer.pieces
    forced = view.force.split()
    view = replace(
        view,
        to=view.to if view.to in model.languages else "auto",
        layer=min(view.layer, model.layers(view.attention_kind) - 1),
        head=min(view.head, model.shape.heads - 1),
        width=view.width - view.width % 2,
        force=view.force if all(pieces.id_to_piece(pieces.piece_to_id(p)) == p for p in forced) else "",
    )
    view = replace(view, dims=" ".join(map(str, view.dimensions)))
    return view, [name for name, value in wanted.items() if getattr(view, name) != value]


def _parsed(name: str, text: str) -> Any:
    if "range" in FIELDS[name].metadata:
        try:
            number = float(text)
        except ValueError:
            return None
        return number if math.isfinite(number) else None
    return text if text in FIELDS[name].metadata.get("options", [text]) else None


def _nearest(name: str, value: Any) -> Any:
    if "range" not in FIELDS[name].metadata:
        return value
    least, most = FIELDS[name].metadata["range"]
    return type(least)(min(max(value, least), most))


def as_link(view: View, opening: View) -> dict[str, str]:
    """The text and the head always, since a later release may open on others; the rest if changed."""
    if view == opening:
        return {}
    names = [n for n in FIELDS if n in ("text", "layer", "head") or getattr(view, n) != getattr(opening, n)]
    values = {name: str(getattr(view, name)) for name in names}
    return {name: value for name, value in values.items() if len(value) <= LONGEST_IN_URL} | {
        "v": LINK_VERSION
    }
