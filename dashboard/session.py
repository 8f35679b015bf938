"""One visitor's view, kept in step with the URL and with the widgets."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from glassformer import Translator

from .models import examples, model_name
from .view import FIELDS, LINK_VERSION, View, as_link, opening_view, updated
from .wording import Wording


def browser_language() -> str:
    return "zh" if (st.context.locale or "").startswith("zh") else "en"


class Session:
    def __init__(self, model: Translator) -> None:
        self.model = model
        self.adjusted: list[str] = []  # what the link asked for, and could not have
        state = st.session_state
        opening = opening_view(model, examples(model)[model.languages[0]][0], browser_language())
        link = st.query_params.to_dict()
        if link != state.get("link"):  # a first visit, or the back button
            state.view, self.adjusted = updated(opening, link, model)
            expected = {"model": model_name(), "v": LINK_VERSION}
            self.adjusted += [name for name, value in expected.items() if link.get(name, value) != value]
            state.visits = state.get("visits", 0) + 1
        # A widget's callback runs before this does, so it leaves its changes here.
        state.view, _ = updated(state.view, state.pop("changes", {}), model)
        self.view: View = state.view
        self.say = Wording(self.view.lang)
        state.link = as_link(self.view, opening)
        if state.link != link:
            st.query_params.from_dict(state.link)

    def bound(self, name: str, show: Callable[[Any], Any] = lambda value: value) -> dict[str, Any]:
        """The arguments that tie a widget to a field of the view."""
        # Some widgets hold their shown labels, so each language has widgets of its own.
        key = name if name in ("text", "lang") else f"{name}-{self.view.lang}"
        value = show(getattr(self.view, name))
        if st.session_state.get(key) != value:  # or it would wipe out what is being typed
            st.session_state[key] = value

        def on_change() -> None:
            value = st.session_state[key]
            change(**{name: " ".join(map(str, value)) if isinstance(value, list) else value})

        return {"key": key, "on_change": on_change}

    def choose(self, name: str, labels: dict[str, str] | None = None, show_label: bool = False) -> None:
        options: Sequence[str] = FIELDS[name].metadata.get("options", ())
        labels = labels or {option: self.say(f"{name}.{option}") for option in options}
        st.segmented_control(
            self.say(f"{name}.label"),
            list(labels),
            format_func=labels.__getitem__,
            required=True,
            label_visibility="visible" if show_label else "collapsed",
            **self.bound(name),
        )

    def number(self, name: str, widget: Callable[..., object] = st.slider, **options: Any) -> None:
        widget(self.say(f"{name}.label"), *FIELDS[name].metadata["range"], **self.bound(name), **options)


def change(**changes: object) -> None:
    """For callbacks. Forced tokens and the step belong to one sentence, and go with it."""
    if changes.keys() & {"text", "target", "to"}:
        changes = {"force": "", "step": 0} | changes
    st.session_state.changes = st.session_state.get("changes", {}) | changes
