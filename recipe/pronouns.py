"""Many sentences from each one that marks an [antecedent] and its [pronoun], by swapping nouns and names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from glassformer.files.pairs import Pair

from . import table
from .augmentation import Word, fill, find_slots
from .frames import Fillers, filled, with_anyone

SWAPS = 0.45  # of the nouns


def variants(
    pairs: Sequence[Pair], glossary: Sequence[Word], times: int, fillers: Fillers, rng: Random
) -> Iterator[Pair]:
    """A noun gives way only to one that takes the same pronoun, so the labels stay true."""
    sex = {english: kind for kind, words in table("frames/sexes.tsv") for english in words.split(",")}
    nouns = [Word(word.english, word.chinese, sex.get(word.english, word.kind)) for word in glossary]
    nouns = [noun for noun in nouns if noun.kind not in ("colour", "trait", "body")]
    by_kind = defaultdict(list)
    for noun in nouns:
        by_kind[noun.kind].append(noun)
    for pair in pairs:
        swappable = [slot.word for slots in find_slots([pair], nouns).values() for slot in slots]
        for _ in range(times):
            variant = pair
            for noun in (noun for noun in swappable if rng.random() < SWAPS):
                for slot in find_slots([variant], [noun])[noun.kind][:1]:
                    variant = fill(slot, rng.choice(by_kind[noun.kind]))
            yield filled(with_anyone(variant), fillers, rng)
