"""The masks as the model used them, and what they do to the scores."""

import streamlit as st

from glassformer import InputError, Run
from glassformer.core import attention_name

from .. import component
from ..models import cached_run, examples
from ..scenes import masks_scene
from ..session import Session


def draw(session: Session, run: Run) -> None:
    view, say, model = session.view, session.say, session.model
    kind = view.attention_kind
    with st.container(horizontal=True, vertical_alignment="center"):
        session.choose("mask")
        st.markdown(say(f"why.{view.mask}"), width="stretch")
    picture = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name, count in (("layer", model.layers(kind)), ("head", model.shape.heads)):
            st.segmented_control(say(f"{name}.label"), range(count), required=True, **session.bound(name))
        alone = [run]
        if view.mask != "look_ahead":
            suggested = _companion(session, run, kind)
            st.text_input(say("beside.label"), placeholder=suggested.text, **session.bound("beside"))
            try:
                alone.append(cached_run(view.beside) if view.beside.strip() else suggested)
            except InputError as error:
                picture.error(say.error(error))
                return
    batch = model.together(alone)
    lengths = [_keys(each, kind) for each in alone]
    shorter = lengths.index(min(lengths))
    with picture:
        component.show(session, masks_scene(batch, batch[shorter], kind, view.layer, view.head, say))
    if len(set(lengths)) > 1:
        name = f"{attention_name(kind, view.layer)}.weights"
        unpadded = alone[shorter][name]
        change = batch[shorter][name][:, : unpadded.size(1), : unpadded.size(2)] - unpadded
        st.caption(say("beside.harmless", change=float(change.abs().max())))
    elif len(batch) > 1:
        st.info(say("beside.same_length"))


def _keys(run: Run, kind: str) -> int:
    return len(run.axes(kind).keys)


def _companion(session: Session, run: Run, kind: str) -> Run:
    """The example that is nearest to three tokens longer, but never of the same length."""
    candidates = [cached_run(text) for texts in examples(session.model).values() for text in texts]
    gaps = [_keys(other, kind) - _keys(run, kind) for other in candidates]
    return candidates[gaps.index(min(gaps, key=lambda gap: (gap == 0, gap < 2, abs(abs(gap) - 3))))]
