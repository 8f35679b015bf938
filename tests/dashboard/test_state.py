"""The reducer, with no Streamlit and no browser."""

import random

import pytest

from glassformer.core import PARTS
from glassformer.dashboard.state.access import Access
from glassformer.dashboard.state.consequences import fingerprint
from glassformer.dashboard.state.events import Arrive, Change, Follow, Toggle
from glassformer.dashboard.state.reducer import State, address, next_state
from glassformer.dashboard.state.tour import view_at
from glassformer.dashboard.state.view import FIELDS
from glassformer.dashboard.widgets.summary import PLAIN_OUTPUT

PARAGRAPH = "I like cats. My brother lives in Shanghai. We eat dinner at six."
TEXTS = ["The cat sat on the mat.", "我喜欢猫。", PARAGRAPH, "Hi. Bye.", "a<b &x=1", "", " "]


def after(*events, state=None, **link):
    """A dict is a widget's change."""
    state = state or next_state(State(), Arrive(link), Access())
    for event in events:
        state = next_state(state, Change(event) if isinstance(event, dict) else event, Access())
    return state


def of(state, *names):
    return tuple(state.view.fields[name] for name in names)


def any_event(rng, state, models):
    def value(name):
        about = FIELDS[name].metadata
        if rng.random() < 0.05:
            return rng.choice(["", "nan", "-7", "1e99", "<b>"])
        if "options" in about:
            return rng.choice(about["options"])
        if "range" in about:
            return rng.choice([about["range"][0], 1, 2, rng.randint(0, 12)])
        return rng.choice(
            {
                "model": models,
                "model2": models,
                "to": ["en", "zh"],
                "force": ["我", "▁I ▁like"],
                "without": PARTS,
            }.get(name, [triple()] if name in ("off", "uniform", "cut") else TEXTS)
        )

    def triple():
        return f"{rng.choice(['encoder', 'decoder', 'cross'])}.{rng.randint(0, 2)}.{rng.randint(0, 3)}"

    often = ["page", "text", "kind", "compare", "model", "row", "step", "part"]
    fields = {name: value(name) for name in rng.sample([*FIELDS, *often * 3], rng.randint(1, 3))}
    seen = rng.choice([None, None, fingerprint(state.view), 0])
    toggle = Toggle(rng.choice(["off", "cut"]), triple(), seen)
    return rng.choices([Change(fields, seen), toggle, Arrive(fields), Follow(view_at(3))], [12, 2, 1, 1])[0]


@pytest.mark.parametrize("seed", range(1, 5))
def test_after_any_events_the_address_gives_the_same_view(seed, tiny):
    rng, state = random.Random(seed), after()
    models = ["en-zh", "en-zh", *(str(tiny(family)[0]) for family in ("bert", "gpt2", "t5"))]
    for _ in range(120):
        state = after(event := any_event(rng, state, models), state=state)
        again = after(**address(state))
        assert (again.view.fields, again.adjusted) == (state.view.fields, []), event
        assert after({}, state=state).view == state.view


def test_the_nearest_valid_view_is_taken_and_the_changes_named(model):
    link = {"layer": "99", "head": "-1", "page": "nowhere", "top_p": "nan", "width": "7", "force": "??x"}
    link |= {"step": "99", "part": "5", "row": "400"}
    state, run = after(text="I like cats.", **link), model.run("I like cats.")
    last = len(run.written_ids) - 1
    assert of(state, *link) == (2, 0, "attention", 1.0, 6, "", last, 0, last)
    assert state.adjusted == list(link)


def test_a_version_1_link_opens_whole():
    link = (
        "model=en-zh&part=0&compare=1&model2=gpt2&text2=Bye&layer2=1&head2=2&mean2=1&new=5&"
        "text=Hi&target=嗨，你好&to=zh&page=masks&lang=zh&kind=decoder&unit=words&layer=1&head=3&mean=1&mask=combined"
        "&beside=Yes&picture=table&dims=2 3&width=64&length=20&base=100&rule=sample&temperature=0.5&top_k=5"
        "&top_p=0.9&seed=7&beam=3&force=我 喜欢&step=2&v=1"
    )
    fields = dict(part.split("=") for part in link.split("&"))
    state = after(**fields)
    assert (address(state), state.adjusted) == (fields, [])


