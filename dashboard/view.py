"""The view: everything a visitor has chosen. A URL holds it whole; docs/guide.md lists the fields."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any

from glassformer import InputError, Model, Sampling, Switches
from glassformer.core import attention_name

LINK_VERSION = "1"
LONGEST_IN_URL = 3000  # characters; a server refuses much longer addresses
KIND_OF_MASK = {"padding": "encoder", "look_ahead": "decoder", "combined": "decoder", "cross": "cross"}
NO_SWITCHES: dict[str, Any] = {"without": "", "off": "", "uniform": "", "cut": "", "window": 0, "blocks": 0}
PERSONAL = ("lang", "present", "follow")  # neither the tour nor a lecturer sets these
POSITIONAL = ("force", "cut", "row", "key", "step")  # these count through one pass
TRIPLE = re.compile(r"(encoder|decoder|cross)\.([0-9]{1,3})\.([0-9]{1,3})")


def one_of(*options: str) -> Any:
    return field(default=options[0], metadata={"options": options})


def between(least: float, default: float, most: float) -> Any:
    return field(default=default, metadata={"range": (least, most)})


@dataclass(frozen=True)
class View:
    model: str = ""
    text: str = ""
    target: str = ""
    part: int = between(0, 0, 255)  # the sentence on show, of a paragraph
    together: int = between(0, 0, 1)  # 1 reads a paragraph in one pass
    pair: str = ""
    chat: int = between(0, 0, 1)
    to: str = "auto"
    page: str = one_of("attention", "inside", "masks", "positions", "decoding", "what_if", "train", "tour")
    lang: str = one_of("en", "zh")
    kind: str = one_of("cross", "encoder", "decoder")
    unit: str = one_of("tokens", "words")
    layer: int = between(0, 0, 999)
    head: int = between(0, 0, 999)
    mean: int = between(0, 0, 1)
    compare: int = between(0, 0, 1)
    model2: str = ""  # the other side of a comparison; empty is the same as the first side
    text2: str = ""
    layer2: int = between(0, 0, 999)
    head2: int = between(0, 0, 999)
    mean2: int = between(0, 0, 1)
    mask: str = one_of(*KIND_OF_MASK)
    beside: str = ""
    picture: str = one_of("own", "waves", "table", "similarity", "sum")
    dims: str = "0 1 32 33 64 65"
    width: int = between(2, 256, 1024)
    length: int = between(2, 64, 512)
    base: int = between(2, 10_000, 1_000_000)
    rule: str = one_of("greedy", "sample", "beam")
    new: int = between(0, 10, 200)
    temperature: float = between(0.1, 1.0, 3.0)
    top_k: int = between(0, 0, 50)
    top_p: float = between(0.05, 1.0, 1.0)
    seed: int = between(0, 0, 1_000_000)
    beam: int = between(2, 4, 8)
    force: str = ""  # pieces, not ids, so that a link outlives a change of tokenizer
    step: int = between(0, 0, 511)
    measure: str = one_of("weights", "norms", "rollout")
    sinks: int = between(0, 0, 1)  # 1 hides them
    block: str = one_of(
        "attention", "tokens", "embedding", "residual", "feed_forward", "last_residual", "output"
    )
    row: int = between(-1, -1, 511)  # with `key`, the cell that is worked out; -1 leaves it to the page
    key: int = between(-1, -1, 511)
    lab: str = one_of("parts", "heads", "sparse", "ranking")
    click: str = one_of("off", "uniform", "look")
    without: str = ""
    off: str = ""  # such as "cross.1.2 encoder.0.3"
    uniform: str = ""
    cut: str = ""  # the kind, the query, the key
    window: int = between(0, 0, 16)
    blocks: int = between(0, 0, 16)
    experiment: str = one_of("learn", "race")
    task: str = one_of("reverse", "copy", "sort")
    lacking: str = one_of("nothing", "warm_up", "label_smoothing", "clipping", "residuals", "positions")
    stop: int = between(0, 0, 12)
    reveal: int = between(0, 0, 1)
    present: int = between(0, 0, 1)
    follow: int = between(0, 0, 1)

    @property
    def switches(self) -> Switches:
        off, uniform, cut = map(_triples, (self.off, self.uniform, self.cut))
        return Switches(tuple(self.without.split()), off, uniform, cut, self.window, self.blocks)

    @property
    def stack(self) -> str:
        return "encoder" if self.kind == "encoder" else "decoder"

    @property
    def block_name(self) -> str:
        """What the names of the chosen block's tensors begin with."""
        if self.block in ("tokens", "embedding"):
            return f"{self.stack}.embedding"
        if self.block in ("attention", "residual"):
            return attention_name(self.kind, self.layer)
        return f"{self.stack}.{self.layer}.feed_forward"

    @property
    def raw(self) -> "View":
        return replace(self, measure="weights", sinks=0, unit="tokens")

    @property
    def dimensions(self) -> list[int]:
        numbers = [int(word) for word in self.dims.split() if word.isdecimal() and len(word) < 5]
        return [number for number in dict.fromkeys(numbers) if number < self.width][:8]

    @property
    def sampling(self) -> Sampling | None:
        return (
            Sampling(self.temperature, self.top_k, self.top_p, self.seed) if self.rule == "sample" else None
        )

    def attention_kind(self, model: Model) -> str:
        """The attention on show."""
        kinds = {"decoding": model.kinds[-1], "masks": KIND_OF_MASK[self.mask]}
        return kinds.get(self.page, self.kind)

    def run_options(self, model: Model) -> dict[str, Any]:
        pair = self.pair if self.pair.strip() else None
        options: dict[str, Any] = {
            "to": None if self.to == "auto" else self.to,
            "pair": pair,
            "chat": bool(self.chat),
            "switches": self.switches,
        }
        if "decoder" not in model.kinds:
            return options
        if self.target.strip():
            return options | {"target": self.target}
        return options | {
            "prefix": tuple(map(model.tokenizer.token, self.force.split())),
            "sampling": self.sampling,
            "beam": self.beam if self.rule == "beam" else 1,
            "max_new_tokens": None if "encoder" in model.kinds else min(self.new, model.max_tokens),
        }

    def plain(self, text: str) -> "View":
        """For a second text, with nothing that belongs to the first."""
        return replace(self, text=text, target="", pair="", force="", to="auto", part=0, together=0, cut="")


