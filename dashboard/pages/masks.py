"""The masks as the model used them, and what they do to the scores."""

import streamlit as st

from glassformer import InputError, Run
from glassformer.core import attention_name

from .. import component
from ..scenes import masks_scene
from ..session import Session


def draw(session: Session, run: Run) -> None:
    view, say, model = session.view, session.say, session.model
    kind = view.attention_kind(model)
    with st.container(horizontal=True, vertical_alignment="center"):
        session.choose("mask")
        st.markdown(say(f"why.{view.mask}"), width="stretch")
    picture = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name, count in (("layer", model.layers(kind)), ("head", model.heads(kind))):
            st.number_input(say(f"{name}.label"), 0, count - 1, width=130, **session.bound(name))
        alone = [run]
        if view.mask != "look_ahead":
            field = st.container()
            try:
                alone.append(
                    session.run(view.plain(view.beside))
                    if view.beside.strip()
                    else _companion(session, run, kind)
                )
            except InputError as error:
                picture.error(say.error(error))
            field.text_input(say("beside.label"), placeholder=alone[-1].text, **session.bound("beside"))
    name = attention_name(kind, view.layer)
    batch = model.together(alone, record=[f"{name}.*scores"])
    lengths = [_keys(each, kind) for each in alone]
    shorter = lengths.index(min(lengths))
    scene = masks_scene(batch, batch[shorter], kind, view.layer, view.head, say)
    with picture:
        component.show(
            session, scene | {"formula": say("formula.T5" if model.family == "T5" else "formula.usual")}
        )
    if len(set(lengths)) > 1:
        unpadded = alone[shorter][f"{name}.weights"]
        change = batch[shorter][f"{name}.weights"][:, : unpadded.size(1), : unpadded.size(2)] - unpadded
        st.caption(say("beside.harmless", change=float(change.abs().max())))
    elif len(batch) > 1:
        st.info(say("beside.same_length"))


def _keys(run: Run, kind: str) -> int:
    return len(run.axes(kind).keys)


def _companion(session: Session, run: Run, kind: str) -> Run:
    """The example that is nearest to three tokens longer, but not of the same length."""

    def length(text: str) -> int:
        prompt = session.model.tokenizer.read(text)
        return len(prompt.source or prompt.start)

    gaps = {text: length(text) - length(run.text) for text in session.loaded.examples}
    ranked = sorted(gaps, key=lambda text: (gaps[text] < 2, abs(abs(gaps[text]) - 3)))
    others = (session.run(session.view.plain(text)) for text in ranked)
    return next((other for other in others if _keys(other, kind) != _keys(run, kind)), run)
