"""The view: everything that a visitor has chosen, in small parts. docs/guide.md lists the fields."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from glassformer import Model, Sampling, Switches
from glassformer.pictures.scenes.positions import Sinusoids
from glassformer.pictures.selection import Selection, between, flag, one_of, position
from glassformer.running.prompts import by_sentence, read_prompt
from glassformer.running.request import Request
from glassformer.running.switching import NO_SWITCHES

KIND_OF_MASK = {"padding": "encoder", "look_ahead": "decoder", "combined": "decoder", "cross": "cross"}
TRIPLE = re.compile(r"(encoder|decoder|cross)\.([0-9]{1,3})\.([0-9]{1,3})")

type Fields = Mapping[str, Any]  # of any parts, by name alone, as in a link


@dataclass(frozen=True)
class Input:
    model: str = ""
    text: str = ""
    target: str = ""
    part: int = between(0, 0, 255)  # the sentence on show, of a paragraph
    together: int = flag()  # 1 reads a paragraph in one pass
    pair: str = ""
    chat: int = flag()
    to: str = "auto"


@dataclass(frozen=True)
class Place:
    page: str = one_of("attention", "inside", "masks", "positions", "decoding", "what_if", "train", "tour")
    stop: int = between(0, 0, 12)  # of the tour
    reveal: int = flag()


@dataclass(frozen=True)
class Decoding:
    rule: str = one_of("greedy", "sample", "beam")
    new: int = between(0, 10, 200)
    temperature: float = between(0.1, 1.0, 3.0)
    top_k: int = between(0, 0, 50)
    top_p: float = between(0.05, 1.0, 1.0)
    seed: int = between(0, 0, 1_000_000)
    beam: int = between(2, 4, 8)
    force: str = ""  # pieces, not ids, so that a link outlives a change of tokenizer

    @property
    def sampling(self) -> Sampling | None:
        return (
            Sampling(self.temperature, self.top_k, self.top_p, self.seed) if self.rule == "sample" else None
        )


@dataclass(frozen=True)
class Switching:
    without: str = ""
    off: str = ""  # such as "cross.1.2 encoder.0.3"
    uniform: str = ""
    cut: str = ""  # the kind, the query, the key
    window: int = between(0, 0, 16)
    blocks: int = between(0, 0, 16)


@dataclass(frozen=True)
class SecondSide:
    """The right half of a comparison. What is empty is as on the left."""

    compare: int = flag()
    model2: str = ""
    text2: str = ""
    part2: int = between(0, 0, 255)
    kind2: str = one_of("", "cross", "encoder", "decoder")
    layer2: int = between(0, 0, 999)
    head2: int = between(0, 0, 999)
    mean2: int = flag()
    row2: int = position()
    key2: int = position()


@dataclass(frozen=True)
class Masking:
    mask: str = one_of(*KIND_OF_MASK)
    beside: str = ""


@dataclass(frozen=True)
class WhatIf:
    lab: str = one_of("parts", "heads", "sparse", "ranking")
    click: str = one_of("off", "uniform", "look")


@dataclass(frozen=True)
class Training:
    experiment: str = one_of("learn", "race")
    task: str = one_of("reverse", "copy", "sort")
    lacking: str = one_of("nothing", "warm_up", "label_smoothing", "clipping", "residuals", "positions")


@dataclass(frozen=True)
class Personal:
    """Neither the tour nor a lecturer sets these."""

    lang: str = one_of("en", "zh")
    present: int = flag()
    follow: int = flag()


@dataclass(frozen=True)
class View:
    input: Input = field(default_factory=Input)
    place: Place = field(default_factory=Place)
    selection: Selection = field(default_factory=Selection)
    decoding: Decoding = field(default_factory=Decoding)
    switching: Switching = field(default_factory=Switching)
    second: SecondSide = field(default_factory=SecondSide)
    masking: Masking = field(default_factory=Masking)
    sinusoids: Sinusoids = field(default_factory=Sinusoids)
    what_if: WhatIf = field(default_factory=WhatIf)
    training: Training = field(default_factory=Training)
    personal: Personal = field(default_factory=Personal)

    @property
    def fields(self) -> dict[str, Any]:
        return {name: value for part in vars(self).values() for name, value in vars(part).items()}

    @property
    def shared(self) -> dict[str, Any]:
        """What a lecturer or the tour hands on."""
        return {name: value for name, value in self.fields.items() if name not in PERSONAL}

    def changed(self, **values: Any) -> View:
        parts = dict(vars(self))
        for name, value in values.items():
            parts[PART_OF[name]] = replace(parts[PART_OF[name]], **{name: value})
        return View(**parts)

    @property
    def page(self) -> str:
        return self.place.page

    @property
    def switches(self) -> Switches:
        on = self.switching
        off, uniform, cut = map(triples, (on.off, on.uniform, on.cut))
        return Switches(tuple(on.without.split()), off, uniform, cut, on.window, on.blocks)

    def attention_kind(self, model: Model) -> str:
        """The attention on show."""
        kinds = {"decoding": model.kinds[-1], "masks": KIND_OF_MASK[self.masking.mask]}
        return kinds.get(self.page, self.selection.kind)

    def request(self, model: Model) -> Request:
        """For the whole text, in one pass."""
        typed, decoding = self.input, self.decoding
        pair, to = typed.pair if typed.pair.strip() else None, None if typed.to == "auto" else typed.to
        request = Request(typed.text, pair, to, bool(typed.chat), switches=self.switches)
        if "decoder" not in model.kinds:
            return request
        if typed.target.strip():
            return replace(request, target=typed.target)
        forced = map(model.tokenizer.token, decoding.force.split())
        return replace(
            request,
            prefix=tuple(token for token in forced if token is not None),
            sampling=decoding.sampling,
            beam=decoding.beam if decoding.rule == "beam" else 1,
            max_new_tokens=None if "encoder" in model.kinds else min(decoding.new, model.max_tokens),
        )

    def requests(self, model: Model) -> list[Request]:
        """One for each sentence. Forced tokens and cut links are for the one on show."""
        whole = self.request(model)
        read_prompt(model, replace(whole, switches=NO_SWITCHES))  # the limit holds for the text as a whole
        parts = [whole] if self.input.together else by_sentence(model, whole)
        shown = min(self.input.part, len(parts) - 1)
        parts[shown] = replace(parts[shown], prefix=whole.prefix, switches=whole.switches)
        return parts

    def for_text(self, text: str) -> View:
        """For another text, with nothing that belongs to this one."""
        return self.changed(text=text, target="", pair="", to="auto", part=0, together=0, **NO_POSITIONS)


FIELDS = {option.name: option for part in vars(View()).values() for option in fields(part)}
PART_OF = {name: part for part, values in vars(View()).items() for name in vars(values)}
PERSONAL = frozenset(vars(Personal()))
ALL_OFF = vars(Switching())
# These count through the tokens of one pass.
NO_POSITIONS = {name: FIELDS[name].default for name in ("force", "cut", "row", "key", "step", "row2", "key2")}


def triples(text: str) -> tuple[tuple[str, int, int], ...]:
    found = filter(None, map(TRIPLE.fullmatch, text.split()))
    return tuple(dict.fromkeys((each[1], int(each[2]), int(each[3])) for each in found))
