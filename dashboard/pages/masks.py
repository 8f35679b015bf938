"""The masks as the model used them, and what they do to the scores."""

import streamlit as st

from glassformer import InputError, Run
from glassformer.pictures.scenes.masks import Padded, in_one_batch, key_count, longer_run, masks_scene

from ..state.session import Session
from ..widgets.canvas import show
from ..widgets.controls import bound, choose, head_numbers
from ..widgets.layout import toolbar, what_to_look_for


def draw(session: Session, run: Run) -> None:
    masking, say = session.view.masking, session.say
    with toolbar():
        choose(session, "mask")
        switch = "look_ahead" if session.selection.kind == "decoder" else "padding_mask"
        what_to_look_for(say("why.off" if switch in run.switches.without else f"why.{masking.mask}"))
    with st.container():
        padded = picture(session, run)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        head_numbers(session)
        if masking.mask != "look_ahead":
            st.text_input(say("beside.label"), placeholder=padded.alone[-1].text, **bound(session, "beside"))
    if len({key_count(each, session.selection.kind) for each in padded.alone}) > 1:
        st.caption(say("beside.harmless", change=padded.change(session.selection)))
    elif masking.mask != "look_ahead":
        st.info(say("beside.same_length" if len(padded.alone) > 1 else "beside.none"))


def picture(session: Session, run: Run) -> Padded:
    try:
        other = _beside(session, run)
    except InputError as error:
        other = None
        st.error(session.say.error(error))
    padded = in_one_batch([run, other] if other else [run], session.selection)
    show(session, masks_scene(padded, session.selection, session.say))
    return padded


def _beside(session: Session, run: Run) -> Run | None:
    view = session.view
    if view.masking.mask == "look_ahead":
        return None
    if view.masking.beside.strip():
        return session.access.shown(view.for_text(view.masking.beside).changed(together=1))
    return longer_run(run, session.selection.kind, session.loaded.examples, session.loaded.run)
