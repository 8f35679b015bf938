"""The "Which heads matter?" part of the What if page."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import plotly.graph_objects as go
import streamlit as st

from glassformer import InputError, Run
from glassformer.pretrained import read_sentences

from .figures import finished, show_chart, theme_colour
from .lecture import STUDENT_WORK
from .session import Session, change
from .wording import Wording

if TYPE_CHECKING:
    from pandas import DataFrame

HEADS_DRAWN = 24
HEADS_OFFERED = 3


def draw(session: Session, run: Run) -> None:
    say, chart = session.say, st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        texts: Sequence[str | Run] = [run]
        try:
            if session.is_lecturer:
                with st.popover(say("ranking.over_file")):
                    file = st.file_uploader(
                        say("ranking.file"), ["txt", "csv", "tsv", "xlsx"], key="sentences", on_change=change
                    )
                if file:
                    texts = [
                        line for line in read_sentences(Path(file.name), file.getvalue()) if line.strip()
                    ]
            with chart:
                table = _ranked(session, texts)
        except InputError as error:
            where = (
                say("ranking.sentence", number=error.details["sentence"])
                if "sentence" in error.details
                else ""
            )
            chart.error(where + say.error(error))
            return
        top = " ".join(f"{row.kind}.{row.layer}.{row.head}" for row in table[:HEADS_OFFERED].itertuples())
        st.button(
            say("ranking.switch_off", count=HEADS_OFFERED),
            on_click=change,
            kwargs={"off": f"{session.view.off} {top}", "lab": "heads"},
        )
        st.download_button("CSV", table.to_csv(index=False), "heads.csv", "text/csv", on_click="ignore")
        over = say("ranking.sentences", count=len(texts)) if len(texts) > 1 else say("ranking.tokens")
        st.caption(say("ranking.method", shown=min(HEADS_DRAWN, len(table)), heads=len(table), over=over))
    with chart:
        show_chart(ranking_chart(table[:HEADS_DRAWN], say))


def _ranked(session: Session, texts: Sequence[str | Run]) -> "DataFrame":
    model = session.model
    if not session.is_lecturer and isinstance(run := texts[0], Run):
        heads = sum(model.layers(kind) * model.heads(kind) for kind in model.kinds)
        if heads * max(len(run.source_ids), len(run.target_ids)) * session.loaded.size > STUDENT_WORK:
            raise InputError("In a class, only the lecturer can start so much work.", "too_much")
    bar = st.empty()

    def progress(done: int, total: int) -> None:
        bar.progress(done / total, session.say("ranking.progress", done=done, total=total))

    table = session.loaded.ranking(texts, progress)
    bar.empty()
    return table


def ranking_chart(table: "DataFrame", say: Wording) -> go.Figure:
    labels = [f"{say(f'kind.{row.kind}')} {row.layer}.{row.head}" for row in table.itertuples()]
    whiskers = {"array": table.high - table.loss, "arrayminus": table.loss - table.low, "color": "#8090b0"}
    bars = go.Bar(
        x=labels,
        y=table.loss,
        error_y=whiskers,
        marker_color=theme_colour("green"),
        hovertemplate="%{x}: %{y:.3f}<extra></extra>",
    )
    return finished(go.Figure(bars), xaxis_title=say("ranking.axis"), yaxis_title=say("ranking.loss"))
