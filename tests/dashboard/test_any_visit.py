"""Arbitrary links and texts, through a real server: each ends in a picture or a message."""

import asyncio
import gc
import random
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.serving import GLASSFORMER, serve
from benchmarks.visitor import visiting
from glassformer import InputError, Switches
from glassformer.core import PARTS
from glassformer.dashboard.state import models
from glassformer.dashboard.state.tour import STOPS
from glassformer.dashboard.state.view import FIELDS
from glassformer.pictures import wording
from glassformer.running.request import Request

TEXTS = [
    "the cat sat",
    ".",
    "a",
    "[MASK]",
    "birds [MASK] fly",
    "小猫🐱怕水",
    "a<b </s> $5 *x*",
    "One. Two. Three. Four.",
    "\u200b",
    "x " * 30,
]
KINDS = st.sampled_from(["encoder", "decoder", "cross"])
TRIPLES = st.lists(st.tuples(KINDS, st.integers(0, 2), st.integers(0, 3)), max_size=3)
ASKING = next(index for index, stop in enumerate(STOPS) if stop.asks)
# These stand beside a picture, and most odd links earn one. They do not explain an empty page.
NOTES = tuple(text.partition("{")[0] for texts in wording.TEXTS["note"].values() for text in texts)


def has_message(answer):
    return answer.is_asking or any(not alert.startswith(NOTES) for alert in answer.alerts)


def any_link(rng):
    def value(name):
        about = FIELDS[name].metadata
        if rng.random() < 0.05:
            return rng.choice(["", "nan", "-1", "1e99", "<b>", "９"])
        if "options" in about:
            return rng.choice(about["options"])
        if "range" in about:
            return rng.choice([*about["range"], 1, 2, rng.randint(0, 12)])
        if name == "without":
            return " ".join(rng.sample(PARTS, rng.randint(1, 3)))
        if name in ("off", "uniform", "cut"):
            return f"{rng.choice(['encoder', 'decoder', 'cross'])}.{rng.randint(0, 2)}.{rng.randint(0, 3)}"
        return rng.choice(TEXTS)

    names = [
        "page",
        "text",
        "block",
        "lab",
        "kind",
        "reveal",
        *rng.sample(sorted(FIELDS.keys() - {"model"}), 10),
    ]
    link = {name: value(name) for name in [*names, *["without"] * rng.randint(0, 1)]}
    return link | rng.choice(
        [{}, {"page": "inside"}, {"page": "what_if"}, {"page": "tour", "stop": rng.randint(0, 12)}]
    )


def finished(visit):
    with ThreadPoolExecutor() as thread:  # Playwright may have this thread's event loop
        return thread.submit(asyncio.run, visit).result()


@pytest.fixture(scope="module")
def server():
    with serve(GLASSFORMER) as server:
        yield server


@pytest.mark.parametrize("family", ["bundled", "bert", "llama", "t5"])
def test_any_link_ends_in_a_picture_or_a_message(server, tiny, family):
    rng, model = random.Random(family), "en-zh" if family == "bundled" else tiny(family)[0]

    async def browse():
        async with visiting(server.url) as visitor:
            plain = await visitor.open(model=model, text="the cat sat")
        assert plain.has_picture and not has_message(plain)  # or a refusal of the model would pass every link
        faults = []
        for _ in range(40):
            link = any_link(rng) | {"model": model}
            async with visiting(server.url) as visitor:
                answer = await visitor.open(**link)
            if answer.exceptions or not (answer.has_picture or has_message(answer)):
                faults.append((link, answer.exceptions))
        return faults

    assert finished(browse()) == []


@pytest.mark.parametrize(
    ("link", "picture", "message", "output"),
    [
        ({}, True, False, True),
        ({"layer": 99}, True, False, True),
        ({"page": "positions"}, True, False, True),
        ({"text": " "}, False, True, False),
        ({"page": "tour", "text": " "}, False, True, False),
        ({"page": "tour", "stop": ASKING}, False, True, False),
        ({"page": "tour", "stop": ASKING, "reveal": 1}, True, False, True),
    ],
)
def test_a_visitor_tells_pictures_from_messages(server, link, picture, message, output):
    async def visit():
        async with visiting(server.url) as visitor:
            return await visitor.open(**link)

    answer = finished(visit())
    assert (answer.has_picture, has_message(answer), bool(answer.html)) == (picture, message, output)


@given(
    st.text(max_size=30),
    st.builds(
        Switches,
        st.sets(st.sampled_from(PARTS), max_size=3),
        TRIPLES,
        TRIPLES,
        TRIPLES,
        st.integers(0, 3),
        st.integers(0, 3),
    ),
)
def test_under_any_switches_rows_sum_to_1_and_masked_cells_are_0(model, text, switches):
    try:
        run = model.run(text, switches=switches, max_new_tokens=6)
    except InputError as error:
        assert error.reason in ("empty_source", "cut_outside", "overflow")
        return
    for kind in run.kinds:
        weights, mask = run.attention(kind), run.mask(kind)
        assert not weights[:, :, ~mask].any()
        torch.testing.assert_close(weights.sum(dim=-1), mask.any(dim=-1).float().expand(weights.shape[:-1]))


def test_old_runs_and_models_are_let_go(tiny, request):
    request.addfinalizer(gc.enable)
    gc.disable()  # a large model cannot wait for the collector
    bundled = models.Loaded("en-zh")
    runs = [
        weakref.ref(bundled.run(Request(f"Sentence {number}.", max_new_tokens=1))) for number in range(200)
    ]
    opened = [
        weakref.ref(models.loaded(str(tiny(name)[0])).model.network)
        for name in ("bert", "gpt2", "llama", "t5", "marian")
    ]
    assert sum(run() is not None for run in runs) == models.RUNS_KEPT
    assert sum(network() is not None for network in opened) == models.MODELS_KEPT
