"""Every head at a glance, and one head up close."""

import streamlit as st

from glassformer import Run

from .. import component
from ..badges import badges, findings_table
from ..scenes import attention_scene
from ..session import Session


def draw(session: Session, run: Run) -> None:
    view, say, model = session.view, session.say, session.model
    with st.container(horizontal=True, vertical_alignment="center"):
        session.choose("kind")
        st.markdown(say(f"look.{view.kind}"), width="stretch")
        session.choose("unit")
    scene = attention_scene(run, view.kind, view.unit == "words", badges(model, run, view.kind, say), say)
    component.show(session, scene, selection=("layer", "head", "mean"))
    with st.expander(say("roles.title"), type="compact", key="roles", on_change="rerun") as details:
        if details.open:
            st.markdown(say("roles.method"))
            if model.findings:
                st.table(findings_table(model, view.kind, say), hide_index=True, border="horizontal")
            else:
                st.caption(say("roles.unmeasured"))
