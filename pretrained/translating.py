"""Many lines at once, in batches of like length, with nothing recorded."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from glassformer.core import NO_PROBE, Switches, generate, greedy
from glassformer.errors import InputError

from .checks import check_decoding, check_type, listed
from .text import joined
from .tokens import Prompt, padded
from .writing import begin, most_tokens, write_one

if TYPE_CHECKING:
    from .model import Model

BATCH_TOKENS = 4000


class Translation(NamedTuple):
    text: str
    stopped_at_limit: bool = False
    foreign: bool = False  # the line has characters that the model never learnt


def translate(
    model: "Model", lines: Sequence[str], to: str | None, beam: int, progress: Callable[[int, int], object]
) -> list[Translation]:
    if "cross" not in model.kinds:
        raise InputError(f"Translating needs an encoder and a decoder, and {model.family} has only one.")
    if isinstance(lines, str):
        raise InputError("translate() takes a list of lines. For one text, use run(text).output.")
    lines = listed("lines", lines, "texts")
    check_decoding(beam, None)
    check_type("progress", progress, Callable, "a function")
    prompts: list[Prompt] = []
    spans = []  # each line's prompts
    for number, line in enumerate(lines, start=1):
        first = len(prompts)
        try:
            prompts += [model.read(part, language) for part, language in model.parts(line, to)]
        except InputError as error:
            if error.reason != "empty_source":
                raise InputError(f"Line {number}: {error}", error.reason, **error.details) from None
        spans.append(range(first, len(prompts)))
    written: dict[int, list[int]] = {}
    waiting = sorted(range(len(prompts)), key=lambda index: len(prompts[index].source))
    while waiting:
        rows = 1 if beam > 1 else BATCH_TOKENS // len(prompts[waiting[-1]].source)
        batch = [waiting.pop() for _ in range(min(rows, len(waiting)))]
        written |= zip(batch, _write_all(model, [prompts[index] for index in batch], beam), strict=True)
        progress(len(written), len(prompts))
    return [
        Translation(
            joined([model.tokenizer.decode(written[index]).strip() for index in span]),
            stopped_at_limit=any(written[index][-1] not in model.tokenizer.ends for index in span),
            foreign=any(model.tokenizer.is_foreign(prompts[index].source) for index in span),
        )
        for span in spans
    ]


def _write_all(model: "Model", prompts: list[Prompt], beam: int) -> list[list[int]]:
    sources = padded([prompt.source for prompt in prompts], model.tokenizer.pad)
    drafts = begin(model, model.network.encode(sources, NO_PROBE), prompts, Switches(), {})
    limits = [most_tokens(model, prompt) for prompt in prompts]
    if beam > 1:
        return [write_one(drafts, model.tokenizer, limits[0], beam)[0]]
    written = generate(drafts, greedy, model.tokenizer.ends, max(limits))
    return [tokens[:limit] for tokens, limit in zip(written, limits, strict=True)]
