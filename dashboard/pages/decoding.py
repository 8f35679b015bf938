"""The translation being written, one step at a time."""

import streamlit as st

from glassformer import Run

from .. import component
from ..scenes import decoding_scene
from ..session import Session


def draw(session: Session, run: Run) -> None:
    view, say = session.view, session.say
    typed = bool(view.target.strip())
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if not typed:
            session.choose("rule")
        if not typed and view.rule == "sample":
            session.number("temperature", step=0.1, width=170)
            session.number("top_k", width=170)
            session.number("top_p", step=0.05, width=170)
            session.number("seed", st.number_input, width=150)
        else:
            st.markdown(say("writes.typed" if typed else f"writes.{view.rule}"), width="stretch")
            if not typed and view.rule == "beam":
                session.number("beam", width=150)
    layer = run.attention("cross")[view.layer]
    name = say("canvas.mean_name" if view.mean else "canvas.head_name", layer=view.layer, head=view.head)
    scene = decoding_scene(
        run,
        looks=layer.mean(dim=0) if view.mean else layer[view.head],
        head_name=name,
        sampling=None if typed else view.sampling,
        forced=len(run.predicted_ids) if typed else len(view.force.split()),
        typed=typed,
        say=say,
    )
    component.show(session, scene, selection=("step",))
