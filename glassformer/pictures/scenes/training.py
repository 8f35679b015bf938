"""The pictures of the Train page. Each is a pure function of the trainer's reports."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go
import torch
from plotly.subplots import make_subplots

from ..charts import finished
from ..panels import Map
from ..scene import Drawing, Scene, packed
from ..theme import LINES
from ..wording import Wording

type Report = dict[str, Any]  # as training/toys.py prints it

STYLES = [{"color": LINES[6], "width": 2.5}, {"color": LINES[2], "width": 2.5, "dash": "dot"}]
HEIGHT = 540


def learning_curves(runs: Mapping[str, Sequence[Report]], say: Wording) -> Scene:
    names = ["loss", "accuracy", "learning_rate", "gradient_norm"]
    figure = make_subplots(
        2, 2, subplot_titles=[say(f"curve.{name}") for name in names], vertical_spacing=0.14
    )
    for (title, reports), style in zip(runs.items(), STYLES, strict=False):
        steps = [step for report in reports for step in report["steps"]]
        for index, name in enumerate(names):
            if name == "accuracy":
                x, y = [report["step"] for report in reports], [report[name] for report in reports]
            else:
                x, y = list(range(1, len(steps) + 1)), [step[name] for step in steps]
            line = go.Scatter(
                x=x, y=y, name=title, mode="lines", line=style, legendgroup=title, showlegend=not index
            )
            figure.add_trace(line, index // 2 + 1, index % 2 + 1)
        if reports:
            figure.update_xaxes(range=[0, reports[0]["of"]])
    figure.update_xaxes(title=say("curve.step"), row=2).update_yaxes(rangemode="tozero")
    figure.update_yaxes(range=[0, 1.03], tickformat=".0%", row=1, col=2)
    return _titled(figure, "train")


def race_chart(reports: Sequence[Report], say: Wording) -> Scene:
    figure = make_subplots(1, 2, subplot_titles=[say("curve.accuracy"), say("curve.milliseconds")])
    for network, style in zip(dict.fromkeys(report["network"] for report in reports), STYLES, strict=False):
        own = [report for report in reports if report["network"] == network]
        name = say("curve.sized", network=network, weights=own[0]["weights"], steps=own[0]["steps"])
        for column, y in enumerate(
            ([each["accuracy"] for each in own], [1e3 * each["seconds"] for each in own]), 1
        ):
            line = go.Scatter(
                x=[each["length"] for each in own], y=y, name=name, mode="lines+markers", line=style
            )
            figure.add_trace(line.update(legendgroup=name, showlegend=column == 1, marker_size=10), 1, column)
    figure.update_xaxes(title=say("curve.length"), rangemode="tozero").update_yaxes(rangemode="tozero")
    figure.update_yaxes(range=[0, 1.03], tickformat=".0%", col=1)
    return _titled(figure, "race")


def _titled(figure: go.Figure, name: str) -> Scene:
    return Scene(
        finished(
            figure,
            height=HEIGHT,
            hovermode="x unified",
            showlegend=True,
            legend={"orientation": "h", "y": 1.06, "yanchor": "bottom"},
        ),
        name=name,
    )


def film_scene(runs: Mapping[str, Sequence[Report]], say: Wording, version: int) -> Scene:
    def film(title: str, reports: Sequence[Report]) -> Drawing:
        source, wanted = (list(map(str, reports[0][name])) for name in ("source", "wanted"))
        names = {"rows": say("rows.text"), "columns": say("columns.given")}
        return {
            "title": title,
            "axes": {
                "kind": "cross",
                **names,
                "queries": ["<s>", *wanted[:-1]],
                "predicted": wanted,
                "keys": source,
            },
            "attention": packed(torch.tensor([report["attention"] for report in reports])),
            "frames": [
                {"step": report["step"], "written": list(map(str, report["written"]))} for report in reports
            ],
        }

    films = [film(title, reports) for title, reports in runs.items() if reports]
    last_frames = [
        Map(
            each["title"],
            torch.tensor(runs[each["title"]][-1]["attention"]),
            each["axes"],
            say("canvas.film_legend"),
            footer=say("canvas.after_steps", step=each["frames"][-1]["step"]),
        )
        for each in films
    ]
    return Scene({"type": "film", "films": films, "version": version}, last_frames, name="train")
