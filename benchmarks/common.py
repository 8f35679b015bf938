"""Texts and clocks."""

import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from statistics import median
from typing import TypeVar

from glassformer import Model

from .serving import ROOT

BERT = "google-bert/bert-base-uncased"
Input = TypeVar("Input")
_dice = random.Random()  # unseeded: no text can have been tuned to, or be in a cache


def sentences(count: int) -> list[str]:
    """Different everyday sentences, a fresh draw at each call."""
    files = (ROOT / "recipe/written").glob("*.tsv")
    english = {line.partition("\t")[0] for path in files for line in path.read_text("utf-8").splitlines()}
    return _dice.sample(sorted(text for text in english if text.count(" ") >= 4), count)


def texts_of_length(model: Model, tokens: int, count: int, task: str = "") -> list[str]:
    """Each is one sentence of exactly so many tokens."""

    def length(words: list[str]) -> int:
        prompt = model.tokenizer.read(task + " ".join(words))
        return len(prompt.source or prompt.start)

    supply = iter(word for word in " ".join(sentences(20_000)).lower().split() if word.isalpha())
    texts: list[str] = []
    while len(texts) < count:
        words = [next(supply) for _ in range(max(1, tokens // 2 - 8))]
        while length(words) < tokens:
            words.append(next(supply))
        texts += [task + " ".join(words)] * (length(words) == tokens)
    return texts


def once(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def timed[Input](work: Callable[[Input], object], inputs: Iterable[Input]) -> float:
    """The median in seconds, after a first call to warm up."""
    return median([once(lambda: work(each)) for each in inputs][1:])  # noqa: B023


def process_seconds(*arguments: object) -> float:
    command = [sys.executable, *map(str, arguments)]
    return once(lambda: subprocess.run(command, check=True, capture_output=True))
