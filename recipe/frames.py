"""Sentence frames such as "{person} has {count} cats", and pairs made by filling them in."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from random import Random

import regex

from glassformer.files.pairs import Pair

from .numbers import in_characters, in_words

Fillers = Mapping[str, Callable[[Random], Pair]]
PLACEHOLDER = regex.compile(r"\{([a-z_]+)\d?\}")
# Tatoeba's favourites. A sentence about them can be about anyone.
STOCK_NAMES = [
    ("Tom", "汤姆", "{man}"),
    ("John", "约翰", "{man2}"),
    ("Mary", "玛丽", "{woman}"),
    ("Boston", "波士顿", "{city}"),
]
QUANTITIES = {in_words(n): "两" if n == 2 else in_characters(n) for n in range(2, 100)}
_BEFORE_PLURAL = regex.compile(rf"(?<![\w-])(?:{'|'.join(QUANTITIES)})(?= [a-z]+s\b)")
_NUMERAL = regex.compile("[零一二两三四五六七八九十百千万亿]+")


def filled(frame: Pair, fillers: Fillers, rng: Random) -> Pair:
    english, chinese = frame
    for placeholder, kind in {found[0]: found[1] for found in PLACEHOLDER.finditer(english)}.items():
        english_value, chinese_value = fillers[kind](rng)
        english, chinese = (
            english.replace(placeholder, english_value),
            chinese.replace(placeholder, chinese_value),
        )
    english = english.replace("m..", "m.")
    return english[0].upper() + english[1:] if frame[0][-1] in ".?!" else english, chinese


def fillings(frames: Sequence[Pair], count: int, fillers: Fillers, rng: Random) -> Iterator[Pair]:
    return (filled(frame, fillers, rng) for frame in rng.choices(frames, k=count))


def alone(*kinds: str) -> list[Pair]:
    return [(f"{{{kind}}}", f"{{{kind}}}") for kind in kinds]


def with_anyone(pair: Pair) -> Pair:
    english, chinese = pair
    for name, chinese_name, placeholder in STOCK_NAMES:
        if chinese_name in chinese and f"{chinese_name}·" not in chinese:
            english, found = regex.subn(rf"\b{name}\b", placeholder, english)
            chinese = chinese.replace(chinese_name, placeholder) if found else chinese
    return english, chinese


def name_frames(pairs: Iterable[Pair]) -> list[Pair]:
    return [frame for pair in pairs if (frame := with_anyone(pair)) != pair]


def quantity_frames(pairs: Iterable[Pair]) -> Iterator[Pair]:
    """From sentences that count one thing, in words on both sides."""
    for english, chinese in pairs:
        counted = _BEFORE_PLURAL.findall(english)
        if len(counted) == 1 and _NUMERAL.findall(chinese) == [QUANTITIES[counted[0]]]:
            yield _BEFORE_PLURAL.sub("{count}", english), _NUMERAL.sub("{count}", chinese)
