"""The masks as the model used them, and what they do to the scores."""

import streamlit as st

from glassformer import InputError, Run
from glassformer.core import attention_name

from .. import component
from ..maps import Map, axes_of
from ..scenes import masks_scene
from ..session import Session


def draw(session: Session, run: Run) -> None:
    view, say = session.view, session.say
    kind = view.attention_kind(session.model)
    with st.container(horizontal=True, vertical_alignment="center"):
        session.choose("mask")
        st.markdown(say(f"why.{view.mask}"), width="stretch")
    with st.container():
        alone, batch = picture(session, run)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        session.head_numbers()
        if view.mask != "look_ahead":
            st.text_input(say("beside.label"), placeholder=alone[-1].text, **session.bound("beside"))
    if len({_keys(each, kind) for each in alone}) > 1:
        name, shorter = f"{attention_name(kind, view.layer)}.weights", _shorter(alone, kind)
        unpadded = alone[shorter][name]
        change = batch[shorter][name][:, : unpadded.size(1), : unpadded.size(2)] - unpadded
        st.caption(say("beside.harmless", change=float(change.abs().max())))
    elif len(batch) > 1:
        st.info(say("beside.same_length"))


def picture(session: Session, run: Run) -> tuple[list[Run], list[Run]]:
    view, say, kind = session.view, session.say, session.view.attention_kind(session.model)
    try:
        alone, batch = _batch(session, run, view.beside)
    except InputError as error:
        st.error(say.error(error))
        alone, batch = _batch(session, run, None)
    shown = batch[_shorter(alone, kind)]
    component.show(session, masks_scene(batch, shown, kind, _stages(session, shown)))
    return alone, batch


def maps(session: Session, run: Run) -> list[Map]:
    alone, batch = _batch(session, run, session.view.beside)
    return _stages(session, batch[_shorter(alone, session.view.attention_kind(session.model))])


def _batch(session: Session, run: Run, beside: str | None) -> tuple[list[Run], list[Run]]:
    """The sentences alone, and padded in one batch."""
    view, alone = session.view, [run]
    kind = view.attention_kind(session.model)
    if view.mask != "look_ahead" and beside is not None:
        alone.append(session.run(view.plain(beside)) if beside.strip() else _companion(session, run, kind))
    return alone, session.model.together(alone, [f"{attention_name(kind, view.layer)}.*scores"], run.switches)


def _stages(session: Session, run: Run) -> list[Map]:
    view, say, kind = session.view, session.say, session.view.attention_kind(session.model)
    is_scaled = "scaling" in session.model.removable and "scaling" not in run.switches.without
    scores, masked, weights = (
        run[f"{attention_name(kind, view.layer)}.{name}"][view.head]
        for name in ("scores", "masked_scores", "weights")
    )
    axes, mask = axes_of(run, kind, say), run.mask(kind)
    return [
        Map(
            say("formula.usual" if is_scaled else "formula.unscaled"),
            scores,
            axes,
            say("canvas.score"),
            signed=True,
        ),
        Map(say("canvas.stage_masked_scores"), masked, axes, say("canvas.score"), mask, signed=True),
        Map(say("canvas.stage_weights"), weights, axes, say("canvas.weight"), mask),
    ]


def _shorter(alone: list[Run], kind: str) -> int:
    return min(range(len(alone)), key=lambda index: _keys(alone[index], kind))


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
