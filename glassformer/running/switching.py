"""Switches, for a model with a tokenizer: which it has, and what they make of it and of its input."""

import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor

from glassformer.core import (
    PARTS,
    Head,
    Probe,
    Switches,
    Transformer,
    attention_at,
    combined,
    untrained,
    without_norms,
)
from glassformer.errors import InputError
from glassformer.pretrained import Pretrained, Prompt, Tokenizer

from .checks import check_type, listed, whole_number
from .user_edits import Edits, guarded, refuse_nan

HEAD_FIELDS = ("kind", "layer", "head")
NO_SWITCHES = Switches()

# The networks that "norm" and "training" need. They go when their model does, and stay out of its pickle.
_REBUILT: WeakKeyDictionary[Pretrained, dict[frozenset[str], Transformer]] = WeakKeyDictionary()


def removable_parts(model: Pretrained) -> list[str]:
    has = {
        "scaling": attention_at(model.network, model.kinds[0], 0).heads.scale != 1,
        "look_ahead": "decoder" in model.kinds,
        # In a lone decoder the filler comes last, where the look-ahead mask hides it anyway.
        "padding_mask": "encoder" in model.kinds and _filler(model.tokenizer) is not None,
    }
    return [part for part in PARTS if has.get(part, True)]


def checked_switches(switches: Switches, model: Pretrained, off: Iterable[Head] = ()) -> Switches:
    """The same switches in one order, as tuples of plain numbers, so that equal ones compare equal."""
    check_type("switches", switches, Switches, "a glassformer.Switches")
    without = [switches.without] if isinstance(switches.without, str) else switches.without
    without, parts = listed("without", without, "parts"), removable_parts(model)
    for part in without:
        if part not in parts:
            raise InputError(f"This model has no {part!r} to do without. Choose from: {', '.join(parts)}.")

    def head(kind: str, layer: int, head: int) -> Head:
        layer = whole_number("layer", layer, 0, model.layers(kind) - 1)
        return str(kind), layer, whole_number("head", head, 0, model.heads(kind) - 1)

    def link(kind: str, *positions: int) -> tuple[str, int, int]:
        model.check_kind(kind)
        query, key = (
            whole_number("A cut link's position", each, 0, model.max_tokens - 1) for each in positions
        )
        return str(kind), query, key

    return Switches(
        without=tuple(part for part in parts if part in without),
        off=tuple(sorted({head(*each) for each in (*_triples("off", switches.off), *_triples("off", off))})),
        uniform=tuple(sorted({head(*each) for each in _triples("uniform", switches.uniform)})),
        cut=tuple(sorted({link(*each) for each in _triples("cut", switches.cut)})),
        window=whole_number("window", switches.window, 0, model.max_tokens),
        blocks=whole_number("blocks", switches.blocks, 0, model.max_tokens),
    )


def _triples(name: str, given: Any) -> Iterator[Sequence[Any]]:
    """The rows of `rank_heads` count too, as a table or one by one."""
    rows = given.to_dict("records") if hasattr(given, "columns") else given
    rows = [rows] if hasattr(rows, "keys") and all(field in rows for field in HEAD_FIELDS) else rows
    for row in listed(name, rows, 'triples, such as [("cross", 1, 2)]'):
        fields = row._asdict() if hasattr(row, "_asdict") else row
        if hasattr(fields, "keys") and all(field in fields for field in HEAD_FIELDS):
            yield [fields[field] for field in HEAD_FIELDS]
        elif isinstance(row, Collection) and not isinstance(row, str) and len(row) in (3, 6):
            yield list(row)[:3]
        else:
            raise InputError(f'A head or a link has three parts, as in [("cross", 1, 2)], unlike {row!r}.')


def switched(model: Pretrained, switches: Switches, edits: Edits = ()) -> tuple[Transformer, Probe]:
    """The network and the probe that these switches and a user's edits make."""
    rebuilt, networks = frozenset(switches.without) & {"norm", "training"}, _REBUILT.setdefault(model, {})
    if rebuilt not in networks:
        with torch.inference_mode(False):  # it may serve a pass with gradients later
            network = untrained(model.network) if "training" in rebuilt else model.network
            networks[rebuilt] = without_norms(network) if "norm" in rebuilt else network
    guards = [("*.states", refuse_overflow)] if "norm" in rebuilt else []
    guards += [("*.states", refuse_nan)] if edits else []
    return networks[rebuilt], Probe(combined([*guarded(edits), *switches.edits(model.network), *guards]))


def altered(prompt: Prompt, switches: Switches, model: Pretrained) -> Prompt:
    """With its words shuffled, or padded as it would be beside a sentence of twice its length."""
    tokens = prompt.source or prompt.start
    if "order" in switches.without:
        tokens = [tokens[position] for position in shuffled_positions(tokens, model.tokenizer)]
    if "padding_mask" in switches.without and (filler := _filler(model.tokenizer)) is not None:
        tokens = tokens + [filler] * min(len(tokens), model.max_tokens - len(tokens))
    for kind, query, key in switches.cut:
        if kind != "decoder" and max(key, query if kind == "encoder" else 0) >= len(tokens):
            raise InputError(f"A cut link lies outside this text, of {len(tokens)} tokens.", "cut_outside")
    return prompt._replace(source=tokens) if prompt.source else prompt._replace(start=tokens)


def shuffled_positions(tokens: Sequence[int], tokenizer: Tokenizer) -> list[int]:
    """Whole words change places, always in the same way. Control tokens stay where they are."""
    words = [positions for _, positions in tokenizer.words(tokens)]
    order: list[int] = []
    for is_text, group in groupby(words, key=lambda word: bool(tokenizer.spelling(tokens[word[0]]))):
        stretch = list(group)
        mixed = random.Random(0).sample(stretch, len(stretch)) if is_text else stretch
        if is_text and mixed == stretch:
            mixed.reverse()
        order += [position for word in mixed for position in word]
    return order


def refuse_overflow(tensor: Tensor) -> Tensor:
    """An edit that changes nothing."""
    if not tensor.isfinite().all():
        raise InputError("With no norms, this model's numbers grow until they overflow.", "overflow")
    return tensor


def _filler(tokenizer: Tokenizer) -> int | None:
    return next((token for name in ("<pad>", "[PAD]") if (token := tokenizer.token(name)) is not None), None)
