"""Switches, for a model with a tokenizer: which it has, and those that change its input."""

import random
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from torch import Tensor

from glassformer.core import PARTS, Switches, attention_at
from glassformer.errors import InputError

from .checks import check_range
from .run import check_kind
from .tokens import Prompt, Tokenizer

if TYPE_CHECKING:
    from .model import Model


def removable_parts(model: "Model") -> list[str]:
    has = {
        "scaling": attention_at(model.network, model.kinds[0], 0).heads.scale != 1,
        "look_ahead": "decoder" in model.kinds,
        # In a lone decoder the filler comes last, where the look-ahead mask hides it anyway.
        "padding_mask": "encoder" in model.kinds and _filler(model.tokenizer) is not None,
    }
    return [part for part in PARTS if has.get(part, True)]


def checked(switches: Switches, model: "Model") -> Switches:
    """The same switches in one order, as tuples, so that equal ones compare equal."""
    if not switches:
        return Switches()
    without = [switches.without] if isinstance(switches.without, str) else switches.without
    parts = removable_parts(model)
    for part in without:
        if part not in parts:
            raise InputError(f"This model has no {part!r} to do without. Choose from: {', '.join(parts)}.")
    for triple in (*switches.off, *switches.uniform, *switches.cut):
        if not isinstance(triple, tuple | list) or len(triple) != 3:
            raise InputError(f'A head or a link has three parts, as in [("cross", 1, 2)], unlike {triple!r}.')
    for kind, layer, head in (*switches.off, *switches.uniform):
        check_range("layer", layer, 0, model.layers(kind) - 1)
        check_range("head", head, 0, model.heads(kind) - 1)
    for kind, *positions in switches.cut:
        check_kind(kind, model.kinds)
        for position in positions:
            check_range("A cut link's position", position, 0, model.max_tokens - 1)
    check_range("window", switches.window, 0, model.max_tokens)
    check_range("blocks", switches.blocks, 0, model.max_tokens)
    off, uniform, cut = (
        tuple(sorted({(kind, first, second) for kind, first, second in triples}))
        for triples in (switches.off, switches.uniform, switches.cut)
    )
    in_order = tuple(part for part in parts if part in without)
    return Switches(in_order, off, uniform, cut, switches.window, switches.blocks)


def altered(prompt: Prompt, switches: Switches, model: "Model") -> Prompt:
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
