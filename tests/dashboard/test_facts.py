"""The numbers in the tour's prose are those of the picture under it."""

import pytest

from glassformer.dashboard.lessons import facts
from glassformer.dashboard.state.access import Access
from glassformer.dashboard.state.events import Arrive, Change
from glassformer.dashboard.state.reducer import State, next_state
from glassformer.dashboard.state.session import Session
from glassformer.dashboard.state.tour import STOPS
from glassformer.pictures.scenes.what_if import what_if_scene


def at_stop(name, **changes):
    index, access = [stop.name for stop in STOPS].index(name), Access()
    state = next_state(
        next_state(State(), Arrive({"page": "tour", "stop": index}), access), Change(changes), access
    )
    session, run = Session(state, access, access.load("en-zh")), access.shown(state.view)
    return getattr(facts, name)(session, run), session, run


def test_scaling_quotes_the_two_maps():
    found, session, run = at_stop("scaling", layer=1, head=3)
    maps = what_if_scene(run, session.selection, session.say, session.loaded.run).panels[:2]
    assert [found["before"], found["after"]] == [float(each.values.amax(dim=-1).mean()) for each in maps]


def test_cross_attention_quotes_the_mean_when_that_is_shown():
    found, _, run = at_stop("cross", mean=1)
    row, key = run.predicted_tokens.index(found["query"]), run.source_tokens.index(found["key"])
    assert found["share"] == pytest.approx(float(run.attention("cross")[2, :, row, key].mean()))


def test_the_pronoun_is_the_pronoun_or_is_said_to_be_missing():
    assert at_stop("pronoun", text="The dog chased its tail.")[0]["query"] == "its"
    assert "no pronoun" in at_stop("pronoun", text="Birds can fly.")[0]["verdict"]


def test_one_word_is_not_said_to_be_shuffled():
    assert "at least two" in at_stop("positions", text="Hello")[0]["verdict"]
