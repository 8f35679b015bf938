"""A network with its tokenizer: text goes in, and a run or a translation comes out."""

import fnmatch
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor

from glassformer.core import (
    Drafts,
    Edit,
    Head,
    Positions,
    Probe,
    Sampling,
    Search,
    Stack,
    Switches,
    Transformer,
    attention_at,
    beam_search,
    combined,
    generate,
    greedy,
    untrained,
    without_norms,
)
from glassformer.errors import InputError

from .breaking import altered, checked, refuse_overflow, removable_parts
from .checks import check_decoding, check_length, check_range, check_text
from .findings import Finding
from .run import Run, check_kind, unknown_name
from .text import joined
from .tokens import Prompt, Tokenizer, padded

if TYPE_CHECKING:
    from pandas import DataFrame

CONTINUATION = 20  # tokens that a decoder-only model writes, unless told otherwise
BATCH_TOKENS = 2000
NO_SWITCHES = Switches()


class Translation(NamedTuple):
    text: str
    stopped_at_limit: bool = False
    foreign: bool = False  # the line has characters that the model never learnt


@dataclass(frozen=True, eq=False)
class Model:
    """It keeps nothing about a run, so any number of threads may share it."""

    network: Transformer = field(repr=False)
    tokenizer: Tokenizer = field(repr=False)
    family: str
    max_tokens: int  # in the encoder, and in the decoder
    alignment_head: tuple[int, int] | None = None  # the cross-attention head that was trained to align words
    examples: Mapping[str, list[str]] = field(default_factory=dict, repr=False)
    findings: Sequence[Finding] = field(default=(), repr=False)
    name: str = ""
    _networks: dict[frozenset[str], Transformer] = field(default_factory=dict, init=False, repr=False)

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kinds of attention that it has."""
        if self.network.encoder and self.network.decoder:
            return "encoder", "decoder", "cross"
        return ("encoder",) if self.network.encoder else ("decoder",)

    @property
    def languages(self) -> tuple[str, ...]:
        return self.tokenizer.languages

    @property
    def positions(self) -> Positions:
        """The position scheme of the stack that reads the text."""
        return self._stack(self.kinds[0]).embedding.positions

    def layers(self, kind: str) -> int:
        return len(self._stack(kind).layers)

    def heads(self, kind: str) -> int:
        check_kind(kind, self.kinds)
        return attention_at(self.network, kind, 0).heads.number

    @property
    def removable(self) -> list[str]:
        """What `Switches(without=...)` can take from it."""
        return removable_parts(self)

    def _stack(self, kind: str) -> Stack:
        check_kind(kind, self.kinds)
        stack = self.network.encoder if kind == "encoder" else self.network.decoder
        assert stack
        return stack

    @torch.inference_mode()
    def run(
        self,
        text: str,
        *,
        target: str | None = None,
        to: str | None = None,
        pair: str | None = None,
        chat: bool = False,
        max_new_tokens: int | None = None,
        beam: int = 1,
        sampling: Sampling | None = None,
        prefix: Sequence[int] = (),
        off: Iterable[Head] = (),
        switches: Switches = NO_SWITCHES,
        edits: Mapping[str, Edit] | None = None,
        record: Sequence[str] = ("*",),
        on_token: Callable[[str], object] | None = None,
    ) -> Run:
        """Read `text`, write an output or force `target`, and record the tensors. See docs/api.md."""
        prompt = self.read(text, to, pair, chat)
        limit = self._limit(prompt, max_new_tokens)
        check_decoding(beam, sampling)
        for token in prefix:
            check_range("A token of the prefix", token, 0, self.network.table.num_embeddings - 1)
        switches = checked(replace(switches, off=[*switches.off, *off]), self)
        prompt = altered(prompt, switches, self)
        written, search = list(prefix)[:limit], None
        ends = [index for index, token in enumerate(written) if token in self.tokenizer.ends]
        if not self.network.decoder:
            if target is not None or beam > 1 or sampling or prefix:
                raise InputError(
                    "This model has no decoder, so it writes nothing. For two sentences, use pair=."
                )
        elif target is not None:
            check_text(target, "target", self.max_tokens)
            written = self.tokenizer.target(target)
            check_length(
                len(written) + (0 if prompt.source else len(prompt.start)), "target", self.max_tokens
            )
        elif ends:
            written = written[: ends[0] + 1]
        else:
            drafts = self._drafts([prompt], switches, edits)
            written, search = self._write(drafts, written, limit, beam, sampling, on_token)

        # A lone decoder reads all that it wrote. In a translator, each row predicts one token of the output.
        read = (prompt.start + written)[: -1 if prompt.source else None]
        [tensors] = self._record([prompt.source], [read], record, switches, edits)
        return Run(
            text=text,
            pair=pair,
            source_language=prompt.source_language,
            target_language=prompt.target_language,
            source_ids=prompt.source,
            target_ids=read,
            written_ids=written,
            first_step=len(prompt.start) - 1,
            stopped_at_limit=target is None and bool(written) and written[-1] not in self.tokenizer.ends,
            tensors=tensors,
            search=search,
            model=self,
            switches=switches,
            edited=tuple(edits or ()),
            rule="target"
            if target is not None
            else f"beam {beam}"
            if beam > 1
            else str(sampling or "greedy"),
            forced=min(len(prefix), len(written)),
        )

    @torch.inference_mode()
    def together(
        self, runs: Sequence[Run], record: Sequence[str] = ("*",), switches: Switches = NO_SWITCHES
    ) -> list[Run]:
        """The same tokens again as one batch, under these switches. Each run keeps its padding in view."""
        switches = checked(switches, self)
        sources = self._padded([run.source_ids for run in runs]).tolist()
        targets = self._padded([run.target_ids for run in runs]).tolist()
        records = self._record(sources, targets, record, switches)
        return [
            replace(run, source_ids=source, target_ids=target, tensors=tensors, switches=switches, edited=())
            for run, source, target, tensors in zip(runs, sources, targets, records, strict=True)
        ]

    @torch.inference_mode()
    def translate(
        self,
        lines: Sequence[str],
        *,
        to: str | None = None,
        beam: int = 1,
        progress: Callable[[int, int], object] = lambda done, total: None,
    ) -> list[Translation]:
        """Many lines at once, with nothing recorded. Every line is checked before any is translated."""
        if "cross" not in self.kinds:
            raise InputError(f"Translating needs an encoder and a decoder, and {self.family} has only one.")
        if isinstance(lines, str):
            raise InputError("translate() takes a list of lines. For one text, use run(text).output.")
        check_decoding(beam, None)
        prompts: list[Prompt] = []
        spans = []  # each line's prompts
        for number, line in enumerate(lines, start=1):
            first = len(prompts)
            try:
                prompts += [self.read(part, language) for part, language in self.parts(line, to)]
            except InputError as error:
                if error.reason != "empty_source":
                    raise InputError(f"Line {number}: {error}", error.reason, **error.details) from None
            spans.append(range(first, len(prompts)))
        written: dict[int, list[int]] = {}
        waiting = sorted(range(len(prompts)), key=lambda index: len(prompts[index].source))
        while waiting:
            rows = 1 if beam > 1 else BATCH_TOKENS // len(prompts[waiting[-1]].source)
            batch = [waiting.pop() for _ in range(min(rows, len(waiting)))]
            written |= zip(batch, self._write_all([prompts[index] for index in batch], beam), strict=True)
            progress(len(written), len(prompts))
        return [
            Translation(
                joined([self.tokenizer.decode(written[index]).strip() for index in span]),
                stopped_at_limit=any(written[index][-1] not in self.tokenizer.ends for index in span),
                foreign=any(self.tokenizer.is_foreign(prompts[index].source) for index in span),
            )
            for span in spans
        ]

    @torch.inference_mode()
    def rank_heads(
        self, texts: str | Run | Sequence[str | Run], progress: Callable[[int, int], object] = lambda *_: None
    ) -> "DataFrame":
        """Each head's loss in log-probability per token when it is off, with a 95% interval."""
        from .ranking import rank_heads  # it brings pandas, which a translation need not wait for

        return rank_heads(self, [texts] if isinstance(texts, str | Run) else texts, progress)

    def switched(
        self, switches: Switches, edits: Mapping[str, Edit] | None = None
    ) -> tuple[Transformer, Probe]:
        """The network and the probe that these switches make."""
        rebuilt = frozenset(switches.without) & {"norm", "training"}
        if rebuilt not in self._networks:
            network = untrained(self.network) if "training" in rebuilt else self.network
            self._networks[rebuilt] = without_norms(network) if "norm" in rebuilt else network
        guards = [("*.states", refuse_overflow)] if "norm" in rebuilt else []
        return self._networks[rebuilt], Probe(
            combined([*(edits or {}).items(), *switches.edits(self.network), *guards])
        )

    def parts(self, text: str, to: str | None = None) -> list[tuple[str, str | None]]:
        """The passages of a text, each with the language that the whole is translated into."""
        check_text(text, "source", self.max_tokens)
        parts = self.tokenizer.parts(text)
        if len(parts) > 1:
            to = to or self.tokenizer.read(text).target_language
        return [(part, to) for part in parts]

    def read(self, text: str, to: str | None = None, pair: str | None = None, chat: bool = False) -> Prompt:
        """The tokens that the model would be given."""
        for name, given in (("to", to), ("pair", pair), ("chat", chat)):
            if given and name not in self.tokenizer.options:
                raise InputError(f"This {self.family} model has no use for `{name}`.")
        if to and to not in self.languages:
            raise InputError(f"This model cannot write {to!r}. Choose from: {', '.join(self.languages)}.")
        for part in (text, pair) if pair else (text,):
            check_text(part, "source", self.max_tokens)
        prompt = self.tokenizer.read(text, to, pair, chat)
        check_length(max(len(prompt.source), len(prompt.start)), "source", self.max_tokens)
        return prompt

    def _limit(self, prompt: Prompt, asked: int | None) -> int:
        """By default, room for any real translation; a model that loops is stopped."""
        translates = "cross" in self.kinds
        if asked is None:
            asked = 2 * len(prompt.source) + 16 if translates else CONTINUATION
        else:
            check_range("max_new_tokens", asked, int(translates), self.max_tokens)
        return min(asked, self.max_tokens - (0 if translates else len(prompt.start)))

    def _padded(self, rows: Sequence[Sequence[int]]) -> Tensor:
        return padded(rows, self.tokenizer.pad)

    def _drafts(
        self,
        prompts: Sequence[Prompt],
        switches: Switches = NO_SWITCHES,
        edits: Mapping[str, Edit] | None = None,
    ) -> Drafts:
        # While writing there is no future to see: only the recorded pass misses the look-ahead mask.
        network, probe = self.switched(
            replace(switches, without=set(switches.without) - {"look_ahead"}), edits
        )
        sources, starts = self._padded([p.source for p in prompts]), self._padded([p.start for p in prompts])
        # A user's edit is written for whole tensors, and not for the newest row alone.
        return Drafts(network, sources, starts, probe, self.tokenizer.banned, use_cache=not edits)

    def _write(
        self,
        drafts: Drafts,
        prefix: list[int],
        limit: int,
        beam: int,
        sampling: Sampling | None,
        on_token: Callable[[str], object] | None = None,
    ) -> tuple[list[int], Search | None]:
        for token in prefix:
            drafts.append(torch.tensor([token]))
        if beam > 1:
            search = beam_search(drafts, beam, self.tokenizer.ends, limit)
            return list(search.best.tokens), search

        def choose(logits: Tensor, step: int) -> Tensor:
            token = (sampling or greedy)(logits, step)
            if on_token:
                on_token(self.tokenizer.decode([*drafts.written[0], int(token)]))
            return token

        return generate(drafts, choose, self.tokenizer.ends, limit)[0], None

    def _write_all(self, prompts: list[Prompt], beam: int) -> list[list[int]]:
        limits = [self._limit(prompt, None) for prompt in prompts]
        if beam > 1:
            return [self._write(self._drafts(prompts), [], limits[0], beam, None)[0]]
        written = generate(self._drafts(prompts), greedy, self.tokenizer.ends, max(limits))
        return [tokens[:limit] for tokens, limit in zip(written, limits, strict=True)]

    def _record(
        self,
        sources: list[list[int]],
        targets: list[list[int]],
        wanted: Sequence[str],
        switches: Switches,
        edits: Mapping[str, Edit] | None = None,
    ) -> list[dict[str, Tensor]]:
        """One teacher-forced pass. The look-ahead mask makes it equal to the steps that wrote the text."""
        record = Selection([wanted] if isinstance(wanted, str) else wanted)
        network, probe = self.switched(switches, edits)
        network(self._padded(sources), self._padded(targets), replace(probe, record=record))
        for pattern in probe.edits:
            if not fnmatch.filter(record.offered, pattern):
                raise unknown_name(pattern, record.offered)
        # What all rows share, such as the positions, has a batch axis of size 1.
        return [
            {name: tensor[row if len(tensor) > 1 else 0] for name, tensor in record.items()}
            for row in range(len(sources))
        ]


class Selection(dict[str, Tensor]):
    """A record that keeps only the tensors that were asked for, and those that every run needs."""

    def __init__(self, patterns: Sequence[str]) -> None:
        always = ["*.weights", "*mask", "logits"]
        self.is_wanted = re.compile("|".join(map(fnmatch.translate, [*patterns, *always]))).match
        self.offered: list[str] = []

    def __setitem__(self, name: str, tensor: Tensor) -> None:
        self.offered.append(name)
        if self.is_wanted(name):
            super().__setitem__(name, tensor)
