"""From prompts to written tokens, by whichever rule was asked for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from glassformer.core import Drafts, Edit, Memory, Sampling, Search, Switches, beam_search, generate, greedy

from .checks import whole_number
from .tokens import Prompt, Tokenizer, padded

if TYPE_CHECKING:
    from .model import Model

CONTINUATION = 20  # tokens that a decoder-only model writes, unless told otherwise


def most_tokens(model: "Model", prompt: Prompt, asked: int | None = None) -> int:
    """By default, room for any real translation; a model that loops is stopped."""
    translates = "cross" in model.kinds
    if asked is None:
        asked = 2 * len(prompt.source) + 16 if translates else CONTINUATION
    else:
        asked = whole_number("max_new_tokens", asked, int(translates), model.max_tokens)
    return min(asked, model.max_tokens - (0 if translates else len(prompt.start)))


def begin(
    model: "Model",
    memory: Memory | None,
    prompts: Sequence[Prompt],
    switches: Switches,
    edits: Mapping[str, Edit],
) -> Drafts:
    # While writing there is no future to see: only the recorded pass misses the look-ahead mask.
    switches = replace(switches, without=set(switches.without) - {"look_ahead"})
    network, probe = model.switched(switches, edits)
    starts = padded([prompt.start for prompt in prompts], model.tokenizer.pad)
    # A user's edit is written for whole tensors, and not for the newest row alone.
    return Drafts(network, memory, starts, probe, model.tokenizer.banned, use_cache=not edits)


def write_one(
    drafts: Drafts,
    tokenizer: Tokenizer,
    limit: int,
    beam: int,
    prefix: Sequence[int] = (),
    sampling: Sampling | None = None,
    on_token: Callable[[str], object] | None = None,
) -> tuple[list[int], Search | None]:
    if beam > 1:
        search = beam_search(drafts, int(beam), tokenizer.ends, limit, prefix)
        return list(search.best.tokens), search
    for token in prefix:
        drafts.append(torch.tensor([token]))

    def choose(logits: Tensor, step: int) -> Tensor:
        token = (sampling or greedy)(logits, step)
        if on_token:
            on_token(tokenizer.decode([*drafts.written[0], int(token)]))
        return token

    return generate(drafts, choose, tokenizer.ends, limit)[0], None


def rule_name(target: str | None, beam: int, sampling: Sampling | None) -> str:
    if target is not None:
        return "target"
    return f"beam {beam}" if beam > 1 else str(sampling or "greedy")
