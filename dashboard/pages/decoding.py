"""The output being written, one step at a time; or, with no decoder, blanks being filled in."""

import streamlit as st

from glassformer import Run
from glassformer.pretrained import split_words

from .. import component
from ..maps import head_name
from ..scenes import decoding_scene, fill_in_scene
from ..session import Session, change
from ..wording import literal

WORDS_OFFERED = 60


def draw(session: Session, run: Run) -> None:
    say = session.say
    if "decoder" not in run.kinds:
        st.markdown(say("writes.fill_in"))
    elif _is_forced(session, run):
        st.markdown(say("writes.typed"))
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            _rule(session)
    picture(session, run)


def _is_forced(session: Session, run: Run) -> bool:
    return bool(session.view.target.strip()) or "look_ahead" in run.switches.without


def picture(session: Session, run: Run) -> None:
    view, say = session.view, session.say
    layer = run.layers(run.kinds[-1])[view.layer]
    looks, head = (
        layer.mean(dim=0) if view.mean else layer[view.head],
        {"head_name": head_name(view.raw, say)},
    )
    if run.blanks:
        component.show(session, fill_in_scene(run, looks, say) | head)
    elif "decoder" not in run.kinds:
        _offer_blanks(session, run)
    elif not run.written_ids:
        st.info(say("writes.nothing"))
    else:
        typed = _is_forced(session, run)
        forced = {"typed": typed, "forced": len(run.written_ids) if typed else len(view.force.split())}
        scene = decoding_scene(run, looks, None if typed else view.sampling, say)
        component.show(session, scene | head | forced, {"step": view.step})


def _rule(session: Session) -> None:
    session.choose("rule")
    if session.view.rule == "sample":
        session.number("temperature", step=0.1, width=160)
        session.number("top_k", width=160)
        session.number("top_p", step=0.05, width=160)
        session.number("seed", st.number_input, width=150)
        return
    st.markdown(session.say(f"writes.{session.view.rule}"), width="stretch")
    if session.view.rule == "beam":
        session.number("beam", width=150)


def _offer_blanks(session: Session, run: Run) -> None:
    if not run.has_logits or run.tokenizer.blank is None:
        st.info(session.say("writes.no_output"))
        return
    st.info(session.say("writes.no_blank"))
    words = split_words(run.text)
    with st.container(horizontal=True, gap="xsmall"):
        for index, word in enumerate(words[:WORDS_OFFERED]):
            if word.strip():
                hidden = [*words[:index], word.replace(word.strip(), "[MASK]"), *words[index + 1 :]]
                st.button(
                    literal(word.strip()), f"word-{index}", on_click=change, kwargs={"text": "".join(hidden)}
                )
