"""From sentence pairs to an endless stream of batches: both directions, untidy, and joined."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

import torch
from torch import Tensor

from ..bilingual import END, MAX_TOKENS, PAD, BilingualTokenizer
from ..text import STOPS, with_gaps
from ..tokens import padded
from .aligner import Links
from .pairs import Pair

DROP_STOP = 0.25  # of sources lose their final stop; the target keeps its own
RESPELL = 0.15  # of sources are cut into smaller pieces (BPE-dropout, Provilkov et al. 2020)
JOIN = 0.22  # of sentences are followed by another
PARAGRAPH = 0.006  # of sentences start a run of up to 11
END_LINK = -1
COMMON = 0.001  # of all tokens. A link to a commoner one, such as "the", counts for less


@dataclass(frozen=True)
class Batch:
    source: Tensor  # [batch, keys]
    target: Tensor  # [batch, queries + 1], from the start token to the end token
    aligned: Tensor  # [batch, queries, keys]: a key's worth, if it translates what the row predicts


@dataclass
class Example:
    source: list[int]
    target: list[int]
    source_links: list[int]
    target_links: list[int]

    def __len__(self) -> int:
        return max(len(self.source), len(self.target) - 1)


class Batches:
    def __init__(
        self, pairs: Sequence[Pair], links: Mapping[Pair, Links], tokenizer: BilingualTokenizer, seed: int
    ) -> None:
        self.pairs = pairs
        self.links = links
        self.tokenizer = tokenizer
        self.random = random.Random(seed)
        self.as_read = cache(lambda text: with_gaps(tokenizer.casing(text)))
        self.as_written = cache(tokenizer.encode)
        self.whole_sentences = [pair for pair in pairs if all(text[-1] in STOPS for text in pair)]
        counts = Counter(token for pair in pairs for text in pair for token in self.as_written(text))
        shares = torch.tensor([counts[token] for token in range(len(tokenizer.spellings))]) / counts.total()
        self.worth = (COMMON / shares).sqrt().clamp(0.2, 1)
        self.worth[END] = 0.2

    def stream(self, tokens: int) -> Iterator[Batch]:
        """Each batch has about `tokens` tokens a side, and rows of like length."""
        waiting: dict[int, list[Example]] = defaultdict(list)
        rows = [(pair, side) for pair in self.pairs for side in (0, 1)]
        while True:
            self.random.shuffle(rows)
            for pair, side in rows:
                example = self.example(pair, side)
                length = _rounded_up(len(example))
                waiting[length].append(example)
                if len(waiting[length]) >= tokens // length:
                    yield _collate(waiting.pop(length), length, self.worth)

    def example(self, pair: Pair, side: int) -> Example:
        pairs = [pair]
        if all(text[-1] in STOPS for text in pair):
            if self.random.random() < PARAGRAPH:
                pairs += self.random.choices(self.whole_sentences, k=self.random.randint(2, 10))
            while self.random.random() < JOIN:
                pairs.append(self.random.choice(self.whole_sentences))
        example = Example([], [self.tokenizer.start(self.tokenizer.languages[1 - side])], [], [])
        for index, pair in enumerate(pairs):
            source = self._source(pair[side], is_last=index == len(pairs) - 1)
            target = self.as_written(pair[1 - side])
            if index and len(example) + max(len(source), len(target)) >= MAX_TOKENS:
                break
            links = self.links.get(pair, (b"", b""))
            example.source += source
            example.target += target
            example.source_links += self._link_numbers(source, links[side], index)
            example.target_links += self._link_numbers(target, links[1 - side], index)
        example.source.append(END)
        example.target.append(END)
        example.source_links.append(END_LINK)
        example.target_links.append(END_LINK)
        return example

    def _source(self, text: str, is_last: bool) -> list[int]:
        text = self.as_read(text)
        if is_last and self.random.random() < DROP_STOP:
            text = text.rstrip(STOPS) or text
        if self.random.random() < RESPELL:
            return list(self.tokenizer.pieces.encode(text, enable_sampling=True, alpha=0.1))
        return list(self.tokenizer.pieces.encode(text))

    def _link_numbers(self, tokens: list[int], links: bytes, sentence: int) -> list[int]:
        """A token has the link of its last byte. Each sentence of a row has numbers of its own."""
        ends = accumulate(len(self.tokenizer.spellings[token]) for token in tokens)
        return [
            links[end - 1] + 256 * sentence if end <= len(links) and links[end - 1] else 0 for end in ends
        ]


def _rounded_up(length: int) -> int:
    """To one of a few lengths. Torch keeps a kernel for each shape, and they add up to gigabytes."""
    step = 1 if length <= 16 else 2 if length <= 24 else 4 if length <= 48 else 16 if length <= 128 else 64
    return length + -length % step


def _collate(examples: list[Example], length: int, worth: Tensor) -> Batch:
    source = padded([example.source for example in examples], PAD, length)
    predicted = padded([example.target_links for example in examples], PAD, length)[:, :, None]
    keys = padded([example.source_links for example in examples], PAD, length)[:, None, :]
    return Batch(
        source=source,
        target=padded([example.target for example in examples], PAD, length + 1),
        aligned=((predicted == keys) & (predicted != 0)) * worth[source][:, None, :],
    )
