"""A network with its tokenizer, as it comes from disk."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from glassformer.core import Positions, Stack, Transformer, attention_at
from glassformer.errors import InputError

from .head_roles import Finding
from .tokenizers.base import Tokenizer


@dataclass(frozen=True, eq=False)
class Pretrained:
    """It keeps nothing about a run, so any number of threads may share it."""

    network: Transformer = field(repr=False)
    tokenizer: Tokenizer = field(repr=False)
    family: str
    max_tokens: int  # in the encoder, and in the decoder
    name: str
    alignment_head: tuple[int, int] | None = None  # the cross-attention head that was trained to align words
    pronoun_head: tuple[int, int] | None = None  # the encoder's head that was trained to find antecedents
    examples: Mapping[str, list[str]] = field(default_factory=dict, repr=False)
    findings: Sequence[Finding] = field(default=(), repr=False)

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

    @property
    def guided_heads(self) -> dict[str, tuple[int, int]]:
        """By kind of attention, the head that was taught its job."""
        heads = {"cross": self.alignment_head, "encoder": self.pronoun_head}
        return {kind: head for kind, head in heads.items() if head}

    def layers(self, kind: str) -> int:
        return len(self._stack(kind).layers)

    def heads(self, kind: str) -> int:
        self.check_kind(kind)
        return attention_at(self.network, kind, 0).heads.number

    def check_kind(self, kind: str) -> None:
        if kind not in self.kinds:
            raise InputError(f"This model has no {kind!r} attention. Choose from: {', '.join(self.kinds)}.")

    def _stack(self, kind: str) -> Stack:
        self.check_kind(kind)
        stack = self.network.encoder if kind == "encoder" else self.network.decoder
        assert stack
        return stack
