"""A trained model with its tokenizer: text goes in, and a run or a translation comes out."""

import fnmatch
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from glassformer.core import (
    NO_PROBE,
    Drafts,
    Edit,
    Probe,
    Sampling,
    Search,
    attention_name,
    beam_search,
    generate,
    greedy,
    heads_off,
)
from glassformer.errors import InputError

from .findings import Finding
from .folder import Trained
from .run import Run, check_kind, unknown_name
from .tokenizer import END, MAX_TOKENS, PAD, padded

MAX_BEAM = 16
MAX_CHARACTERS = 20_000  # far more than MAX_TOKENS can spell, so such a text is refused unread
BATCH_TOKENS = 2000

Head = tuple[str, int, int]  # kind, layer, head


class Source(NamedTuple):
    ids: list[int]
    language: str
    to: str

    @property
    def limit(self) -> int:
        """Room for any real translation; a model that loops is stopped."""
        return min(MAX_TOKENS, 2 * len(self.ids) + 16)


class Translation(NamedTuple):
    text: str
    stopped_at_limit: bool = False
    foreign: bool = False  # the line has a script that the model never learnt


class Translator:
    """It keeps nothing about a run, so any number of threads may share it."""

    def __init__(self, trained: Trained, findings: Sequence[Finding] = ()) -> None:
        self.network = trained.network
        self.tokenizer = trained.tokenizer
        self.shape = trained.shape
        self.alignment_head = trained.alignment_head
        self.examples = trained.examples
        self.findings = findings
        self.languages = trained.tokenizer.languages

    def layers(self, kind: str) -> int:
        return self.shape.encoder_layers if kind == "encoder" else self.shape.decoder_layers

    @torch.inference_mode()
    def run(
        self,
        text: str,
        *,
        target: str | None = None,
        to: str | None = None,
        max_new_tokens: int | None = None,
        beam: int = 1,
        sampling: Sampling | None = None,
        prefix: Sequence[int] = (),
        off: Iterable[Head] = (),
        edits: Mapping[str, Edit] | None = None,
    ) -> Run:
        """Translate `text`, or force `target`, and record every tensor. See docs/api.md."""
        source = self._source(text, to)
        limit = source.limit if max_new_tokens is None else max_new_tokens
        _check_range("max_new_tokens", limit, 1, MAX_TOKENS)
        self._check_decoding(beam, sampling, prefix)
        probe = self._probe(off, edits or {})
        written, search = list(prefix)[:limit], None
        if target is not None:
            written = self._encode(target, self.tokenizer.as_target, "target")
        elif END in written:
            written = written[: written.index(END) + 1]
        else:
            written, search = self._write(source, written, limit, beam, sampling, probe)
        read = [self.tokenizer.start(source.to), *written[:-1]]
        [tensors] = self._record([source.ids], [read], probe)
        for pattern in probe.edits:
            if not fnmatch.filter(tensors, pattern):
                raise unknown_name(pattern, tensors)
        return Run(
            text, source.language, source.to, source.ids, read, written, tensors, self.tokenizer, search
        )

    @torch.inference_mode()
    def together(self, runs: Sequence[Run]) -> list[Run]:
        """The same sentences again as one batch, with no edits. Each run keeps its padding in view."""
        sources = padded([run.source_ids for run in runs]).tolist()
        read = padded([run.target_ids for run in runs]).tolist()
        predicted = padded([run.predicted_ids for run in runs]).tolist()
        return [
            replace(
                run, source_ids=sources[i], target_ids=read[i], predicted_ids=predicted[i], tensors=tensors
            )
            for i, (run, tensors) in enumerate(zip(runs, self._record(sources, read, NO_PROBE), strict=True))
        ]

    @torch.inference_mode()
    def translate(
        self,
        lines: Sequence[str],
        *,
        to: str | None = None,
        beam: int = 1,
        progress: Callable[[int], object] = lambda lines: None,
    ) -> list[Translation]:
        """Many lines at once, with nothing recorded. Every line is checked before any is translated."""
        if isinstance(lines, str):
            raise InputError("translate() takes a list of lines. For one text, use run(text).output.")
        self._check_decoding(beam, None, ())
        self._check_language(to)
        sources = {}
        for index, line in enumerate(lines):
            try:
                sources[index] = self._source(line, to)
            except InputError as error:
                if error.reason != "empty_source":
                    raise InputError(f"Line {index + 1}: {error}", error.reason, **error.details) from None
        translations = [Translation("")] * len(lines)
        progress(len(lines) - len(sources))
        waiting = sorted(sources, key=lambda index: len(sources[index].ids))
        while waiting:
            rows = 1 if beam > 1 else BATCH_TOKENS // len(sources[waiting[-1]].ids)
            batch = [waiting.pop() for _ in range(min(rows, len(waiting)))]
            for index, written in zip(batch, self._write_all([sources[i] for i in batch], beam), strict=True):
                foreign = self.tokenizer.is_foreign(sources[index].ids)
                translations[index] = Translation(self.tokenizer.decode(written), END not in written, foreign)
            progress(len(batch))
        return translations

    def _write(
        self,
        source: Source,
        prefix: list[int],
        limit: int,
        beam: int,
        sampling: Sampling | None,
        probe: Probe,
    ) -> tuple[list[int], Search | None]:
        start = [self.tokenizer.start(source.to), *prefix]
        drafts = Drafts(self.network, padded([source.ids]), padded([start]), probe)
        if beam == 1:
            return generate(drafts, sampling or greedy, END, limit)[0], None
        search = beam_search(drafts, beam, END, limit)
        return list(search.best.tokens), search

    def _write_all(self, sources: list[Source], beam: int) -> list[list[int]]:
        if beam > 1:
            return [self._write(source, [], source.limit, beam, None, NO_PROBE)[0] for source in sources]
        starts = padded([[self.tokenizer.start(source.to)] for source in sources])
        drafts = Drafts(self.network, padded([source.ids for source in sources]), starts)
        written = generate(drafts, greedy, END, max(source.limit for source in sources))
        return [tokens[: source.limit] for tokens, source in zip(written, sources, strict=True)]

    def _record(
        self, sources: list[list[int]], read: list[list[int]], probe: Probe
    ) -> list[dict[str, Tensor]]:
        """One teacher-forced pass. The look-ahead mask makes it equal to the steps that wrote the text."""
        record: dict[str, Tensor] = {}
        self.network(padded(sources), padded(read), replace(probe, record=record))
        # What all rows share, such as the positions, has a batch axis of size 1.
        return [
            {name: tensor[row if len(tensor) > 1 else 0] for name, tensor in record.items()}
            for row in range(len(sources))
        ]

    def _source(self, text: str, to: str | None) -> Source:
        self._check_language(to)
        ids = self._encode(text, self.tokenizer.as_source, "source")
        first, second = self.languages
        other = {first: second, second: first}
        to = to or other[self.tokenizer.language_of(ids[:-1])]
        return Source(ids, other[to], to)

    def _encode(self, text: str, normalise: Callable[[str], str], side: str) -> list[int]:
        if not isinstance(text, str):
            raise InputError(f"The {side} must be a str, not {type(text).__name__}.")
        ids = self.tokenizer.encode(normalise(text)) if len(text) <= MAX_CHARACTERS else None
        if ids is None or len(ids) >= MAX_TOKENS:
            message = f"The {side} text is too long: the limit is {MAX_TOKENS} tokens. Split it into parts."
            raise InputError(message, f"long_{side}", limit=MAX_TOKENS)
        if not ids:
            raise InputError(f"The {side} text is empty. Type a sentence.", f"empty_{side}")
        return [*ids, END]

    def _probe(self, off: Iterable[Head], edits: Mapping[str, Edit]) -> Probe:
        silenced: dict[str, list[int]] = {}
        for kind, layer, head in off:
            check_kind(kind)
            _check_range("layer", layer, 0, self.layers(kind) - 1)
            _check_range("head", head, 0, self.shape.heads - 1)
            silenced.setdefault(f"{attention_name(kind, layer)}.heads", []).append(head)
        if both := silenced.keys() & edits.keys():
            raise InputError(f"Both `off` and `edits` change {min(both)}. Use one of them.")
        return Probe({**edits, **{name: heads_off(heads) for name, heads in silenced.items()}})

    def _check_language(self, to: str | None) -> None:
        if to is not None and to not in self.languages:
            raise InputError(f"This model cannot write {to!r}. Choose from: {', '.join(self.languages)}.")

    def _check_decoding(self, beam: int, sampling: Sampling | None, prefix: Sequence[int]) -> None:
        _check_range("beam", beam, 1, MAX_BEAM)
        for token in prefix:
            _check_range("A token of the prefix", token, PAD, len(self.tokenizer) - 1)
        if sampling is None:
            return
        if beam > 1:
            raise InputError("Choose either beam search or sampling.")
        _check_range("top_k", sampling.top_k, 0, math.inf)
        if not (1e-6 <= sampling.temperature <= 1e6 and 0 < sampling.top_p <= 1):
            raise InputError("Sampling needs a temperature above 0, and a top_p above 0 and at most 1.")


def _check_range(name: str, value: int, least: int, most: float) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r}.")
