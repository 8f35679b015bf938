"""Sentences that mark an [antecedent] and its [pronoun]: variants of labelled ones, and built ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from glassformer.files.pairs import Pair

from . import table
from .augmentation import Word, fill, find_slots, plural
from .frames import Fillers, filled, with_anyone

SWAPS = 0.45  # of the nouns
PRONOUNS = {
    "male": ("he", "him", "his", "他"),
    "female": ("she", "her", "her", "她"),
    "animal": ("it", "it", "its", "它"),
    "person": ("they", "them", "their", "他们"),
}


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


def with_rivals(glossary: Sequence[Word], count: int, fillers: Fillers, rng: Random) -> Iterator[Pair]:
    """Two nouns, of which either may be meant. Only gender or number tells, and never the place."""
    parts = defaultdict(list)
    for part, english, chinese in table("frames/rivals.tsv"):
        parts[part].append((english, chinese))
    sex = {english: kind for kind, words in table("frames/sexes.tsv") for english in words.split(",")}
    nouns = defaultdict(list)
    for word in glossary:
        nouns[sex.get(word.english, word.kind)].append(word)

    def phrase(kind: str, is_meant: bool) -> Pair:
        marked = "[{}]".format if is_meant else str
        if kind in ("male", "female") and rng.random() < 0.3:
            english, chinese = fillers["man" if kind == "male" else "woman"](rng)
            return marked(english), marked(chinese)
        word = rng.choice(nouns[kind])
        english, chinese = word.english, word.chinese
        if kind == "person":
            english, chinese = plural(english), chinese + "们"
        before = rng.choice([("the ", ""), ("the ", ""), ("my ", "我的"), ("your ", "你的")])
        return before[0] + marked(english), before[1] + marked(chinese)

    for _ in range(count):
        meant, rival = rng.sample(list(PRONOUNS), 2)
        a, b = rng.sample([phrase(meant, is_meant=True), phrase(rival, is_meant=False)], 2)
        event, sequel, link = (rng.choice(parts[part]) for part in ("event", "sequel", "link"))
        it, them, its, ta = (f"[{pronoun}]" for pronoun in PRONOUNS[meant])
        english = link[0].format(
            event=event[0].format(a=a[0], b=b[0]), sequel=sequel[0].format(it=it, them=them, its=its)
        )
        chinese = link[1].format(
            event=event[1].format(a=a[1], b=b[1]), sequel=sequel[1].format(it=ta, them=ta, its=ta + "的")
        )
        yield english[0].upper() + english[1:], chinese
