"""New pairs from old ones: a word is swapped for another of its kind on both sides, or two are joined.

A rare word then stands in many sentences, and the model learns to read the source, not to guess.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

import regex
import rjieba

from glassformer.files.pairs import Pair

COUNTABLE = {"animal", "building", "furniture", "instrument", "object", "person", "male", "female", "vehicle"}
# Such a word belongs to one noun (三本书), and would be wrong before most others.
MEASURE_WORD = regex.compile(r"[一二两三四五几这那每\d][^个些是的里儿]的?\[?$")
NUMBER = regex.compile(r"\d+")
CONJUNCTIONS = [(", and", "")] * 4 + [(", but", "但是"), (", so", "所以"), (" because", "因为")]


@dataclass(frozen=True)
class Word:
    english: str
    chinese: str
    kind: str


@dataclass(frozen=True)
class Slot:
    pair: Pair
    found: str  # the English as it stands in the sentence
    word: Word


def plural(noun: str) -> str:
    irregular = {"man": "men", "child": "children", "mouse": "mice", "goose": "geese", "lf": "lves"}
    for ending, replacement in irregular.items():
        if noun.endswith(ending):
            return noun.removesuffix(ending) + replacement
    if noun.endswith(("sheep", "fish", "deer")) or regex.search(r"[^su]s$", noun):
        return noun
    if regex.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def find_slots(pairs: Iterable[Pair], words: Iterable[Word]) -> dict[str, list[Slot]]:
    """By kind, each place where a word stands just once in the English, and just once in the Chinese."""
    by_chinese = defaultdict(list)
    for word in words:
        by_chinese[word.chinese].append(word)
    slots = defaultdict(list)
    for pair in pairs:
        english, chinese = pair
        for token in rjieba.cut(chinese, False):
            for word in by_chinese.get(token, ()) if chinese.count(token) == 1 else ():
                for form in [word.english, plural(word.english)][: 1 + (word.kind in COUNTABLE)]:
                    parts = regex.split(rf"\b{form}\b", english) if form in english else []
                    if len(parts) == 2 and _fits(word, chinese.partition(token)[0]):
                        slots[word.kind].append(Slot(pair, form, word))
    return slots


def _fits(word: Word, chinese_before: str) -> bool:
    return word.kind not in {"object", "food", "furniture"} or not MEASURE_WORD.search(chinese_before)


def fill(slot: Slot, word: Word) -> Pair:
    english, chinese = slot.pair
    before, after = regex.split(rf"\b{slot.found}\b", english)
    new = word.english if slot.found == slot.word.english else plural(word.english)
    article = "n " if regex.match(r"[aeio]|u(?!ni|s)", new, regex.I) else " "
    english = regex.sub(r"(?<=\b[Aa])n? (?=\[?$)", article, before) + new + after
    return english[0].upper() + english[1:], chinese.replace(slot.word.chinese, word.chinese)


def swapped_words(
    slots: dict[str, list[Slot]], words: Iterable[Word], times: int, rng: Random
) -> Iterator[Pair]:
    for word in words:
        for slot in rng.choices(slots[word.kind], k=times) if slots[word.kind] else ():
            yield fill(slot, word)


def swapped_numbers(pairs: Sequence[Pair], count: int, rng: Random) -> Iterator[Pair]:
    def numbers(text: str) -> list[str]:
        return sorted(NUMBER.findall(text))

    # "1 day" and "2nd" would not stay grammatical.
    awkward = regex.compile(r"\b1\b|\d[a-z]")
    usable = [
        p for p in pairs if numbers(p[0]) and numbers(p[0]) == numbers(p[1]) and not awkward.search(p[0])
    ]
    for english, chinese in rng.choices(usable, k=count):
        for old in dict.fromkeys(numbers(english)):
            digits = len(old) + (rng.randint(1, 4) if rng.random() < 0.3 else 0)
            new = str(rng.randrange(max(2, 10 ** (digits - 1)), 10**digits))
            english, chinese = (regex.sub(rf"(?<!\d){old}(?!\d)", new, text) for text in (english, chinese))
        yield english, chinese


def joined_clauses(pairs: Sequence[Pair], count: int, rng: Random) -> Iterator[Pair]:
    """Two statements as one sentence. The second cannot be guessed from the first, so it must be read."""
    statement = regex.compile(r"(?:I|You|He|She|It|We|They|The|My|This|Tom)\b[\w' ]{5,32}\.")
    usable = [pair for pair in pairs if statement.fullmatch(pair[0]) and regex.fullmatch(r"\w+。", pair[1])]
    for _ in range(count):
        (first, first_chinese), (second, second_chinese) = rng.sample(usable, 2)
        second = second if regex.match(r"(?:I|Tom)\b", second) else second[0].lower() + second[1:]
        link, link_chinese = rng.choice(CONJUNCTIONS)
        yield f"{first[:-1]}{link} {second}", f"{first_chinese[:-1]}，{link_chinese}{second_chinese}"
