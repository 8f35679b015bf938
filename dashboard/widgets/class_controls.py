"""What a class adds to the page: the way in, leading, and following."""

import segno
import streamlit as st

from ..classroom.room import Classroom
from ..state.session import Session, change
from ..state.view import Fields
from .controls import toggle

POLL_SECONDS = 1


def draw_class_controls(session: Session, room: Classroom) -> None:
    say = session.say
    if not session.access.is_lecturer:
        toggle(session, "follow", "class.follow")
        return
    with st.popover(say("class.label"), key="class", on_change=change) as menu:
        if menu.open:
            st.image(segno.make(room.url, error="m").png_data_uri(scale=12, border=3), width=340)
            st.code(room.url, None)
            st.session_state.leading = room.board.leading
            st.toggle(say("class.lead"), key="leading", on_change=_set_leading, args=(room,))


def _set_leading(room: Classroom) -> None:
    room.post(leading=st.session_state.leading)
    change()


@st.fragment(run_every=POLL_SECONDS)
def keep_following(room: Classroom, lead: Fields) -> None:
    if room.board.view != lead:
        change()
        st.rerun()
