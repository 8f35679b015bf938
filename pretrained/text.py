"""Text as people type it, brought to the one form that a model was trained on."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

import regex
from opencc import OpenCC

HAN = regex.compile(r"\p{Han}")
# Characters that stand with no space on either side.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー，。？！：；、“”《》"
CASED_WORD = regex.compile(r"\p{LC}+(?:\.\p{LC}\b)*")
STOPS = ".?!。？！"

_PLAIN = str.maketrans("‘’`´“”「」『』▁", '\'\'\'\'"""""" ')
_FULL_WIDTH = str.maketrans(",?!:;.", "，？！：；。")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")
_SPACES = regex.compile(r"[\s\p{Cc}\p{Cs}]+")
_NARROW_MARK = regex.compile(r"[?!;]|(?<!\d)[,:]|[,:](?!\d)|(?<=\p{Han} ?)\.(?!\.)|(?<!\.)\.$")
_QUOTED = regex.compile(r'"([^"]*)"')
_SPACE_BEFORE_MARK = regex.compile(r" (?=[,.?!]+(?: |$)|[,?!]\p{LC})")
_NEEDS_ONE_SPACE = regex.compile(r"(?<=\p{LC}[,?!;])(?=\p{LC})|(?<=\p{Ll}{2}\.)(?=\p{Lu})| +")
_GAP = regex.compile(rf"(?<=[{UNSPACED}]) +| +(?=[{UNSPACED}])")
_BEFORE_SPACED_WORD = regex.compile(rf"(?<=^|[{UNSPACED}])(?=\w)(?![{UNSPACED}])")
_BETWEEN_SENTENCES = regex.compile(
    r"(?<=[。？！]”?)(?![。？！”])|(?<=[.?!]\"?)(?<!\b(?:\p{L}|[A-Z][a-z]|Mrs|Prof)\.) "
)


def tidy(text: str) -> str:
    """One spelling of quotes, spaces, widths and punctuation. Letter case and wording stay."""
    text = unicodedata.normalize("NFKC", text.translate(_PLAIN))
    text = _SPACES.sub(" ", _INVISIBLE.sub("", text)).strip()
    if len(HAN.findall(text)) >= max(1, len(CASED_WORD.findall(text))):
        text = _NARROW_MARK.sub(lambda found: found[0].translate(_FULL_WIDTH), text)
        text = _QUOTED.sub(r"“\1”", text)
    else:
        text = _SPACE_BEFORE_MARK.sub("", text.replace("。", ". ").replace("、", ", "))
        text = _NEEDS_ONE_SPACE.sub(" ", text)
    return without_gaps(text)


def without_gaps(text: str) -> str:
    return _GAP.sub("", text).strip()


def with_gaps(text: str) -> str:
    """A space before every Latin word or number, so that it has the same pieces in both languages."""
    return _BEFORE_SPACED_WORD.sub(" ", text)


@cache
def _to_simplified() -> OpenCC:
    return OpenCC("t2s")


def simplified(text: str) -> str:
    return str(_to_simplified().convert(text)) if HAN.search(text) else text


def sentences(text: str) -> list[str]:
    """Split tidy text after its stops, but not after an initial or a title such as Mr."""
    return [sentence for sentence in _BETWEEN_SENTENCES.split(text) if sentence]


def joined(passages: Sequence[str]) -> str:
    return passages[0] if len(passages) == 1 else without_gaps(" ".join(passages))


class Casing:
    """Gives each word the case that it usually has: THE CAT MET tom -> the cat met Tom.

    A word that it has never seen is probably a name to copy, and stays as typed.
    """

    def __init__(self, forms: Iterable[str]) -> None:
        self.forms = {form.lower(): form for form in forms}

    @classmethod
    def learn(cls, texts: Iterable[str]) -> "Casing":
        evidence: Counter[str] = Counter()
        for text in texts:
            for sentence in sentences(text):
                for index, word in enumerate(CASED_WORD.findall(sentence)):
                    # A capital that opens a sentence says next to nothing about its word.
                    evidence[word] += 1 if index == 0 and word.istitle() else 100
        # A lone letter is a symbol, whose case is its meaning, unless it is as common as "a" or "I".
        common = evidence.total() / 2000
        return cls(
            word for word, count in reversed(evidence.most_common()) if len(word) > 1 or count > common
        )

    def __call__(self, text: str) -> str:
        shouted = text.isupper() and " " in text
        return str(
            CASED_WORD.sub(
                lambda word: self.forms.get(word[0].lower(), word[0].lower() if shouted else word[0]), text
            )
        )
