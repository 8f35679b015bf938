"""The architecture as a map; and for one block, its formula, its numbers and its source."""

import streamlit as st

from glassformer import Run
from glassformer.pictures.scenes.inside.block_scene import about_block, block_scene
from glassformer.pictures.scenes.inside.diagram import diagram_scene
from glassformer.pictures.scenes.inside.sources import explained

from ..state.session import Session
from ..widgets.canvas import show
from ..widgets.layout import toolbar, what_to_look_for


def draw(session: Session, run: Run) -> None:
    chosen, say = session.selection, session.say
    show(session, diagram_scene(run, chosen, say))
    formula, source = explained(run, chosen)
    with toolbar():
        what_to_look_for(about_block(run, chosen, say))
        st.markdown(f"${formula}$", width="content")
    picture(session, run)
    st.markdown(say("inside.source"))
    st.code(source, "python")


def picture(session: Session, run: Run) -> None:
    on, asides = session.loaded, session.view.page != "tour"  # a projector has no room for them
    show(session, block_scene(run, session.selection, session.say, on.examples, on.run, asides))
