"""Where Streamlit meets the reducer: events in, and the address bar out."""

from dataclasses import dataclass, field, replace

import streamlit as st

from glassformer import Model
from glassformer.pictures.scene import Scene
from glassformer.pictures.selection import Selection
from glassformer.pictures.wording import Wording

from ..classroom.room import COOKIE, classroom
from .access import Access
from .events import Arrive, Change, Event, Follow
from .models import Loaded
from .reducer import State, address, next_state
from .view import View


def browser_language() -> str:
    return "zh" if (st.context.locale or "").startswith("zh") else "en"


def send(event: Event) -> None:
    """For callbacks, which run before the page does."""
    st.session_state.events = [*st.session_state.get("events", ()), event]


def change(**fields: object) -> None:
    """With no fields, it says only that this run comes from a widget, and not from the back button."""
    send(Change(fields))


@dataclass(frozen=True)
class Session:
    """What one run of a page draws from."""

    state: State
    access: Access
    loaded: Loaded
    shown: list[Scene] = field(default_factory=list)  # so far in this run. Export saves these

    @property
    def view(self) -> View:
        return self.state.view

    @property
    def model(self) -> Model:
        return self.loaded.model

    @property
    def say(self) -> Wording:
        return Wording(self.view.personal.lang)

    @property
    def selection(self) -> Selection:
        return replace(self.view.selection, kind=self.view.attention_kind(self.model))

    def update_address_bar(self) -> None:
        """This keeps the browser busy for a while, so it waits until the model is done with the cores."""
        if (link := address(self.state)) != st.session_state.link:
            st.session_state.link = link
            st.query_params.from_dict(link)


def begin_session() -> Session:
    kept, link, room = st.session_state, st.query_params.to_dict(), classroom()
    access = Access(room, not room or room.admits(st.context.cookies.get(COOKIE, "")))
    # A click on a picture comes last, since it may be on one that a widget has just outdated.
    events = sorted(kept.get("events", ()), key=lambda event: getattr(event, "seen", None) is not None)
    # A quick second click may also bring an old address, but it comes with an event.
    if "state" not in kept or (link != kept.link and not events):
        events.insert(0, Arrive(link, browser_language()))
    if room and not access.is_lecturer:
        events.append(Follow(room.board.view))
    state = kept.get("state", State())
    for event in [*events, Change({})]:  # the last finds out if the model has gone
        state = next_state(state, event, access)
    if room and access.is_lecturer and room.board.leading:
        room.post(view=state.view.shared)
    # Only now, since a newer run can stop this one at any line.
    kept.update(state=state, link=link, events=[])
    return Session(state, replace(access, is_led=bool(state.lead)), access.load(state.view.input.model))
