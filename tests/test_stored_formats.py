"""What users have stored opens in every later release.

Commit 4a97763 wrote samples/version-1, and gave the values below. Never write those files again: a new format
gets a new folder beside them.
"""

import asyncio
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import pytest

import glassformer
from benchmarks.serving import CLASSROOM, serve
from benchmarks.visitor import visiting
from glassformer.dashboard.classroom.room import Classroom
from glassformer.dashboard.state.access import Access
from glassformer.dashboard.state.events import Arrive
from glassformer.dashboard.state.reducer import State, next_state

SAMPLES = Path(__file__).parent / "samples" / "version-1"
TEXT, OUTPUT = "Tom sees a red bike.", "Tom voit un vélo rouge."
BUNDLED = {"model": "en-zh", "text": "I like cats.", "layer": 2, "head": 0}
OWN = {"model": "model", "text": TEXT, "layer": 1, "head": 0}
# In the order of links.txt.
VIEWS = {
    "plain": BUNDLED,
    "forced": BUNDLED | {"page": "decoding", "force": "我们 都", "step": 1},
    "forced English": BUNDLED | {"text": "我喜欢猫。", "page": "decoding", "lang": "zh", "force": "▁we ▁all"},
    "switches": BUNDLED
    | {"text": "Tom & Mary: 1+1=2?", "page": "what_if", "kind": "encoder", "layer": 1, "head": 2}
    | {"lab": "heads", "click": "uniform", "without": "positions order", "off": "cross.1.2 encoder.0.3"}
    | {"uniform": "decoder.0.1", "cut": "encoder.1.0", "window": 2, "blocks": 4},
    "sampled": OWN
    | {"page": "decoding", "rule": "sample", "temperature": 2.5, "top_k": 5, "top_p": 0.9, "seed": 7},
    "compared": OWN
    | {"target": "Tom voit un livre.", "to": "fr", "unit": "words", "mean": 1, "measure": "norms", "sinks": 1}
    | {"compare": 1, "model2": "en-zh", "text2": "I like cats.", "layer2": 2, "head2": 3, "mean2": 1},
    "positions": OWN
    | {"page": "positions", "picture": "similarity", "dims": "2 3", "width": 16, "length": 8, "base": 100},
    "inside": OWN | {"page": "inside", "kind": "decoder", "block": "residual", "row": 2, "key": 1},
    "masks": OWN
    | {"page": "masks", "mask": "combined", "beside": "My sister likes a green cake."}
    | {"rule": "beam", "beam": 3},
}
LINKS = {
    name: dict(parse_qsl(urlsplit(url).query))
    for name, url in zip(VIEWS, (SAMPLES / "links.txt").read_text().splitlines(), strict=True)
}


@pytest.fixture(autouse=True)
def among_the_samples(monkeypatch):
    """The links and the board name their model by a relative path."""
    monkeypatch.chdir(SAMPLES)


def opened(fields):
    """The view and the run that a link or a board gives. None of its fields may be adjusted."""
    state = next_state(State(), Arrive(fields), Access())
    assert (state.adjusted, state.error) == ([], None)
    return state.view, Access().shown(state.view)


def part(whole, names):
    """A later release may add fields."""
    return {name: whole[name] for name in names}


def test_a_model_folder_opens_whole():
    model = glassformer.load("model")
    assert (model.languages, model.alignment_head) == (("en", "fr"), (1, 0))
    assert [(model.layers(kind), model.heads(kind)) for kind in model.kinds] == [(1, 2), (2, 2), (2, 2)]
    assert [(len(model.examples[code]), model.examples[code][0]) for code in model.languages] == [
        (4, "The pupil finds a green garden."),
        (4, "L'élève trouve un jardin vert."),
    ]
    weights = model.run(TEXT).attention("cross")[1, 0, 3]
    assert weights.tolist() == pytest.approx([0.0022, 0.0001, 0.0001, 0.0009, 0.9907, 0.006, 0], abs=1e-4)


@pytest.mark.parametrize(
    ("text", "ids", "output"),
    [
        (TEXT, [314, 354, 271, 315, 351, 376, 2], OUTPUT),
        ("marie wants a black book.", [319, 361, 271, 320, 352, 376, 2], "Marie veut un livre noir."),
        (
            "THE CAT LIKES A GREEN CAKE.",
            [295, 299, 375, 359, 271, 321, 353, 376, 2],
            "Le chat aime un gâteau vert.",
        ),
        (
            "L'élève trouve un gâteau noir.",
            [292, 396, 298, 398, 297, 365, 274, 363, 317, 376, 2],
            "The pupil finds a black cake.",
        ),
    ],
)
def test_a_model_reads_and_writes_as_it_did(text, ids, output):
    run = glassformer.load("model").run(text)
    assert (run.source_ids, run.output) == (ids, output)


def test_a_models_findings_are_kept():
    names = ["role", "corpus", "kind", "language", "layer", "head", "cases", "beats_baseline"]
    findings = glassformer.load("model").findings
    assert [[getattr(finding, name) for name in names] for finding in findings] == [
        ["alignment", "pairs", "cross", "en", 1, 1, 392, True],
        ["alignment", "pairs", "cross", "fr", 1, 1, 392, True],
        ["amod", "toy", "encoder", "en", 0, 0, 25, False],
    ]
    scores = [(round(finding.score, 3), round(finding.baseline, 3)) for finding in findings]
    assert scores == [(0.977, 0.347), (0.827, 0.347), (0, 1)]


