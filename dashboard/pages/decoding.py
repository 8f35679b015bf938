"""The output being written, one step at a time; or, with no decoder, blanks being filled in."""

import streamlit as st

from glassformer import Run
from glassformer.pictures.scenes.decoding import decoding_scene, fill_in_scene, is_given
from glassformer.pictures.wording import literal
from glassformer.pretrained import split_words

from ..state.session import Session, change
from ..widgets.canvas import show
from ..widgets.controls import choose, number
from ..widgets.layout import toolbar, what_to_look_for

WORDS_OFFERED = 60


def draw(session: Session, run: Run) -> None:
    say = session.say
    if "decoder" not in run.kinds:
        what_to_look_for(say("writes.fill_in"))
    elif is_given(run):
        what_to_look_for(say("writes.typed"))
    else:
        with toolbar():
            _rule(session)
    picture(session, run)


def picture(session: Session, run: Run) -> None:
    if run.blanks:
        show(session, fill_in_scene(run, session.selection, session.say))
    elif "decoder" not in run.kinds:
        _offer_blanks(session, run)
    elif not run.written_ids:
        st.info(session.say("writes.nothing"))
    else:
        show(session, decoding_scene(run, session.selection, session.say))


def _rule(session: Session) -> None:
    choose(session, "rule")
    if session.view.decoding.rule == "sample":
        number(session, "temperature", step=0.1, width=160)
        number(session, "top_k", width=160)
        number(session, "top_p", step=0.05, width=160)
        number(session, "seed", st.number_input, width=150)
        return
    what_to_look_for(session.say(f"writes.{session.view.decoding.rule}"))
    if session.view.decoding.rule == "beam":
        number(session, "beam", width=150)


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
