"""Random people and places, each named in English and in Chinese."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import accumulate
from random import Random

import regex
from faker import Faker
from faker.providers.person.zh_CN import Provider as ChinesePeople
from pypinyin import lazy_pinyin

from glassformer.files.pairs import Pair

from . import table
from .augmentation import Word

# As family names, these characters are not read in their usual way.
FAMILY_READINGS = {
    "曾": "zeng",
    "单": "shan",
    "解": "xie",
    "朴": "piao",
    "仇": "qiu",
    "区": "ou",
    "查": "zha",
}
FAMILY_READINGS |= {"乐": "yue", "翟": "zhai", "覃": "qin", "缪": "miao", "吕": "lu"}
DOUBLE_FAMILY_NAMES = ["欧阳", "司马", "诸葛", "上官", "司徒", "慕容", "皇甫", "夏侯", "东方", "令狐"]
LOCALES = ["en_US", "en_US", "en_US", "en_GB", "en_IN", "de_DE", "fr_FR", "es_ES", "it_IT"]
# The first level of GB 2312: every character in common use, so that any name has a sound.
COMMON_CHARACTERS = b"".join(
    bytes([row, cell]) for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF)
).decode("gb2312", "ignore")


def pinyin(characters: str) -> str:
    first, *rest = (lazy_pinyin(character)[0].replace("v", "u") for character in characters)
    return str(first.title() + "".join("'" * (syllable[0] in "aeo") + syllable for syllable in rest))


class Ranked:
    """Draws from a list whose commonest come first, and still reaches the last."""

    def __init__(self, items: Iterable[Pair]) -> None:
        self.items = list(items)
        self.totals = list(accumulate(1 / (rank + len(self.items) / 12) for rank in range(len(self.items))))

    def __call__(self, rng: Random) -> Pair:
        return rng.choices(self.items, cum_weights=self.totals)[0]


class Names:
    def __init__(self, glossary: Iterable[Word], seed: int) -> None:
        listed = defaultdict(list)
        for english, chinese, kind in [*table("frames/foreign_names.tsv"), *table("frames/places.tsv")]:
            listed[kind].append((english, chinese))
        for word in glossary:
            listed[word.kind].append((word.english, word.chinese))
        self.listed = {kind: Ranked(pairs) for kind, pairs in listed.items()}
        self.given = {sex: Ranked((c, c) for c in row) for sex, row in table("frames/given_characters.tsv")}
        families = list(ChinesePeople.last_names)
        families[150:150] = DOUBLE_FAMILY_NAMES
        self.family = Ranked((FAMILY_READINGS.get(name, pinyin(name)).title(), name) for name in families)
        self.transliterated = {english for pairs in listed.values() for english, _ in pairs}
        Faker.seed(seed)
        self.fakers = [Faker(locale) for locale in LOCALES]

    def fillers(self) -> dict[str, Callable[[Random], Pair]]:
        return {kind: self.listed[kind] for kind in ("chinese_city", "province", "country", "university")} | {
            "man": partial(self.person, "man"),
            "woman": partial(self.person, "woman"),
            "person": lambda rng: self.person(rng.choice(["man", "woman"]), rng),
            "surname": self.family,
            "city": lambda rng: self.listed[rng.choice(["city", "chinese_city"])](rng),
        }

    def person(self, sex: str, rng: Random) -> Pair:
        [kind] = rng.choices([self.chinese, self.foreign, self.unheard_of], [62, 24, 14])
        return kind(sex, rng)

    def chinese(self, sex: str, rng: Random) -> Pair:
        given = "".join(
            rng.choice(COMMON_CHARACTERS) if rng.random() < 0.1 else self.given[sex](rng)[1]
            for _ in range(rng.choice([1, 2, 2]))
        )
        if rng.random() < 0.06:
            given = "小" + given[0]
        if len(given) == 2 and rng.random() < (0.6 if given[0] == "小" else 0.04):
            return pinyin(given), given
        english, chinese = self.family(rng)
        return f"{english} {pinyin(given)}", chinese + given

    def foreign(self, sex: str, rng: Random) -> Pair:
        (given, given_chinese), (family, family_chinese) = self.listed[sex](rng), self.listed["surname"](rng)
        is_full = rng.random() < 0.2
        return (
            (f"{given} {family}", f"{given_chinese}·{family_chinese}") if is_full else (given, given_chinese)
        )

    def unheard_of(self, sex: str, rng: Random) -> Pair:
        """A name with no usual Chinese spelling is copied. So is a known one that was typed among Chinese."""
        faker = rng.choice(self.fakers)
        name = faker.first_name_male() if sex == "man" else faker.first_name_female()
        if rng.random() < 0.25:  # the halves of two names make one that nobody has
            other = regex.sub(r"\W", "", faker.last_name()).lower()
            name = name[: rng.randint(2, 4)] + other[-rng.randint(3, 5) :]
        if rng.random() < 0.2:
            name += f" {faker.last_name()}"
        return (
            self.unheard_of(sex, rng) if name in self.transliterated and rng.random() < 0.7 else (name, name)
        )
