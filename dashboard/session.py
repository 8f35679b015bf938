"""One visitor's view, kept in step with the URL and with the widgets."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import streamlit as st

from glassformer import InputError, Model, Run
from glassformer.pretrained import BUNDLED_NAME

from .badges import usual_head
from .lecture import COOKIE, STUDENT_MOST, STUDENT_TOKENS, classroom
from .models import MODELS_KEPT, Loaded, default_name, loaded
from .steering import followed, shared, toured, with_its_stop
from .view import FIELDS, LINK_VERSION, View, as_link, choices, migrated, opening_view, updated
from .wording import Wording

CARRIED_OVER = ["page", "lang", "follow", "unit", "target", "pair", "beside", "compare", "model2", "text2"]


def browser_language() -> str:
    return "zh" if (st.context.locale or "").startswith("zh") else "en"


class Session:
    def __init__(self) -> None:
        state = st.session_state
        link = st.query_params.to_dict()
        changes = state.get("changes", {})  # a widget's callback runs before this does, and leaves them here
        # A first visit, or the back button. A quick second click may also bring an old URL, but is neither.
        arrived = "view" not in state or (link != state.get("link") and "changes" not in state)
        self.room = classroom()
        self.is_lecturer = not self.room or self.room.admits(st.context.cookies.get(COOKIE, ""))
        asked = with_its_stop(link) if arrived else {}
        now = asked if arrived else asdict(state.view)
        lead = followed(None if self.is_lecturer else self.room, now, changes)
        changes = (toured(now, changes) | changes | {"follow": 0}) if lead is None else lead | changes
        self.is_limited = not self.is_lecturer and not lead  # the lecturer has had a follower's work done
        name = changes.get("model", asked.get("model", default_name()) if arrived else state.view.model)
        self.link = link
        self.model_error: InputError | None = None
        try:
            self.loaded = self.load(name)
        except InputError as error:
            self.loaded, self.model_error = loaded(default_name()), error
        self.model = self.loaded.model
        text, head = self.loaded.examples[0], self.loaded.opening_head
        opening = opening_view(self.loaded.name, self.model, text, browser_language(), head)

        self.adjusted: list[str] = []  # what the link asked for, and could not have
        if arrived:
            view, self.adjusted = updated(
                opening, migrated(asked, self.model) | {"model": opening.model}, self.model
            )
            self.adjusted += ["model"] * bool(self.model_error) + ["v"] * (link.get("v", "1") != LINK_VERSION)
            state.visits = state.get("visits", 0) + 1
        elif state.view.model != opening.model:
            view = _carried_over(state.view, state.examples_seen, opening)
        else:
            view = state.view
        self.view, _ = updated(view, changes | {"model": opening.model}, self.model)
        if self.is_limited:
            bounded = {name: min(getattr(self.view, name), most) for name, most in STUDENT_MOST.items()}
            self.view, _ = updated(self.view, bounded, self.model)
        if self.view.page == "attention" and (asked | changes).keys() & {"kind", "layer", "head"} == {"kind"}:
            self.view = self._on_its_usual_head(self.view)
        if self.room and self.is_lecturer and self.room.board.leading:
            self.room.post(view=shared(self.view))
        self.say = Wording(self.view.lang)

        state.view, state.link, state.examples_seen = self.view, link, self.loaded.examples
        state.pop("changes", None)  # only now, since a newer run can stop this one at any line
        untouched = self.view == opening and not link and name == default_name()
        self._new_link = {} if untouched else as_link(self.view, opening)

    def _on_its_usual_head(self, view: View) -> View:
        """A head's number means nothing in another kind of attention."""
        with suppress(InputError):  # the page will meet the same error, and show it
            layer, head = usual_head(self.shown(view), view.kind)
            return replace(view, layer=layer, head=head)
        return view

    def update_address_bar(self) -> None:
        """This keeps the browser busy for a while, so it waits until the model is done with the cores."""
        if self._new_link != self.link:
            st.session_state.link = self._new_link
            st.query_params.from_dict(self._new_link)

    def load(self, name: str) -> Loaded:
        """A student has the models that the lecturer opened, and learns nothing of any other."""
        if not self.room or name in (default_name(), BUNDLED_NAME):
            return loaded(name)
        opened = self.room.board.models
        if not self.is_lecturer and name not in opened:
            raise InputError("In a class, only the lecturer can open a model.", "lecturers_model")
        model = loaded(name)
        if self.is_lecturer and name not in opened:
            self.room.post(models=[*opened, name][-MODELS_KEPT:])
        return model

    def runs(
        self, view: View, on: Loaded | None = None, on_token: Callable[[str], object] | None = None
    ) -> list[Run]:
        on = on or self.loaded
        if self.is_limited:
            _check_student_length(view, on.model)
        return on.runs(view, on_token)

    def run(self, view: View, on: Loaded | None = None) -> Run:
        """In one pass, however many sentences it has."""
        return self.runs(replace(view, together=1), on)[0]

    def shown(self, view: View) -> Run:
        """Of a paragraph, the sentence that is drawn."""
        runs = self.runs(view)
        return runs[min(view.part, len(runs) - 1)]

    def bound(self, name: str, show: Callable[[Any], Any] = lambda value: value) -> dict[str, Any]:
        """The arguments that tie a widget to a field of the view."""
        # Some widgets hold their shown labels, so each language has widgets of its own.
        key = name if name in ("text", "lang") else f"{name}-{self.view.lang}"
        value = show(getattr(self.view, name))
        if st.session_state.get(key) != value:  # or it would wipe out what is being typed
            st.session_state[key] = value

        return {"key": key, "on_change": partial(_take, name, key)}

    def sentence_box(self, **options: Any) -> None:
        if "text" in st.session_state:
            options |= self.bound("text")
        else:  # after a restart of the server, a session's first run may already bring a new sentence
            options |= {"key": "text", "value": self.view.text, "on_change": partial(_take, "text", "text")}
        if (typed := st.text_input(self.say("text.label"), **options)) != self.view.text:
            change(text=typed)
            st.rerun()

    def choose(self, name: str, labels: dict[str, str] | None = None, show_label: bool = False) -> None:
        labels = labels or {option: self.say(f"{name}.{option}") for option in choices(name, self.model)}
        st.segmented_control(
            self.say(f"{name}.label"),
            list(labels),
            format_func=labels.__getitem__,
            required=True,
            wrap=True,
            label_visibility="visible" if show_label else "collapsed",
            **self.bound(name),
        )

    def head_numbers(self) -> None:
        kind = self.view.attention_kind(self.model)
        for name, count in (("layer", self.model.layers(kind)), ("head", self.model.heads(kind))):
            st.number_input(self.say(f"{name}.label"), 0, count - 1, width=130, **self.bound(name))

    def number(self, name: str, widget: Callable[..., object] = st.slider, **options: Any) -> None:
        widget(self.say(f"{name}.label"), *FIELDS[name].metadata["range"], **self.bound(name), **options)


