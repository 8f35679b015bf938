"""Letter case. Capitals that say nothing give way to a word's usual case; those that a writer chose stay."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import regex

from .text import CASED_WORD, sentence_starts, sentences

MID_SENTENCE = 100  # times the evidence of a capital that opens a sentence, which says next to nothing
OWN_SENSE = 0.03  # of a word's uses: a form as common as that means something else, as US does beside us
LONGEST_ABBREVIATION = 3  # a longer everyday word in capitals is only being stressed
_ALONE = regex.compile(r"(?<=\p{Ll} )\p{LC}+\b(?! \p{Lu})")  # in mid-sentence, and not part of a longer name
_SHOUTED = regex.compile(r"[^\p{Ll}\p{Lo}]*")
_NOT_A_HEADLINE = regex.compile(r"(?:^| )\p{Ll}|\p{Lo}")
_BEFORE_FIRST_WORD = regex.compile(r'^\W*(?:\d+[.)] )?|(?<=[,:] )"')


class Casing:
    """THE CAT MET tom -> the cat met Tom, but "I work in IT in the US" stays.

    A word that it has never seen is probably a name to copy, and stays as typed.
    """

    def __init__(self, forms: Iterable[str]) -> None:
        """Of several forms of one word, the usual one comes last."""
        self.forms = dict.fromkeys(forms)
        self.usual = {form.lower(): form for form in self.forms}

    @classmethod
    def learn(cls, texts: Iterable[str]) -> Casing:
        evidence: defaultdict[str, Counter[str]] = defaultdict(Counter)
        alone: Counter[str] = Counter()
        for text in texts:
            alone.update(_ALONE.findall(text))
            for sentence in sentences(text):
                openings = _openings(sentence)
                for word in CASED_WORD.finditer(sentence):
                    opens = word.start() in openings and word[0].istitle()
                    evidence[word[0].lower()][word[0]] += 1 if opens else MID_SENTENCE
        common = sum(counts.total() for counts in evidence.values()) / 2000
        forms = []
        for word, counts in sorted(evidence.items()):
            (usual, most), *others = counts.most_common()
            least = max(3, OWN_SENSE * counts.total() / MID_SENTENCE)
            # A lone letter is a symbol, whose case is its meaning, unless it is as common as "a" or "I".
            if len(word) > 1:
                forms += [*(form for form, _ in others if alone[form] >= least), usual]
            elif most > common:
                forms.append(usual)
        return cls(forms)

    def __call__(self, text: str) -> str:
        starts = sentence_starts(text)
        return "".join(self._sentence(text[a:b]) for a, b in zip(starts, [*starts[1:], None], strict=True))

    def _sentence(self, sentence: str) -> str:
        if " " in sentence.strip() and _SHOUTED.fullmatch(sentence):
            return str(CASED_WORD.sub(lambda word: self.usual.get(low := word[0].lower(), low), sentence))
        is_headline, openings = not _NOT_A_HEADLINE.search(sentence), _openings(sentence)

        def recased(found: regex.Match) -> str:
            word = str(found[0])
            usual = self.usual.get(word.lower(), word)
            opens = word.istitle() and (is_headline or found.start() in openings)
            is_stressed = word.isupper() and len(word) > LONGEST_ABBREVIATION
            says_nothing = word.islower() or opens or is_stressed or not usual.islower()
            return usual if says_nothing and word not in self.forms else word

        return str(CASED_WORD.sub(recased, sentence))


def _openings(sentence: str) -> set[int]:
    """Where a word takes a capital whatever it is: first in the sentence, or in what someone says."""
    return {found.end() for found in _BEFORE_FIRST_WORD.finditer(sentence)}