def test_training_goes_on_from_a_stored_model(cli, tmp_path):
    (tmp_path / "pairs.tsv").write_text(f"{TEXT}\t{OUTPUT}\n", "utf-8")
    cli("train", tmp_path / "pairs.tsv", "-o", tmp_path / "more", "--start-from", "model", "--steps", 1)
    assert glassformer.load(tmp_path / "more").run("marie wants a black book.").output == (
        "Marie veut un livre noir."
    )


@pytest.mark.parametrize("name", LINKS)
def test_a_link_opens_whole(name):
    assert LINKS[name].keys() == {*VIEWS[name], "v"}
    assert part(opened(LINKS[name])[0].fields, VIEWS[name]) == VIEWS[name]


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("inside", OUTPUT),
        ("masks", OUTPUT),
        ("compared", "Tom voit un livre."),
        ("sampled", "Tom trouveun jardin."),
    ],
)
def test_a_link_gives_the_output_that_it_gave(name, output):
    assert opened(LINKS[name])[1].output == output


@pytest.mark.parametrize(("name", "pieces"), [("forced", ["我们", "都"]), ("forced English", ["we", "all"])])
def test_forced_pieces_stay_forced_whatever_the_bundled_weights(name, pieces):
    _, run = opened(LINKS[name])
    assert (run.forced, run.predicted_tokens[:2]) == (2, pieces)


@pytest.fixture
def class_folder(tmp_path):
    return shutil.copytree(SAMPLES / "class", tmp_path / "class")


def test_a_class_folder_opens_whole(class_folder):
    room = Classroom(class_folder, "")
    assert room.admits("not-a-real-secret-only-a-sample")
    assert (room.board.leading, room.board.models) == (True, ["model"])
    stored = json.loads((SAMPLES / "class" / "board.json").read_text())["view"]
    view, run = opened(room.board.view)
    assert part(view.fields, stored) == stored
    assert tuple(view.fields[name] for name in ("kind", "layer", "head", "off")) == (
        "encoder",
        0,
        1,
        "cross.0.1",
    )
    assert (run.text, run.output) == ("Ma sœur aime un vélo vert.", "My sister likes a green bike.")
    room.post(leading=False)
    assert (room.board.leading, part(room.board.view, stored)) == (False, stored)


def test_a_server_shows_a_stored_board_and_every_stored_link(class_folder):
    async def browse(url):
        answers = {}
        for name, link in (LINKS | {"follower": {"follow": 1}}).items():
            async with visiting(url) as visitor:
                answers[name] = await visitor.open(**link)
        return answers

    command = [*CLASSROOM[:-1], f"--class-folder={class_folder}", "--port"]
    with serve(command) as server, ThreadPoolExecutor() as thread:  # Playwright may have this thread's loop
        answers = thread.submit(asyncio.run, browse(server.url)).result()
    for name, answer in answers.items():
        assert (answer.has_picture, answer.alerts, answer.exceptions) == (True, [], []), name
    assert "My sister likes a green bike." in answers["follower"].html


@pytest.fixture
def export(cli, tmp_path):
    """The stored file, and today's from the same command."""

    def both(name):
        cli("export", TEXT, "--model", "model", "--off", "cross.0.1", "-o", tmp_path / name)
        return SAMPLES / name, tmp_path / name

    return both


def assert_same_origin(old, new):
    assert (old["output"], old["edits"]) == (OUTPUT, {"off": [["cross", 0, 1]]})
    assert new["glassformer"]  # the release, which moves on
    kept = old.keys() - {"glassformer", "shown"}
    assert part(new, kept) == part(old, kept)
    assert part(new["shown"], old["shown"]) == old["shown"]


def test_a_table_keeps_its_columns_and_numbers(export):
    old, new = (pd.read_csv(path, keep_default_na=False, dtype=str) for path in export("export.csv"))
    assert list(new)[: len(old.columns)] == list(old)  # a formula finds a column by its place
    labels = ["kind", "layer", "head", "query_position", "query", "predicts", "key_position", "key"]
    pd.testing.assert_frame_equal(new[labels], old[labels])
    np.testing.assert_allclose(new.weight.astype(float), old.weight.astype(float), atol=1e-4)
    firsts = (table.iloc[0, len(labels) + 1 :].to_dict() for table in (old, new))
    assert_same_origin(
        *(row | {name: json.loads(row[name]) for name in ("edits", "shown")} for row in firsts)
    )


def test_arrays_keep_their_keys_and_numbers(export):
    old, new = (dict(np.load(path)) for path in export("export.npz"))
    assert_same_origin(*(json.loads(str(arrays.pop("about"))) for arrays in (old, new)))
    assert len(old) == 11
    for name, array in old.items():
        if array.dtype.kind == "f":
            np.testing.assert_allclose(new[name], array, atol=1e-4, strict=True, err_msg=name)
        else:
            np.testing.assert_array_equal(new[name], array, strict=True, err_msg=name)
