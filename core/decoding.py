"""Writing a sentence, one token at a time: the model scores, and a rule chooses."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

from .attention import Cache
from .layers import Memory
from .probe import NO_PROBE, Probe
from .transformer import Transformer

# From logits [batch, vocabulary] and the step's number, to one token for each row.
Choose = Callable[[Tensor, int], Tensor]


class Drafts:
    """A batch of unfinished sentences, and what the model has already computed for them."""

    def __init__(
        self,
        model: Transformer,
        memory: Memory | None,
        start: Tensor,
        probe: Probe = NO_PROBE,
        banned: Sequence[int] = (),
        use_cache: bool = True,
    ) -> None:
        """`start` [batch, length] is a start token, or a prompt. With the cache, a step computes one row."""
        self.use_cache = use_cache
        self.model = model
        self.probe = probe
        self.banned = list(banned)
        self.memory = memory
        self.tokens = start
        self.start_length = start.size(1)
        self.cache: Cache = {}
        self.cached = 0

    @property
    def step(self) -> int:
        return self.tokens.size(1) - self.start_length

    @property
    def written(self) -> list[list[int]]:
        return self.tokens[:, self.start_length :].tolist()

    def logits(self) -> Tensor:
        """Read the newest tokens, and score those that might follow. -> [batch, vocabulary]"""
        if not self.use_cache:
            self.cache, self.cached = {}, 0
        states = self.model.decode(self.tokens, self.memory, self.cache, self.probe, self.cached)
        self.cached = self.tokens.size(1)
        return self.model.predict(states[:, -1:] if self.use_cache else states, self.probe)[:, -1]

    def next_logits(self) -> Tensor:
        """The same, with no chance for a banned token."""
        logits = self.logits()
        return logits.index_fill(1, torch.tensor(self.banned), -torch.inf) if self.banned else logits

    def append(self, tokens: Tensor) -> None:
        self.tokens = torch.cat([self.tokens, tokens[:, None]], dim=1)

    def keep(self, rows: Tensor | list[int]) -> None:
        """Go on with these rows only. A row named twice is copied."""
        kept = partial(torch.index_select, dim=0, index=torch.as_tensor(rows, dtype=torch.long))
        self.tokens = kept(self.tokens)
        self.memory = self.memory and Memory(kept(self.memory.states), kept(self.memory.mask))
        self.cache = {block: (kept(keys), kept(values)) for block, (keys, values) in self.cache.items()}


def greedy(logits: Tensor, step: int) -> Tensor:
    """Take the likeliest token."""
    return logits.argmax(dim=-1)


@dataclass(frozen=True)
class Sampling:
    """Draw a token at random, from a distribution that is first sharpened or trimmed."""

    temperature: float = 1.0
    top_k: int = 0  # keep the k likeliest; 0 keeps all
    top_p: float = 1.0  # keep the fewest whose probabilities reach p
    seed: int = 0

    def probabilities(self, logits: Tensor) -> Tensor:
        ranked, order = logits.sort(dim=-1, descending=True, stable=True)
        ranked = (ranked - ranked[..., :1]) / self.temperature
        if self.top_k:
            ranked[..., self.top_k :] = -torch.inf
        if self.top_p < 1:
            chances = ranked.softmax(dim=-1)
            ranked = ranked.masked_fill(chances.cumsum(dim=-1) - chances >= self.top_p, -torch.inf)
        return torch.zeros_like(logits).scatter(-1, order, ranked.softmax(dim=-1))

    def __call__(self, logits: Tensor, step: int) -> Tensor:
        # Each step has its own seed, so forcing one token leaves the luck of the others alone.
        rng = torch.Generator().manual_seed(hash((self.seed, step)))
        return self.probabilities(logits).multinomial(1, generator=rng)[:, 0]


def generate(drafts: Drafts, choose: Choose, ends: Collection[int], limit: int) -> list[list[int]]:
    """Extend each draft until it ends or has `limit` tokens. -> each one's tokens after the start"""
    outputs = drafts.written
    unfinished = outputs
    while unfinished and drafts.step < limit:
        tokens = choose(drafts.next_logits(), drafts.step)
        drafts.append(tokens)
        for output, token in zip(unfinished, tokens.tolist(), strict=True):
            output.append(token)
        going_on = [row for row, output in enumerate(unfinished) if output[-1] not in ends]
        if len(going_on) < len(unfinished):
            unfinished = [unfinished[row] for row in going_on]
            drafts.keep(going_on)
    return outputs
