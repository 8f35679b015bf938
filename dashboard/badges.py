"""Measured roles, put into words."""

import regex
import torch
from torch import Tensor

from glassformer import Model, Run
from glassformer.core import best_head, simple_roles

from .wording import Wording

Badge = dict[str, str]
SIGNS = {"previous": "←", "next": "→", "itself": "=", "sink": "●", "broad": "≈"}  # where names do not fit
SINK = regex.compile(r"\p{P}+|<[/|]?[\w-]+\|?>|\[(CLS|SEP)\]")


def _sinks(run: Run, kind: str) -> Tensor:
    sinks = torch.tensor([bool(SINK.fullmatch(key)) for key in run.axes(kind).keys])
    sinks[0] |= kind == "decoder"  # every row can see the first token, so heads rest there
    return sinks


def clearest_head(run: Run) -> tuple[int, int]:
    """A head worth opening on: it points sharply at other words. Most heads of a large model do not."""
    kind = run.kinds[-1]
    attention = run.attention(kind) * ~_sinks(run, kind)
    if kind != "cross":
        attention.diagonal(dim1=2, dim2=3).zero_()
    return best_head(attention.amax(dim=-1).mean(dim=-1))


def badges(run: Run, kind: str, say: Wording) -> list[list[list[Badge]]]:
    """For each layer and head, its roles, the most telling first."""
    found: list[list[list[Badge]]] = [[[] for _ in layer] for layer in run.layers(kind)]

    def add(layer: int, head: int, role: str, detail: str) -> None:
        if all(badge["name"] != say(f"badge.{role}") for badge in found[layer][head]):
            found[layer][head].append(
                {"name": say(f"badge.{role}"), "sign": SIGNS.get(role, "★"), "detail": detail}
            )

    trained = run.model.alignment_head if kind == "cross" else None
    language = run.target_language if kind == "decoder" else run.source_language
    for finding in sorted(run.model.findings, key=lambda finding: finding.baseline - finding.score):
        if (finding.kind, finding.language) == (kind, language) and finding.beats_baseline:
            numbers = {"score": finding.score, "baseline": finding.baseline}
            detail = say("roles.measured", role=say(f"role.{finding.role}"), **numbers)
            if (finding.layer, finding.head) == trained:
                add(
                    finding.layer,
                    finding.head,
                    "trained",
                    f"{say('roles.trained')} {detail}",
                )
            else:
                add(finding.layer, finding.head, finding.role, detail)
    if trained:
        add(trained[0], trained[1], "trained", say("roles.trained"))

    for role in simple_roles(
        run.layers(kind), run.mask(kind), _sinks(run, kind), reads_itself=kind != "cross"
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
