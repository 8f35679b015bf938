"""The tour and the lecturer steer a visitor by setting the whole view. Own changes go on top of it."""

from dataclasses import asdict
from typing import Any

import streamlit as st

from glassformer.pretrained import BUNDLED_NAME

from .lecture import Classroom
from .tour.stops import view_at
from .view import PERSONAL, View, nearest_value

Fields = dict[str, Any]


def shared(view: View) -> Fields:
    return {name: value for name, value in asdict(view).items() if name not in PERSONAL}


def followed(room: Classroom | None, now: Fields, changes: Fields) -> Fields | None:
    """The lecturer's view, if a student follows it. A change of their own ends that."""
    if (
        not room
        or changes.keys() - set(PERSONAL)
        or not nearest_value("follow", (now | changes).get("follow", 0))
    ):
        return None
    state, lead = st.session_state, room.board.view
    state.visits = state.get("visits", 0) + (lead != state.get("followed"))  # so that the canvas redraws
    state.followed = lead
    return lead


def toured(now: Fields, changes: Fields) -> Fields:
    """A stop's view on the way in or along; on the way out, the view from before."""
    state, is_touring = st.session_state, now.get("page") == "tour"
    if "stop" in changes or (changes.get("page") == "tour" and not is_touring):
        if not is_touring and "view" in state:
            state.before_tour = shared(state.view)
        state.last_stop = nearest_value("stop", changes.get("stop", state.get("last_stop", 0)))
        return view_at(state.last_stop)
    leaves = is_touring and changes.get("page", "tour") != "tour"
    return state.pop("before_tour", {}) if leaves else {}


def with_its_stop(link: Fields) -> Fields:
    """A link to the tour may name only the stop. Its model is always the bundled one."""
    if link.get("page") != "tour":
        return link
    stop = {} if "text" in link else view_at(nearest_value("stop", link.get("stop", 0)))
    return stop | link | {"model": BUNDLED_NAME}
