"""Many lines at once, in batches of like length, with nothing recorded."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import torch

from glassformer.core import NO_PROBE, generate, greedy
from glassformer.errors import InputError, numbered
from glassformer.pretrained import Pretrained, Prompt, joined, padded

from .checks import check_type, is_blank, listed
from .generation import begin, most_tokens, write_one
from .progress import Progress
from .prompts import by_sentence, read_prompt
from .request import Request, checked_request

BATCH_TOKENS = 4000


class Translation(NamedTuple):
    text: str
    stopped_at_limit: bool = False
    foreign: bool = False  # the line has characters that the model never learnt


@torch.inference_mode()
def translate(
    model: Pretrained, lines: Sequence[str], to: str | None, beam: int, progress: Progress
) -> list[Translation]:
    if "cross" not in model.kinds:
        raise InputError(f"Translating needs an encoder and a decoder, and {model.family} has only one.")
    if isinstance(lines, str):
        raise InputError("translate() takes a list of lines. For one text, use run(text).output.")
    lines = listed("lines", lines, "texts")
    request = checked_request(Request("", to=to, beam=beam), model)
    check_type("progress", progress, Callable, "a function")
    prompts: list[Prompt] = []
    kept: dict[int, str] = {}  # the sentences that are in the language asked for already
    spans = []  # each line's prompts
    for number, line in enumerate(lines, start=1):
        first = len(prompts)
        with numbered("Line", number):
            for part in () if is_blank(line) else by_sentence(model, replace(request, text=line)):
                prompts.append(read_prompt(model, part))
                if to and model.tokenizer.is_wholly_in(part.text, to):
                    kept[len(prompts) - 1] = part.text.strip()
        spans.append(range(first, len(prompts)))
    written: dict[int, list[int]] = {}
    waiting = sorted(
        set(range(len(prompts))) - kept.keys(), key=lambda index: (len(prompts[index].source), index)
    )
    while waiting:
        rows = 1 if beam > 1 else BATCH_TOKENS // len(prompts[waiting[-1]].source)
        batch = [waiting.pop() for _ in range(min(rows, len(waiting)))]
        written |= zip(batch, _write_all(model, [prompts[index] for index in batch], request), strict=True)
        progress(len(written) + len(kept), len(prompts))
    return [
        Translation(
            joined([kept.get(index) or model.tokenizer.decode(written[index]).strip() for index in span]),
            stopped_at_limit=any(
                written[index][-1] not in model.tokenizer.ends for index in span if index in written
            ),
            foreign=any(model.tokenizer.is_foreign(prompts[index].source) for index in span),
        )
        for span in spans
    ]


def _write_all(model: Pretrained, prompts: list[Prompt], request: Request) -> list[list[int]]:
    sources = padded([prompt.source for prompt in prompts], model.tokenizer.pad)
    drafts = begin(model, model.network.encode(sources, NO_PROBE), prompts, request)
    limits = [most_tokens(model, prompt) for prompt in prompts]
    if request.beam > 1:
        return [write_one(drafts, model.tokenizer, limits[0], request)[0]]
    written = generate(drafts, greedy, model.tokenizer.ends, max(limits))
    return [tokens[:limit] for tokens, limit in zip(written, limits, strict=True)]
