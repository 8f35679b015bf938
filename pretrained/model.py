"""A network with its tokenizer: text goes in, and a run or a translation comes out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import torch

from glassformer.core import (
    Edit,
    Head,
    Positions,
    Probe,
    Sampling,
    Stack,
    Switches,
    Transformer,
    attention_at,
    combined,
    untrained,
    without_norms,
)
from glassformer.errors import InputError

from .breaking import altered, checked, refuse_overflow, removable_parts
from .checks import check_decoding, check_length, check_text, check_type, listed, whole_number
from .findings import Finding
from .recording import Recording
from .run import Run, check_kind
from .tokens import Prompt, Tokenizer, padded
from .translating import Translation, translate
from .user_edits import guarded
from .writing import begin, most_tokens, rule_name, write_one

if TYPE_CHECKING:
    from pandas import DataFrame

NO_SWITCHES = Switches()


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
    pronoun_head: tuple[int, int] | None = None  # the encoder's head that was trained to find antecedents
    _networks: dict[frozenset[str], Transformer] = field(default_factory=dict, init=False, repr=False)

    def __getstate__(self) -> dict[str, object]:
        """An untrained copy's matrices share one strip of numbers, which pickle would write for each."""
        return vars(self) | {"_networks": {}}

    @property
    def guided_heads(self) -> dict[str, tuple[int, int]]:
        """By kind of attention, the head that was taught its job."""
        heads = {"cross": self.alignment_head, "encoder": self.pronoun_head}
        return {kind: head for kind, head in heads.items() if head}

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
        limit = most_tokens(self, prompt, max_new_tokens)
        check_decoding(beam, sampling)
        check_type("on_token", on_token, Callable | None, "a function")
        last = self.network.table.num_embeddings - 1
        prefix = [
            whole_number("A token of the prefix", each, 0, last) for each in listed("prefix", prefix, "ids")
        ]
        switches, edits = checked(switches, self, off), guarded(edits)
        prompt = altered(prompt, switches, self)
        if not self.network.decoder and (target is not None or beam > 1 or sampling or prefix):
            raise InputError("This model has no decoder, so it writes nothing. For two sentences, use pair=.")
        written = prefix[:limit] if target is None else self._read_target(target, prompt)

        sources = padded([prompt.source], self.tokenizer.pad)
        recording, search = Recording(*self.switched(switches, edits), sources, record), None
        if self.network.decoder and target is None:
            if ends := [index for index, token in enumerate(written) if token in self.tokenizer.ends]:
                written = written[: ends[0] + 1]
            else:
                drafts = begin(self, recording.memory, [prompt], switches, edits)
                written, search = write_one(drafts, self.tokenizer, limit, beam, written, sampling, on_token)
        # A lone decoder reads all that it wrote. In a translator, each row predicts one token of the output.
        read = (prompt.start + written)[: -1 if prompt.source else None]
        [tensors] = recording.finish(padded([read], self.tokenizer.pad))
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
            recorded=tensors,
            search=search,
            model=self,
            switches=switches,
            edited=tuple(edits),
            rule=rule_name(target, beam, sampling),
            forced=min(len(prefix), len(written)),
        )

    @torch.inference_mode()
    def together(
        self, runs: Sequence[Run], record: Sequence[str] = ("*",), switches: Switches = NO_SWITCHES
    ) -> list[Run]:
        """The same tokens again as one batch, under these switches. Each run keeps its padding in view."""
        runs, switches = listed("runs", runs, "runs"), checked(switches, self)
        if not runs:
            raise InputError("together() needs at least one run.")
        for run in runs:
            self.check_own(run)
        sources = padded([run.source_ids for run in runs], self.tokenizer.pad)
        targets = padded([run.target_ids for run in runs], self.tokenizer.pad)
        records = Recording(*self.switched(switches), sources, record).finish(targets)
        return [
            replace(run, source_ids=source, target_ids=target, recorded=tensors, switches=switches, edited=())
            for run, source, target, tensors in zip(
                runs, sources.tolist(), targets.tolist(), records, strict=True
            )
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
        return translate(self, lines, to, beam, progress)

    @torch.inference_mode()
    def rank_heads(
        self, texts: str | Run | Sequence[str | Run], progress: Callable[[int, int], object] = lambda *_: None
    ) -> "DataFrame":
        """Each head's loss in log-probability per token when it is off, with a 95% interval."""
        from .ranking import rank_heads  # it brings pandas, which a translation need not wait for

        check_type("progress", progress, Callable, "a function")
        texts = [texts] if isinstance(texts, str | Run) else listed("texts", texts, "texts or runs")
        return rank_heads(self, texts, progress)

    def check_own(self, run: Run) -> None:
        """Another model's token ids would mean other words here."""
        check_type("A run", run, Run, "what model.run() returns")
        ids = [token for token in (*run.source_ids, *run.target_ids) if token >= 0]
        is_known = max(ids) < self.network.table.num_embeddings and run.model.kinds == self.kinds
        if not is_known or self.tokenizer.spell(ids) != run.tokenizer.spell(ids):
            raise InputError(
                f"That run is of {run.model.name}, which has other tokens. Run its text with this model."
            )

    def switched(
        self, switches: Switches, edits: Mapping[str, Edit] | None = None
    ) -> tuple[Transformer, Probe]:
        """The network and the probe that these switches make."""
        rebuilt = frozenset(switches.without) & {"norm", "training"}
        if rebuilt not in self._networks:
            network = untrained(self.network) if "training" in rebuilt else self.network
            self._networks[rebuilt] = without_norms(network) if "norm" in rebuilt else network
        guards = [("*.states", refuse_overflow)] if "norm" in rebuilt else []
        all_edits = combined([*(edits or {}).items(), *switches.edits(self.network), *guards])
        return self._networks[rebuilt], Probe(all_edits)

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
        check_type("to", to, str | None, "a language's code")
        if to and to not in self.languages:
            raise InputError(f"This model cannot write {to!r}. Choose from: {', '.join(self.languages)}.")
        for part in (text, pair) if pair else (text,):
            check_text(part, "source", self.max_tokens)
        prompt = self.tokenizer.read(text, to, pair, chat)
        check_length(max(len(prompt.source), len(prompt.start)), "source", self.max_tokens)
        return prompt

    def _read_target(self, target: str, prompt: Prompt) -> list[int]:
        check_text(target, "target", self.max_tokens)
        tokens = self.tokenizer.target(target)
        check_length(len(tokens) + (0 if prompt.source else len(prompt.start)), "target", self.max_tokens)
        return tokens