def test_an_older_links_forced_tokens_still_run_through_both_its_sentences():
    state = after(text="I love you. Do you love me?", force="我 爱 你 。 你", v="1")
    assert state.view.input.together
    assert not after(**address(after({"together": 0, "force": "我"}, state=state))).view.input.together


def test_a_click_on_an_outdated_picture_keeps_its_head_and_loses_its_positions():
    old = after(page="decoding")
    click = Change({"layer": 1, "head": 2, "force": "我", "step": 1}, fingerprint(old.view))
    assert of(after(click, state=old), "layer", "head", "force", "step") == (1, 2, "我", 1)
    assert of(after({"text": "Good night."}, click, state=old), "layer", "head", "force", "step") == (
        1,
        2,
        "",
        0,
    )
    assert of(after({"text": "Good night."}, Toggle("cut", "cross.0.0", click.seen), state=old), "cut") == (
        "",
    )


def test_undo_stays_on_its_sentence():
    undone = after(PLAIN_OUTPUT, text=PARAGRAPH, part=2, rule="sample", force="我们", to="zh")
    assert of(undone, "part", "rule", "force", "to") == (2, "greedy", "", "auto")


def test_an_own_output_goes_with_its_sentence(tiny):
    t5 = {"model": str(tiny("t5")[0])}
    assert of(after({"target": "你好"}, t5), "target") == ("",)
    assert of(after({"text": "Good night."}, {"target": "晚安"}, t5), "text", "target") == (
        "Good night.",
        "晚安",
    )


def test_a_fixed_direction_goes_with_its_sentence():
    assert of(after({"to": "zh", "target": "你好"}, {"text": "我喜欢猫。"}), "to", "target") == ("auto", "")


def test_a_tour_link_written_by_hand_has_its_stops_picture():
    assert of(after(page="tour", stop=4, text="The dog knew it."), "kind", "text") == (
        "encoder",
        "The dog knew it.",
    )


def test_a_lower_width_loses_no_dimension():
    narrow = after({"width": 16})
    assert narrow.view.sinusoids.dimensions == [0, 1]
    assert after({"width": 256}, state=narrow).view.sinusoids.dimensions == [0, 1, 32, 33, 64, 65]


def test_the_right_side_has_the_lefts_sentence_or_a_choice_of_its_own():
    def right(state):
        return Access().shown(Access().second_side(state.view)).text

    state = after(text=PARAGRAPH, part=2, compare=1)
    assert right(state) == "We eat dinner at six."
    assert right(after({"text2": "Hi. Bye."}, state=state)) == "Hi."
    assert right(after({"text2": "Hi. Bye."}, {"part2": 1}, state=state)) == "Bye."


def test_leaving_the_tour_brings_back_the_view_from_before():
    before = after(text=PARAGRAPH, part=1, off="cross.0.1", row=1)
    assert after({"page": "tour"}, {"stop": 5}, {"page": "attention"}, state=before).view == before.view


def test_a_change_of_ones_own_ends_following():
    lead = Follow(after(text="Good night.").view.shared)
    following = after(lead, {"lang": "zh"}, follow=1)
    assert of(following, "text", "follow", "lang") == ("Good night.", 1, "zh")
    assert of(after({"text": "Hi."}, lead, state=following), "text", "follow") == ("Hi.", 0)


def test_the_tour_takes_ones_own_sentence_along_and_leaves_its_switches_behind():
    scaling = after({"text": "Good night."}, {"stop": 5}, page="tour", stop=4)
    assert of(scaling, "text", "without") == ("Good night.", "scaling")
    assert of(after({"page": "attention"}, **address(scaling)), "text", "without") == ("Good night.", "")
