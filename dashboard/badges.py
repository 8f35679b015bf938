"""Measured roles, put into words."""

import pandas as pd
import regex
import torch

from glassformer import Model, Run
from glassformer.core import simple_roles

from .wording import Wording

Badge = dict[str, str]
SIGNS = {"previous": "←", "next": "→", "itself": "=", "sink": "●", "broad": "≈"}  # where names do not fit
SINK = regex.compile(r"\p{P}+|<[/|]?[\w-]+\|?>|\[(CLS|SEP)\]")


def badges(run: Run, kind: str, say: Wording, model: Model | None = None) -> list[list[list[Badge]]]:
    """For each layer and head, its roles, the most telling first."""
    found: list[list[list[Badge]]] = [[[] for _ in layer] for layer in run.layers(kind)]

    def add(layer: int, head: int, role: str, detail: str) -> None:
        if all(badge["name"] != say(f"badge.{role}") for badge in found[layer][head]):
            found[layer][head].append(
                {"name": say(f"badge.{role}"), "sign": SIGNS.get(role, "★"), "detail": detail}
            )

    trained = model.alignment_head if model and kind == "cross" else None
    language = run.target_language if kind == "decoder" else run.source_language
    for finding in sorted(
        model.findings if model else (), key=lambda finding: finding.baseline - finding.score
    ):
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

    sinks = torch.tensor([bool(SINK.fullmatch(key)) for key in run.axes(kind).keys])
    sinks[0] |= kind == "decoder"  # every row can see the first token, so heads rest there
    for role in simple_roles(run.layers(kind), run.mask(kind), sinks, reads_itself=kind != "cross"):
        numbers = {"score": role.score, "baseline": role.baseline}
        if role.name == "broad":
            detail = say("roles.entropy", **numbers)
        else:
            detail = say("roles.live", role=say(f"role.{role.name}"), **numbers)
        add(role.layer, role.head, role.name, detail)
    return found


def findings_table(model: Model, kind: str, say: Wording) -> pd.DataFrame:
    return pd.DataFrame(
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
    )
