"""How a model that reads all tokens at once is told their order."""

from dataclasses import replace

import streamlit as st
import torch

from glassformer import Run
from glassformer.core import similarity, sinusoids

from .. import figures
from ..maps import Map, block_maps, vector_map
from ..session import Session, change
from ..view import View

FORMULA = (
    r"$PE_{pos,\,2i} = \sin(pos / base^{2i/width}) \qquad PE_{pos,\,2i+1} = \cos(pos / base^{2i/width})$"
)


def draw(session: Session, run: Run) -> None:
    view, say = session.view, session.say
    with st.container(horizontal=True, vertical_alignment="center"):
        session.choose("picture")
        st.markdown(say(f"notice.{_subject(session)}"), width="stretch")
        if view.picture != "sum":
            _explore(session)
    table = sinusoids(torch.arange(view.length), view.width, view.base)
    match view.picture:
        case "own":
            charts = [
                figures.own_scheme(session.model.positions, view.length, say),
                figures.whole_table(table, say),
            ]
            charts[0].update_layout(title_text=say("chart.own"))
            charts[1].update_layout(title_text=say("chart.original"))
        case "waves":
            charts = [figures.waves(table, view.dimensions, say)]
        case "table":
            charts = [figures.whole_table(table, say)]
        case "similarity":
            charts = [figures.similarity_map(table, say), figures.similarity_rows(table, say)]
        case _:
            charts = [figures.embedding_sum(run, say)]
    for column, chart in zip(st.columns(len(charts)), charts, strict=True):
        with column:
            figures.show_chart(chart)
    if view.picture not in ("own", "sum") and not session.model.languages:
        st.markdown(f"{FORMULA} &emsp; :small[{say('explore.not_own')}]")
    elif view.picture not in ("own", "sum"):
        own = {"width": session.model.network.table.embedding_dim, "base": View.base}
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            st.markdown(FORMULA, width="content")
            is_own = own == {"width": view.width, "base": view.base}
            st.caption(
                say("explore.own" if is_own else "explore.other", width=view.width, base=view.base),
                width="content",
            )
            if not is_own:
                st.button(say("explore.reset"), type="tertiary", on_click=change, kwargs=own)


def maps(session: Session, run: Run) -> list[Map]:
    """For a figure. The waves are drawn as their table."""
    view, say = session.view, session.say
    if view.picture in ("own", "sum"):
        return block_maps(run, replace(view, block="embedding", kind=run.kinds[0]), say)
    table, title = sinusoids(torch.arange(view.length), view.width, view.base), say("chart.original")
    if view.picture == "similarity":
        return [
            vector_map(
                say("chart.similarity"), similarity(table), range(view.length), say, ("position", "position")
            )
        ]
    return [vector_map(title, table, range(view.length), say, ("position", "dimension"))]


def _subject(session: Session) -> str:
    scheme = type(session.model.positions).__name__
    if session.view.picture == "sum" and scheme in ("Rotary", "Buckets"):
        return "no_sum"
    return scheme if session.view.picture == "own" else session.view.picture


def _explore(session: Session) -> None:
    view, say = session.view, session.say
    with st.popover(say("explore.label")):
        if view.picture == "waves":
            chosen = session.bound("dims", lambda _: view.dimensions)
            st.multiselect(say("dims.label"), range(view.width), max_selections=8, placeholder="", **chosen)
        session.number("width", step=2)
        session.number("length")
        session.number("base", st.number_input, step=1000)