FIELDS = {option.name: option for option in fields(View)}


def choices(name: str, model: Model) -> list[str]:
    """A field's options, less those that this model does not have."""
    options: tuple[str, ...] = FIELDS[name].metadata["options"]
    match name:
        case "kind":
            return [kind for kind in options if kind in model.kinds]
        case "mask":
            return [mask for mask in options if KIND_OF_MASK[mask] in model.kinds]
        case "block" if not model.network.output:
            return list(options[:-1])
        case "picture" if model.languages:  # our translators' own scheme is the sinusoids
            return list(options[1:])
    return list(options)


def opening_view(name: str, model: Model, text: str, lang: str, at: tuple[int, int]) -> View:
    layer, head = at
    view = View(model=name, text=text, lang=lang, layer=layer, head=head, layer2=layer, head2=head)
    return updated(view, {"width": model.network.table.embedding_dim}, model)[0]


def updated(view: View, changes: Mapping[str, object], model: Model) -> tuple[View, list[str]]:
    """The nearest valid view, and the names of the changes that could not be taken as they were."""
    wanted = {name: _parsed(name, str(value)) for name, value in changes.items() if name in FIELDS}
    values = {name: _nearest(name, value) for name, value in wanted.items() if value is not None}
    for name in ("kind", "mask", "picture", "block"):
        if values.get(name, getattr(view, name)) not in choices(name, model):
            values[name] = choices(name, model)[0]
    view = replace(view, **values)
    if view.block == "output" and view.page == "inside" and view.kind == "encoder" and "cross" in model.kinds:
        view = replace(view, kind="decoder")
    kind, tokenizer, writes = view.attention_kind(model), model.tokenizer, "decoder" in model.kinds
    view = replace(
        view,
        to=view.to if view.to in model.languages else "auto",
        pair=view.pair if "pair" in tokenizer.options else "",
        chat=view.chat if "chat" in tokenizer.options else 0,
        target=view.target if writes else "",
        rule=view.rule if writes else "greedy",
        layer=min(view.layer, model.layers(kind) - 1),
        head=min(view.head, model.heads(kind) - 1),
        width=view.width - view.width % 2,
        force=view.force if writes and None not in map(tokenizer.token, view.force.split()) else "",
    )
    view = replace(view, dims=" ".join(map(str, view.dimensions)), **_possible_switches(view, model))
    return view, [name for name, value in wanted.items() if getattr(view, name) != value]


def _triples(text: str) -> tuple[tuple[str, int, int], ...]:
    found = filter(None, map(TRIPLE.fullmatch, text.split()))
    return tuple(dict.fromkeys((each[1], int(each[2]), int(each[3])) for each in found))


def _possible_switches(view: View, model: Model) -> dict[str, Any]:
    def has(name: str, kind: str, first: int, second: int) -> bool:
        if kind not in model.kinds:
            return False
        if name == "cut":
            return max(first, second) < model.max_tokens
        return first < model.layers(kind) and second < model.heads(kind)

    parts = [part for part in dict.fromkeys(view.without.split()) if part in model.removable]
    return {"without": " ".join(parts)} | {
        name: " ".join(".".join(map(str, each)) for each in _triples(getattr(view, name)) if has(name, *each))
        for name in ("off", "uniform", "cut")
    }


def nearest_value(name: str, value: object) -> Any:
    parsed = _parsed(name, str(value))
    return FIELDS[name].default if parsed is None else _nearest(name, parsed)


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


def migrated(link: Mapping[str, Any], model: Model) -> dict[str, Any]:
    """Before 0.3, up to 3 sentences of 40 tokens were one pass, which a link's positions count through.

    A link with positions now always names its `part`.
    """
    if "part" not in link and link.keys() & set(POSITIONAL):
        with suppress(InputError):
            text = link.get("text", "")
            if 1 < len(model.parts(text)) <= 3 and len(model.read(text).source) <= 41:
                return {"together": 1, **link}
    return dict(link)


def as_link(view: View, opening: View) -> dict[str, str]:
    """The model, text and head always, since another server may open on others; the rest if changed."""
    always = ["model", "text", "layer", "head"]
    always += ["part"] * any(getattr(view, name) != getattr(opening, name) for name in POSITIONAL)
    names = [name for name in FIELDS if name in always or getattr(view, name) != getattr(opening, name)]
    values = {name: str(getattr(view, name)) for name in names}
    return {name: value for name, value in values.items() if len(value) <= LONGEST_IN_URL} | {
        "v": LINK_VERSION
    }
