"""From sentence pairs to an endless stream of batches: both directions, untidy, and joined."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate

import numpy as np
import regex
import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from glassformer.files.pairs import Pair
from glassformer.pretrained import END, MAX_TOKENS, PAD, STOPS, BilingualTokenizer, with_gaps

from .aligner import Links
from .antecedents import ANTECEDENT, PRONOUN

DROP_STOP = 0.25  # of sources lose their final stop; the target keeps its own
RESPELL = 0.15  # of sources are cut into smaller pieces (BPE-dropout, Provilkov et al. 2020)
RECASE = 0.02  # of sources have one word in capitals, or with a capital, for no reason
JOIN = 0.15  # of sentences are followed by another
PARAGRAPH = 0.006  # of sentences start a run of up to 11
END_LINK = -1
COMMON = 0.001  # of all tokens. A link to a commoner one, such as "the", counts for less
COUNTED = 50_000  # pairs are enough to tell which tokens are common


@dataclass(frozen=True)
class Batch:
    source: Tensor  # [batch, keys]
    target: Tensor  # [batch, queries + 1], from the start token to the end token
    aligned: Tensor  # [batch, queries, keys]: a key's worth, if it translates what the row predicts
    antecedents: Tensor | None = None  # [batch, keys, keys]: 1 from a marked pronoun to its antecedent


@dataclass
class Example:
    source: list[int]
    target: list[int]
    source_links: list[int]
    target_links: list[int]
    source_marks: list[int] = field(default_factory=list)

    def __len__(self) -> int:
        return max(len(self.source), len(self.target) - 1)


class Batches:
    def __init__(
        self,
        pairs: Sequence[Pair],
        links: Mapping[Pair, Links],
        marks: Mapping[str, bytes],
        tokenizer: BilingualTokenizer,
        seed: int,
    ) -> None:
        self.pairs = pairs
        self.links = links
        self.marks = marks
        self.tokenizer = tokenizer
        self.random = random.Random(seed)
        self.as_read = cache(lambda text: with_gaps(tokenizer.casing(text)))
        self.as_written = cache(tokenizer.encode)
        self.whole_sentences: list[Pair] = []
        self.capitalised = _capitalised(pairs)
        counted = pairs[:: 1 + len(pairs) // COUNTED]
        counts = Counter(token for pair in counted for text in pair for token in self.as_written(text))
        shares = torch.tensor([counts[token] for token in range(len(tokenizer.spellings))]) / counts.total()
        self.worth = (COMMON / shares).sqrt().clamp(0.2, 1)
        self.worth[END] = 0.2

    def stream(self, tokens: int, device: str = "cpu", workers: int = 0) -> Iterator[Batch]:
        """Each batch has about `tokens` tokens a side, and rows of like length.

        A GPU learns faster than one process can cut sentences into pieces, so `workers` may share the pairs.
        """
        tables = DataLoader(
            _Tables(self, tokens),
            batch_size=None,
            collate_fn=np.asarray,  # a small array crosses a pipe faster than a tensor is shared
            num_workers=workers,
            multiprocessing_context="fork" if workers else None,
            prefetch_factor=8 if workers else None,
        )
        worth = self.worth.to(device)
        for table in map(torch.from_numpy, tables):
            yield _batch(table if worth.is_cpu else table.pin_memory().to(device, non_blocking=True), worth)

    def tables(self, tokens: int, part: int, parts: int) -> Iterator[np.ndarray]:
        self.random.seed(self.random.getrandbits(64) + part)
        pairs = self.pairs[part::parts]
        self.whole_sentences = [pair for pair in pairs if all(text[-1] in STOPS for text in pair)]
        waiting: dict[int, list[Example]] = defaultdict(list)
        rows = [(pair, side) for pair in pairs for side in (0, 1)]
        while True:
            self.random.shuffle(rows)
            for pair, side in rows:
                example = self.example(pair, side)
                length = _rounded_up(len(example))
                waiting[length].append(example)
                if len(waiting[length]) >= tokens // length:
                    yield _table(waiting.pop(length), length)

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
            example.source_marks += self._link_numbers(source, self.marks.get(pair[side], b""), index)
        example.source.append(END)
        example.target.append(END)
        example.source_links.append(END_LINK)
        example.target_links.append(END_LINK)
        return example

    def _source(self, text: str, is_last: bool) -> list[int]:
        text = self.as_read(text)
        if is_last and self.random.random() < DROP_STOP:
            text = text.rstrip(STOPS) or text
        if self.random.random() < RECASE:
            text = self._recased(text)
        if self.random.random() < RESPELL:
            return list(self.tokenizer.pieces.encode(text, enable_sampling=True, alpha=0.1))
        return list(self.tokenizer.pieces.encode(text))

    def _recased(self, text: str) -> str:
        if not (words := list(regex.finditer(r"(?<= )[a-z]+\b", text))):
            return text
        word = self.random.choice(words)
        form = self.random.choice([str.upper, str.title])(word[0])
        # Not where that makes another word, as US is.
        return text if form in self.capitalised else text[: word.start()] + form + text[word.end() :]

    def _link_numbers(self, tokens: list[int], links: bytes, sentence: int) -> list[int]:
        """A token has the link of its last byte. Each sentence of a row has numbers of its own."""
        if not links:
            return [0] * len(tokens)
        ends = accumulate(len(self.tokenizer.spellings[token]) for token in tokens)
        return [
            links[end - 1] + 256 * sentence if end <= len(links) and links[end - 1] else 0 for end in ends
        ]


@dataclass
class _Tables(IterableDataset[np.ndarray]):
    batches: Batches
    tokens: int

    def __iter__(self) -> Iterator[np.ndarray]:
        worker = get_worker_info()
        return self.batches.tables(self.tokens, *((worker.id, worker.num_workers) if worker else (0, 1)))


def _capitalised(pairs: Sequence[Pair]) -> set[str]:
    """Words that often have capitals inside a sentence, and so have a sense of their own."""
    inside = regex.compile(r"(?<=[a-z] )[A-Z][A-Za-z]+\b(?! [A-Z])")
    counts = Counter(word for pair in set(pairs) for text in pair for word in inside.findall(text))
    return {word for word, count in counts.items() if count >= 20}


def _rounded_up(length: int) -> int:
    """To one of a few lengths. Torch keeps a kernel for each shape, and they add up to gigabytes."""
    step = 1 if length <= 16 else 2 if length <= 24 else 4 if length <= 48 else 16 if length <= 128 else 64
    return length + -length % step


def _table(examples: list[Example], length: int) -> np.ndarray:
    """Each field of each example, padded. -> [fields, batch, length + 1]"""
    table = np.full((len(vars(examples[0])), len(examples), length + 1), PAD, np.int32)
    for row, example in enumerate(examples):
        for index, numbers in enumerate(vars(example).values()):
            table[index, row, : len(numbers)] = numbers
    return table


def _batch(table: Tensor, worth: Tensor) -> Batch:
    table = table.long()
    source, _, keys, predicted, marks = table[:, :, :-1]
    predicted, is_pronoun = predicted[:, :, None], marks[:, :, None] % 256 == PRONOUN
    return Batch(
        source=source,
        target=table[1],
        aligned=((predicted == keys[:, None, :]) & (predicted != 0)) * worth[source][:, None, :],
        antecedents=(is_pronoun & (marks[:, None, :] == marks[:, :, None] - PRONOUN + ANTECEDENT)).float(),
    )