def _check_student_length(view: View, model: Model) -> None:
    options = view.run_options(model)
    prompt = model.read(view.text, options["to"], options["pair"], options["chat"])
    if max(len(prompt.source), len(prompt.start)) > STUDENT_TOKENS:
        raise InputError("This text is too long for a class.", "long_source", limit=STUDENT_TOKENS)
    is_huge = len(view.target) > 20 * STUDENT_TOKENS  # and not worth tokenizing
    if view.target and (is_huge or len(model.tokenizer.target(view.target)) > STUDENT_TOKENS):
        raise InputError("This output is too long for a class.", "long_target", limit=STUDENT_TOKENS)


def _carried_over(old: View, old_examples: list[str], opening: View) -> View:
    """To another model. What the visitor typed stays; an example gives way to one that suits it."""
    kept = CARRIED_OVER + ["text"] * (old.text not in old_examples)
    return replace(opening, **{name: getattr(old, name) for name in kept})


def _take(name: str, key: str) -> None:
    value = st.session_state[key]
    value = int(value) if isinstance(value, bool) else value
    change(**{name: " ".join(map(str, value)) if isinstance(value, list) else value})


def change(**changes: object) -> None:
    """For callbacks. Forced tokens, cut links and the step belong to one sentence, and go with it."""
    if changes.keys() & {"text", "target", "to", "chat", "part", "together"}:
        changes = {
            "force": "",
            "step": 0,
            "part": 0,
            "together": 0,
            "cut": "",
            "row": -1,
            "key": -1,
        } | changes
    if changes.get("lab") == "sparse":  # it changes self-attention
        changes = {"kind": "encoder"} | changes
    if changes.keys() & {"layer", "head"}:
        changes = {"mean": 0} | changes
    st.session_state.changes = st.session_state.get("changes", {}) | changes
