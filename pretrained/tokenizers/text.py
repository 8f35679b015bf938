"""Text as people type it, brought to the one form that a model was trained on."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import regex
from opencc import OpenCC

HAN = regex.compile(r"\p{Han}")
# Characters that stand with no space on either side.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー，。？！：；、“”《》"
CASED_WORD = regex.compile(r"\p{LC}+(?:\.\p{LC}\b)*")
STOPS = ".?!。？！"

_PLAIN = str.maketrans("‘’`´“”「」『』▁−", '\'\'\'\'"""""" -')
_FULL_WIDTH = str.maketrans(",?!:;.", "，？！：；。")
# Unicode's plain forms would make 10² into 102, 1½ into 11⁄2, and the list 100，200 into one number.
_ONLY_A_FORM = regex.compile(
    r"(?:[^，\p{Dt=Super}\p{Dt=Sub}\p{Dt=Fraction}\p{Dt=Circle}\p{Dt=Square}]|(?<![0-9])，|，(?![0-9]))+"
)
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")
_SPACES = regex.compile(r"[\s\p{Cc}\p{Cs}]+")
_ADDRESS = r"(?:https?://|www\.)[!-~]*[A-Za-z0-9/](*SKIP)(*FAIL)"  # its marks are no punctuation
_NARROW_MARK = regex.compile(_ADDRESS + r"|[?!;]|(?<!\d)[,:]|[,:](?!\d)|(?<=\p{Han} ?)\.(?!\.)|(?<!\.)\.$")
_QUOTED = regex.compile(r'"([^"]*)"')
_SPACE_BEFORE_MARK = regex.compile(r" (?=[,.?!]+(?: |$)|[,?!]\p{LC})")
_NEEDS_ONE_SPACE = regex.compile(_ADDRESS + r"|(?<=\p{LC}[,?!;])(?=\p{LC})|(?<=\p{Ll}{2}\.)(?=\p{Lu})| +")
_GAP = regex.compile(rf"(?<=[{UNSPACED}]) +| +(?=[{UNSPACED}])")
_BEFORE_SPACED_WORD = regex.compile(rf"(?<=^|[{UNSPACED}])(?=\w)(?![{UNSPACED}])")
_SENTENCE_START = regex.compile(
    r"""
    (?<=[。？！][”)]*) (?=[^。？！”)])
    | (?<=\p{Han}\.{6} | \b\p{Ll}{2,}\.) (?=\p{Han})  # after ……, or after a sentence in English
    | (?<=[.?!]["')]*\ )
      (?<!\b(?i:mrs?|ms|dr|prof|st|mt|vs|e\.g|i\.e)\.\ | ^\d+\.\ )  # not after a title, or a list's number
      (?!(?<=\b(?i:no|fig|eq|vol|p|jan|feb|aug|sept?|oct|nov|dec)\.\ )\d | (?<=["')]\ |\.\.\.\ )\p{Ll})
      # After an initial or an abbreviation, only a word that is no name shows a new sentence.
      (?: (?<!\b(?:\p{L}|etc|Jr|Inc|Ltd|Co|Ph\.D)\.\ )
        | (?=(?:I|You|He|She|It|We|They|Th(?:e|is|at|ere|en)|My|Wh(?:at|y|ere|en|o)|How|Do|Is|Are|But)\b) )
    """,
    regex.VERBOSE,
)


def tidy(text: str) -> str:
    """One spelling of quotes, spaces, widths and punctuation. Letter case and wording stay."""
    text = _ONLY_A_FORM.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text.translate(_PLAIN))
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
    return str(_to_simplified().convert(text)).replace("妳", "你") if HAN.search(text) else text


def sentence_starts(text: str) -> list[int]:
    return [0, *(found.start() for found in _SENTENCE_START.finditer(text))]


def sentences(text: str) -> list[str]:
    """Split tidy text after its stops."""
    return [sentence.strip() for sentence in _SENTENCE_START.split(text) if sentence]


def joined(passages: Sequence[str]) -> str:
    return passages[0] if len(passages) == 1 else without_gaps(" ".join(passages))
