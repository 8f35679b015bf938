"""Measured roles, put into words."""

import regex
import torch
from torch import Tensor

from glassformer.core import best_head, simple_roles
from glassformer.model import Model
from glassformer.running.run import Run

from .wording import Wording

Badge = dict[str, object]
SIGNS = {"previous": "←", "next": "→", "itself": "=", "sink": "●", "broad": "≈"}  # where names do not fit
PRONOUN = regex.compile(r"[它他她]们?的?|(?:it|he|she|they)(?:'\w+)?|its|him|his|her|them|their", regex.I)
CONTROL = regex.compile(r"<[/|]?[\w-]+\|?>|\[(CLS|SEP)\]")


def sinks_of(run: Run, kind: str, punctuation: bool = True) -> Tensor:
    """The keys on which heads rest when they have nothing to say."""
    keys = run.axes(kind).keys
    sinks = torch.tensor(
        [bool(CONTROL.fullmatch(key) or (punctuation and regex.fullmatch(r"\p{P}+", key))) for key in keys]
    )
    sinks[0] |= kind == "decoder"  # every row can see the first token, so heads rest there
    return sinks


def clearest_head(run: Run, kind: str, layer: int | None = None) -> tuple[int, int]:
    """A head worth opening on: it points sharply at other words. Most heads of a large model do not."""
    attention = run.attention(kind) * ~sinks_of(run, kind)
    on_words = attention.sum(dim=-1).mean(dim=-1)  # it decides if the text has only one word
    if kind != "cross":
        attention.diagonal(dim1=2, dim2=3).zero_()
    sharpness = attention.amax(dim=-1).mean(dim=-1) + 1e-6 * on_words
    return best_head(sharpness) if layer is None else (layer, int(sharpness[layer].argmax()))


def pronoun_row(run: Run) -> int | None:
    """The first third-person pronoun that has a word before it."""
    if not run.source_ids:
        return None
    words = run.tokenizer.words(run.source_ids)
    return next((rows[0] for word, rows in words[1:] if PRONOUN.fullmatch(word)), None)


def usual_head(run: Run, kind: str, layer: int | None = None) -> tuple[int, int]:
    """The head that was trained for the job, if it has one to do here; or else a clear one."""
    is_idle = kind == "encoder" and pronoun_row(run) is None
    guided = None if is_idle else run.model.guided_heads.get(kind)
    return guided if guided and layer in (None, guided[0]) else clearest_head(run, kind, layer)


def switch_badges(run: Run, kind: str, say: Wording) -> list[list[list[Badge]]]:
    found: list[list[list[Badge]]] = [[[] for _ in layer] for layer in run.layers(kind)]
    for name, sign, heads in (("off", "✕", run.switches.off), ("uniform", "≡", run.switches.uniform)):
        for layer, head in (head[1:] for head in heads if head[0] == kind):
            found[layer][head].append(
                {"name": say(f"badge.{name}"), "sign": sign, "detail": say(f"roles.{name}"), "switched": True}
            )
    return found


def badges(run: Run, kind: str, say: Wording) -> list[list[list[Badge]]]:
    """For each layer and head, its roles, the most telling first."""
    found = switch_badges(run, kind, say)

    def add(layer: int, head: int, role: str, detail: str) -> None:
        if all(badge["name"] != say(f"badge.{role}") for badge in found[layer][head]):
            found[layer][head].append(
                {"name": say(f"badge.{role}"), "sign": SIGNS.get(role, "★"), "detail": detail}
            )

    is_intact = run.is_intact  # what was measured on corpora holds for that model only
    trained = run.model.guided_heads.get(kind) if is_intact else None
    guidance = "trained" if kind == "cross" else "trained_pronoun"
    language = run.target_language if kind == "decoder" else run.source_language
    for finding in sorted(run.model.findings, key=lambda finding: finding.baseline - finding.score):
        if (finding.kind, finding.language) == (kind, language) and finding.beats_baseline and is_intact:
            numbers = {"score": finding.score, "baseline": finding.baseline}
            detail = say("roles.measured", role=say(f"role.{finding.role}"), **numbers)
            if (finding.layer, finding.head) == trained and finding.role in ("alignment", "pronoun"):
                add(finding.layer, finding.head, guidance, f"{say(f'roles.{guidance}')} {detail}")
            else:
                add(finding.layer, finding.head, finding.role, detail)
    if trained:
        add(trained[0], trained[1], guidance, say(f"roles.{guidance}"))

    for role in simple_roles(
        run.layers(kind), run.mask(kind), sinks_of(run, kind), reads_itself=kind != "cross"
    ):
        numbers = {"score": role.score, "baseline": role.baseline}
        if role.name == "broad":
            detail = say("roles.entropy", **numbers)
        else:
            detail = say("roles.live", role=say(f"role.{role.name}"), **numbers)
        add(role.layer, role.head, role.name, detail)
    return found


def findings_table(model: Model, kind: str, say: Wording) -> list[dict[str, object]]:
    return [
        {
            say("roles.role"): say(f"role.{finding.role}"),
            say("roles.where"): f"{finding.corpus} ({say.language_name(finding.language)})",
            say("roles.best"): say("canvas.head_name", layer=finding.layer, head=finding.head),
            say("roles.score"): f"{finding.score:.0%}",
            say("roles.baseline"): f"{finding.baseline:.0%}",
            say("roles.cases"): finding.cases,
            say("roles.verdict"): say("roles.beats" if finding.beats_baseline else "roles.fails"),
        }
        for finding in model.findings
        if finding.kind == kind
    ]
