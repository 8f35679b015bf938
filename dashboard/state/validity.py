"""From whatever a link or a widget gives, to the nearest view that a model has."""

import math
from typing import Any

from glassformer import Model
from glassformer.pretrained import Pretrained

from .view import FIELDS, KIND_OF_MASK, NO_POSITIONS, Fields, Switching, View, triples


def choices(name: str, model: Pretrained) -> list[str]:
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


def updated(view: View, changes: Fields, model: Model) -> View:
    """A change that cannot be read is left out."""
    values = {name: nearest(name, value) for name, value in changes.items() if name in FIELDS}
    view = view.changed(**{name: value for name, value in values.items() if value is not None})
    for name in ("kind", "mask", "picture", "block"):
        if view.fields[name] not in (possible := choices(name, model)):
            view = view.changed(**{name: possible[0]})
    typed, chosen = view.input, view.selection
    if (view.page, chosen.block, chosen.kind) == ("inside", "output", "encoder") and "cross" in model.kinds:
        view = view.changed(kind="decoder")
    kind, tokenizer, writes = view.attention_kind(model), model.tokenizer, "decoder" in model.kinds
    force, width = view.decoding.force, view.sinusoids.width
    return view.changed(
        to=typed.to if typed.to in model.languages else "auto",
        pair=typed.pair if "pair" in tokenizer.options else "",
        chat=typed.chat if "chat" in tokenizer.options else 0,
        target=typed.target if writes else "",
        rule=view.decoding.rule if writes else "greedy",
        layer=min(chosen.layer, model.layers(kind) - 1),
        head=min(chosen.head, model.heads(kind) - 1),
        width=width - width % 2,
        force=force if writes and None not in map(tokenizer.token, force.split()) else "",
        **_possible_switches(view.switching, model),
    )


def refused(asked: Fields, view: View) -> list[str]:
    """The fields that did not come out as they were asked for."""
    fields = view.fields
    return [name for name, value in asked.items() if name in fields and _parsed(name, value) != fields[name]]


def nearest(name: str, value: object) -> Any:
    """None if it cannot be read."""
    parsed = _parsed(name, value)
    if parsed is None or "range" not in FIELDS[name].metadata:
        return parsed
    least, most = FIELDS[name].metadata["range"]
    return type(least)(min(max(parsed, least), most))


def _parsed(name: str, value: object) -> Any:
    text, about = str(value), FIELDS[name].metadata
    if "range" not in about:
        return text if text in about.get("options", [text]) else None
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _possible_switches(asked: Switching, model: Model) -> dict[str, str]:
    def has(name: str, kind: str, first: int, second: int) -> bool:
        if kind not in model.kinds:
            return False
        if name == "cut":
            return max(first, second) < model.max_tokens
        return first < model.layers(kind) and second < model.heads(kind)

    parts = [part for part in dict.fromkeys(asked.without.split()) if part in model.removable]
    return {"without": " ".join(parts)} | {
        name: " ".join(".".join(map(str, each)) for each in triples(getattr(asked, name)) if has(name, *each))
        for name in ("off", "uniform", "cut")
    }


def second_side(view: View, name: str, model: Model) -> View:
    """The right half of a comparison as a view of its own. It has all of the left that it can have."""
    second = view.second
    own = {each: view.fields[f"{each}2"] for each in ("layer", "head", "mean", "row", "key")}
    own |= {"model": name, "kind": second.kind2 or view.selection.kind}
    if second.text2.strip():
        return updated(view.for_text(second.text2), own | {"part": second.part2}, model)
    if name != view.input.model:
        view = view.changed(target="", **NO_POSITIONS)
    return updated(view, own, model)
