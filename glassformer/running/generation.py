"""From prompts to written tokens, by whichever rule was asked for."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from glassformer.core import Drafts, Memory, Search, beam_search, generate, greedy
from glassformer.pretrained import Pretrained, Prompt, Tokenizer, padded

from .checks import whole_number
from .request import Request
from .switching import switched

CONTINUATION = 20  # tokens that a decoder-only model writes, unless told otherwise


def most_tokens(model: Pretrained, prompt: Prompt, asked: int | None = None) -> int:
    """By default, room for any real translation; a model that loops is stopped."""
    translates = "cross" in model.kinds
    if asked is None:
        asked = 2 * len(prompt.source) + 16 if translates else CONTINUATION
    else:
        asked = whole_number("max_new_tokens", asked, int(translates), model.max_tokens)
    return min(asked, model.max_tokens - (0 if translates else len(prompt.start)))


def begin(model: Pretrained, memory: Memory | None, prompts: Sequence[Prompt], request: Request) -> Drafts:
    # While writing there is no future to see: only the recorded pass misses the look-ahead mask.
    switches = replace(request.switches, without=set(request.switches.without) - {"look_ahead"})
    network, probe = switched(model, switches, request.edits)
    starts = padded([prompt.start for prompt in prompts], model.tokenizer.pad)
    # A user's edit is written for whole tensors, and not for the newest row alone.
    return Drafts(network, memory, starts, probe, model.tokenizer.banned, use_cache=not request.edits)


def write_one(
    drafts: Drafts,
    tokenizer: Tokenizer,
    limit: int,
    request: Request,
    on_token: Callable[[str], object] | None = None,
) -> tuple[list[int], Search | None]:
    prefix = list(request.prefix[:limit])
    if ends := [index for index, token in enumerate(prefix) if token in tokenizer.ends]:
        return prefix[: ends[0] + 1], None
    if request.beam > 1:
        search = beam_search(drafts, request.beam, tokenizer.ends, limit, prefix)
        return list(search.best.tokens), search
    for token in prefix:
        drafts.append(torch.tensor([token]))

    def choose(logits: Tensor, step: int) -> Tensor:
        token = (request.sampling or greedy)(logits, step)
        if on_token:
            on_token(tokenizer.decode([*drafts.written[0], int(token)]))
        return token

    return generate(drafts, choose, tokenizer.ends, limit)[0], None
