"""One state, and one function that changes it. It knows nothing of Streamlit."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from glassformer import InputError
from glassformer.pretrained import BUNDLED_NAME

from .access import Access
from .consequences import carried_over, consequences, fingerprint, on_usual_heads, within_reach
from .events import Arrive, Change, Event, Follow, Toggle
from .links import LINK_VERSION, as_link, migrated
from .models import Loaded, default_name
from .tour import STOPS, view_at
from .validity import nearest, refused, updated
from .view import ALL_OFF, NO_POSITIONS, PERSONAL, Fields, View


@dataclass(frozen=True)
class State:
    view: View = field(default_factory=View)
    opening: View = field(default_factory=View)  # of the view's model. A link holds what differs from it
    examples: Sequence[str] = ()  # of the view's model
    link: Fields = field(default_factory=dict)  # that the visitor came by
    adjusted: Sequence[str] = ()  # what the link asked for, and could not have
    error: InputError | None = None  # why the model that was asked for did not open
    lead: Fields = field(default_factory=dict)  # the lecturer's view, while it is followed
    before_tour: Fields = field(default_factory=dict)
    last_stop: int = 0
    jumps: int = 0  # counts the times that a link or the lecturer replaced the view


def next_state(state: State, event: Event, access: Access) -> State:
    match event:
        case Arrive(link, lang):
            return _arrived(state, link, lang, access)
        case Follow(lead) if lead != state.lead and state.view.personal.follow:
            state = replace(state, lead=lead, adjusted=(), error=None, jumps=state.jumps + 1)
            return _moved(state, View().shared | dict(lead) if lead else {}, access)
        case Toggle(name, item, seen):
            items = " ".join(sorted(set(state.view.fields[name].split()) ^ {item}))
            return next_state(state, Change({name: items}, seen), access)
        case Change(changes, seen):
            if seen not in (None, fingerprint(state.view)):  # the click was on another text's tokens
                stale = {*NO_POSITIONS, "text", "pair"}
                changes = {name: value for name, value in changes.items() if name not in stale}
            return _changed(state, changes, access)
    return state


def address(state: State) -> dict[str, str]:
    is_untouched = state.view == state.opening and not state.link and state.view.input.model == default_name()
    return {} if is_untouched else as_link(state.view, state.opening)


def _arrived(state: State, link: Fields, lang: str, access: Access) -> State:
    asked = dict(link)
    if link.get("page") == "tour":  # it may name only the stop. Its model is always the bundled one
        whole = {} if {"text", "v"} <= link.keys() else view_at(nearest("stop", link.get("stop", 0)) or 0)
        asked = {**whole, **link, "model": BUNDLED_NAME}
    on, error = _opened(asked.get("model", default_name()), access)
    opening = on.opening_view(lang)
    view = updated(opening, {**migrated(asked, on.model), "model": on.name}, on.model)
    view = within_reach(on_usual_heads(within_reach(view, access), asked, access), access)
    adjusted = refused(asked, view) + ["v"] * (link.get("v", LINK_VERSION) != LINK_VERSION)
    stop = view.place.stop if view.page == "tour" else state.last_stop
    return State(
        view, opening, on.examples, link, adjusted, error, {}, state.before_tour, stop, state.jumps + 1
    )


def _changed(state: State, changes: Fields, access: Access) -> State:
    if changes.keys() - PERSONAL:  # a change of their own ends following
        state, changes = replace(state, adjusted=(), error=None), {"follow": 0, **changes}
    if not nearest("follow", changes.get("follow", state.view.personal.follow)):
        state = replace(state, lead={})
    # The tour steers by setting the whole view, and on the way out puts back the one from before.
    is_touring = state.view.page == "tour"
    if is_touring and "model" in changes:  # as when a download ends. The tour is of the bundled model
        changes = {"page": "attention", **changes}
    if "stop" in changes or (changes.get("page") == "tour" and (not is_touring or "model" in changes)):
        stop = nearest("stop", changes.get("stop", state.last_stop)) or 0
        if is_touring and all(state.view.input.text != each.view["text"] for each in STOPS):
            changes = {"text": state.view.input.text, **changes}  # their own sentence comes along
        before = state.before_tour if is_touring else state.view.shared
        state, changes = (
            replace(state, before_tour=before, last_stop=stop),
            {**view_at(stop), **changes, "model": BUNDLED_NAME},
        )
    elif is_touring and changes.get("page", "tour") != "tour":
        # After a reload there is no view from before, and only the stop's switches can go.
        state = _moved(state, state.before_tour or ALL_OFF, access)
        state = replace(state, before_tour={})
    return _moved(state, changes, access)


def _moved(state: State, changes: Fields, access: Access) -> State:
    access, view, opening = replace(access, is_led=bool(state.lead)), state.view, state.opening
    on, error = _opened(changes.get("model", view.input.model), access)
    if on.name != view.input.model:
        opening = on.opening_view(opening.personal.lang)
        view = carried_over(view, state.examples, opening)
    new = updated(view, {**changes, "model": on.name}, on.model)
    new = within_reach(updated(new, consequences(view, new, changes.keys()), on.model), access)
    new = on_usual_heads(new, changes.keys(), access)
    return replace(state, view=new, opening=opening, examples=on.examples, error=error or state.error)


def _opened(name: str, access: Access) -> tuple[Loaded, InputError | None]:
    try:
        return access.load(name), None
    except InputError as error:
        return access.load(default_name()), error
