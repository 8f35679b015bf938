"""What Unicode's CLDR knows of a language: its names, as a column's title might give them, and its script."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import regex
from babel import Locale, UnknownLocaleError
from babel.core import get_global

# Words that a title may have beside a language's name, as in "English sentence" or "translation.en".
SENTENCE_WORDS = ["sentences", "sentence", "text", "source", "src", "original", "原文", "句子", "文本"]
COLUMN_WORDS = [*SENTENCE_WORDS, "translation", "target", "tgt", "front", "back", "译文", "翻译"]
OTHER_TITLES = ["id", "pinyin", "拼音", "note", "notes", "remarks", "comment", "comments", "备注", "tags"]
_BESIDE_A_NAME = regex.compile(
    r"[(（][^)）]*[)）]|简体|繁体|例句|(?<![a-z])(?:simplified|traditional|words?)(?![a-z])|(?<![a-z])\L<words>(?![a-z])",
    words=COLUMN_WORDS,
)
EVERYDAY_NAMES = {"zh": ["mandarin", "mandarin chinese", "hanzi", "cn", "汉语", "汉字"]}
SCRIPTS = {"Hans": ["Han"], "Hant": ["Han"], "Jpan": ["Han", "Hira", "Kana"], "Kore": ["Hang"]}


def _bare(code: str) -> str:
    return str(regex.split("[-_]", code)[0])


@cache
def names(code: str, *readers: str) -> set[str]:
    """Its codes, and its name in English, in Chinese, in itself and in the languages of any other readers."""
    code = _bare(code)
    found = {code, *EVERYDAY_NAMES.get(code, ())}
    found |= {alias for alias, usual in get_global("language_aliases").items() if usual == code}
    for reader in ("en", "zh", code, *map(_bare, readers)):
        with suppress(UnknownLocaleError):
            found.add(Locale(reader).languages.get(code, code).casefold())
    return found | {name.replace("语", "文") for name in found}


def english_name(code: str) -> str:
    return str(Locale("en").languages.get(_bare(code), code))


def _name_in(title: str) -> str:
    name = _BESIDE_A_NAME.sub("", title.casefold()).strip(" _-")
    return str(regex.sub(r"^\.|(?<=^[a-z]{2,3})(?:[-_][a-z]{2,4})+$", "", name))


def is_named(code: str, title: str, readers: Sequence[str] = ()) -> bool:
    """A title may give the name twice, as in "English 英文"."""
    name, known = _name_in(title), names(code, *readers)
    return name in known or known.issuperset(regex.split("[ /]+", name))


def names_a_language(title: str) -> bool:
    """Any language, by its English name. Codes would not do: `id` and `no` are two of them."""
    return _name_in(title) in _english_names()


@cache
def _english_names() -> set[str]:
    return {name.casefold() for code, name in Locale("en").languages.items() if len(code) == 2}


def letters_of(code: str) -> regex.Pattern:
    """Of a language that CLDR does not know, or that is given with a script of its own, any letter."""
    likely = get_global("likely_subtags").get(code)
    if not likely:
        return regex.compile(r"\p{L}")
    script = likely.split("_")[1]
    return regex.compile("|".join(rf"\p{{Script={name}}}" for name in SCRIPTS.get(script, [script])))
