"""Every view of the dashboard exports as itself: its page, its figure and its numbers."""

import csv
import json
import re
from dataclasses import replace
from functools import partial
from io import BytesIO, StringIO
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
from matplotlib.backends.backend_agg import FigureCanvasAgg

import glassformer
from glassformer import InputError, Switches
from glassformer.core import similarity, sinusoids
from glassformer.pictures.exports.figures import drawn
from glassformer.pictures.exports.files import contents
from glassformer.pictures.exports.shown import Look, Shown
from glassformer.pictures.scenes.attention import attention_scene
from glassformer.pictures.scenes.costs import cost_scene
from glassformer.pictures.scenes.decoding import decoding_scene, fill_in_scene
from glassformer.pictures.scenes.inside.block_scene import block_scene
from glassformer.pictures.scenes.masks import in_one_batch, masks_scene
from glassformer.pictures.scenes.positions import Sinusoids, position_scenes
from glassformer.pictures.scenes.ranking import ranking_scene
from glassformer.pictures.scenes.training import film_scene, learning_curves, race_chart
from glassformer.pictures.scenes.what_if import what_if_scene
from glassformer.pictures.selection import Selection
from glassformer.pictures.wording import TEXTS, Wording
from glassformer.running.passes import run_request

TEXT, OTHER = "=1 I like cats.", "My brother lives in a small house in Shanghai."
CHOSEN = Selection("cross", 1, 2, row=2, key=1, step=1)
SIZES = Sinusoids(dims="0 1 6", width=16, length=12)
EN = Wording("en")
REPORTS = [
    {"step": step, "of": 2, "accuracy": step / 2, "source": [3, 1], "wanted": [1, 3], "written": [1, 1]}
    | {"steps": [{"loss": 1 / step, "learning_rate": 1e-3, "gradient_norm": 2.0}]}
    | {"attention": [[step / 4, 1 - step / 4], [1.0, 0.0]]}
    for step in (1, 2)
]
RACE = [
    {"network": name, "weights": 9, "steps": 5, "length": length, "accuracy": 1 / length, "seconds": 0.5}
    for length in (4, 8)
    for name in ("Transformer", "LSTM")
]


@pytest.fixture(scope="module")
def run(model):
    return model.run(TEXT)


@pytest.fixture(scope="module")
def bert(tiny):
    return glassformer.load(tiny("bert")[0]).run("the [MASK] sat")


@pytest.fixture(scope="module")
def view(model, run, bert):
    """From a view's name to what its page shows."""
    rerun = partial(run_request, model)
    ranking = model.rank_heads(model.run("Hi."))
    cost = SimpleNamespace(seconds=0.002, peak_bytes=3e6)
    costs = [SimpleNamespace(length=length, whole=cost, blockwise=cost) for length in (256, 512)]

    def scenes(name, say):
        match name.split("_", 1):
            case ["attention"]:
                return [attention_scene(run, CHOSEN, say)]
            case ["compare"]:
                return [*scenes("attention", say), attention_scene(bert, Selection("encoder", 0, 1), say)]
            case ["inside", block]:
                return [block_scene(run, replace(CHOSEN, block=block), say, ["Hi."], rerun)]
            case ["masks"]:
                return [masks_scene(in_one_batch([run, model.run(OTHER)], CHOSEN), CHOSEN, say)]
            case ["positions", picture]:
                return position_scenes(
                    bert if picture == "own" else run, replace(SIZES, picture=picture), say
                )
            case ["decoding"]:
                return [decoding_scene(model.run(TEXT, beam=3), CHOSEN, say)]
            case ["fill", "in"]:
                return [fill_in_scene(bert, Selection("encoder"), say)]
            case ["what", "if"]:
                broken = model.run(TEXT, target=run.output, switches=Switches(window=1))
                return [what_if_scene(broken, CHOSEN, say, rerun)]
            case ["sparse"]:
                return [*scenes("what_if", say), cost_scene(costs, say, stacked=True)]
            case ["ranking"]:
                return [ranking_scene(ranking, run, say, "=mine.txt")]
            case ["train"]:
                return [film_scene({"A": REPORTS}, say, 0), learning_curves({"A": REPORTS}, say)]
            case ["race"]:
                return [race_chart(RACE, say)]

    return lambda name, say=EN: Shown(scenes(name, say), say)


def numbers(shown):
    return pd.read_csv(
        BytesIO(contents("csv", shown, Look())), keep_default_na=False, na_values={"value": ""}
    )


def values(table, **where):
    rows = table[np.logical_and.reduce([table[name].str.startswith(start) for name, start in where.items()])]
    return torch.tensor(rows.value.to_numpy(), dtype=torch.float32)


def assert_same(found, expected, atol=1e-5):
    np.testing.assert_allclose(found, torch.as_tensor(expected).flatten(), atol=atol, rtol=1e-5)


def page_data(html):
    return json.loads(re.search(r"^const \{ panes.*? = (\{.*\});$", html, re.M)[1])


@pytest.mark.parametrize("name", TEXTS["view"])
def test_a_view_is_itself_in_every_file(view, name):
    say = Wording("zh" if len(name) % 2 else "en")
    shown, title = view(name, say), say(f"view.{name}")

    html = contents("html", shown, Look()).decode()
    data = page_data(html)
    types = [scene.drawing["type"] if isinstance(scene.drawing, dict) else "chart" for scene in shown.scenes]
    assert [pane["tabs"][0][1]["type"] for pane in data["panes"]] == types
    assert (data["about"]["view"], data["settings"]["offline"]) == (name, True)
    assert data["heading"].startswith(title) and ("plotly.js v" in html) == ("chart" in types)

    rows = list(csv.reader(StringIO(contents("csv", shown, Look()).decode("utf-8-sig"), newline="")))
    assert (rows[1][rows[0].index("view")], len(set(map(len, rows)))) == (name, 1)
    assert not [cell for row in rows for cell in row if re.match(r"\s*([=+@]|-(?![\d.e-]+$))", cell)]

    figure = drawn(shown, Look())
    width, height = figure.get_size_inches()
    assert width < 11 and 0.25 < height / width < 1.6
    assert any(text.get_text().startswith(title) for text in figure.texts)
    assert_legible(figure)


def assert_legible(figure):
    """No text leaves the sheet, or lies on another."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    texts = figure.texts
    boxes = [
        (text.get_text(), text.get_window_extent(renderer).padded(-1.5)) for text in texts if text.get_text()
    ]
    assert not [
        text for text, box in boxes if not all(figure.bbox.contains(*end) for end in box.get_points())
    ]
    assert not [(a, b) for (a, first), (b, second) in combinations(boxes, 2) if first.overlaps(second)]


@pytest.mark.parametrize("name", ["compare", "inside_attention", "masks", "decoding"])
def test_a_figure_fits_one_column_of_a_paper(view, name):
    figure = drawn(view(name), Look(width=3.3))
    assert figure.get_figwidth() == pytest.approx(3.3) and figure.get_figheight() < 9.7
    assert_legible(figure)


def test_compare_keeps_both_sides_and_their_origins(view, run, bert):
    shown = view("compare")
    weights = [run.attention("cross")[1, 2], bert.attention("encoder")[0, 1]]
    table, figure = numbers(shown), drawn(shown, Look())
    maps = [axes.images[0].get_array() for axes in figure.axes if axes.images]
    for (_, rows), image, each, expected in zip(
        table.groupby("side"), maps, (run, bert), weights, strict=True
    ):
        assert (rows.model.iloc[0], rows.text.iloc[0].lstrip("'")) == (each.model.name, each.text)
        assert_same(rows.weight, expected)
        np.testing.assert_array_equal(image, expected)
    assert f"(b) {bert.model.name} · {bert.text} → {bert.output}" in [
        text.get_text() for text in figure.texts
    ]
    panes = page_data(contents("html", shown, Look()).decode())["panes"]
    assert [[name for name, _ in pane["tabs"]] for pane in panes] == [
        ["Cross", "Encoder", "Decoder"],
        ["Encoder"],
    ]
    stored = np.load(BytesIO(contents("npz", shown, Look())))
    np.testing.assert_array_equal(stored["encoder2"], bert.attention("encoder"))
    assert json.loads(str(stored["about"]))["second"]["text"] == bert.text
    every = numbers(shown.all_heads(every_kind=True))
    assert_same(every[every.side == 2].weight, bert.attention("encoder"))


def test_the_ranking_is_its_bars_its_whole_table_and_its_file(view):
    shown = view("ranking")
    table, whole = numbers(shown), shown.scenes[0].table
    assert list(table)[:6] == ["kind", "layer", "head", "loss", "low", "high"] and len(table) > 24
    pd.testing.assert_frame_equal(table[list(whole)], whole, check_dtype=False)
    assert (table.subject[0], table.text[0], shown.runs) == ("'=mine.txt", "", [])
    [axes] = drawn(shown, Look()).axes
    assert_same([bar.get_height() for bar in axes.patches], whole.loss[:24].to_numpy(copy=True))
    data = page_data(contents("html", shown, Look()).decode())
    assert (data["caption"], len(data["panes"][0]["tabs"][0][1]["table"]["data"])) == (
        "en-zh · =mine.txt",
        len(whole),
    )


def test_inside_gives_each_blocks_own_tensors(view, run):
    name = "decoder.1.cross"
    table = numbers(view("inside_attention"))
    assert_same(values(table, quantity="÷ Σ"), [*run[f"{name}.weights"][2, 2], 1.0])
    assert_same(values(table, quantity="Keys"), run[f"{name}.keys"][2], 1e-4)
    assert_same(values(table, quantity="× W"), run[f"{name}.output"][2], 1e-4)
    table = numbers(view("inside_output"))
    top = run.probabilities[2].topk(10)
    assert_same(values(table, quantity="÷ Σ"), top.values)
    assert_same(values(table, quantity="exp", row="Σ"), 1 / top.values[0], 1e-4)
    assert_same(values(table, quantity="Layer 2"), run.probabilities.amax(dim=1))
    for block, quantity, tensor in (
        ("tokens", "Its row", run.network.table.weight[run.target_ids].detach()),
        ("embedding", "Embedding", run["decoder.embedding.tokens"]),
        ("residual", "Passes", run[f"{name}.passed"]),
        ("feed_forward", "Narrowed", run["decoder.1.feed_forward.output"]),
    ):
        assert_same(values(numbers(view(f"inside_{block}")), quantity=quantity), tensor[:, :64], 1e-4)


def test_masks_give_all_four_steps(view, run):
    shown = view("masks")
    table, mask = numbers(shown), shown.runs[0].mask("cross")
    assert_same(values(table, panel="2."), mask.float())
    assert (table[table.panel.str.startswith("3.")].label == "−∞").tolist() == (~mask).flatten().tolist()
    weights = run.attention("cross")[1, 2]
    assert_same(
        values(table, panel="4.").view(mask.shape)[: len(weights), : weights.size(1)].flatten(), weights
    )
    assert np.load(BytesIO(contents("npz", shown, Look())))["cross"].shape[2:] == mask.shape


def test_each_picture_of_positions_gives_its_own_numbers(view, run):
    table, waves = sinusoids(torch.arange(12), 16, 10_000), view("positions_waves")
    assert_same(values(numbers(waves), quantity="Dim"), table[:, [0, 1, 6]].T)
    lanes = drawn(waves, Look()).axes
    assert [len(lane.lines) for lane in lanes] == [2, 1]
    assert_same(lanes[1].lines[0].get_ydata(), table[:, 6])
    assert_same(numbers(view("positions_table")).value, table)
    assert_same(values(numbers(view("positions_similarity")), quantity="Cosine"), similarity(table))
    summed = numbers(view("positions_sum"))
    assert_same(values(summed, panel="Embedding"), run["encoder.embedding.tokens"])
    assert summed.row.iloc[-1] == f"</s> · {len(run.source_ids) - 1}"


def test_decoding_gives_the_tree_and_the_step_on_show(view):
    shown = view("decoding")
    table, [run] = numbers(shown), shown.runs
    totals = values(table[table.quantity == "Log-probability"], panel="The search tree")
    assert_same(totals, [0.0, *(each.log_probability for step in run.search.steps for each in step)])
    top = run.probabilities[1].topk(8).values
    assert_same(values(table, panel="Step 2 of"), [*top, 1 - top.sum()])
    assert_same(values(table, panel="Where it looks"), run.attention("cross")[1, 2, :2])
    texts = {text.get_text() for text in drawn(shown, Look()).texts}
    assert {"The search tree", *(f"{total:.1f}".replace("-", "−") for total in totals[1:])} <= texts


def test_fill_in_gives_its_guesses(view, bert):
    top = bert.probabilities[bert.blanks[0]].topk(8).values
    assert_same(values(numbers(view("fill_in")), panel="Blank 1")[:8], top)


def test_what_if_gives_before_after_and_their_probabilities(view, model, run):
    shown = view("sparse")
    table, [broken] = numbers(shown), shown.runs
    for side, each in (("Before", model.run(TEXT, target=run.output)), ("After", broken)):
        assert_same(values(table, panel=side), each.attention("cross")[1, 2])
        assert_same(values(table, quantity=side), [each.probabilities[place] for place in each.scored])
    assert (values(table, panel="Peak memory").tolist(), table.edits[0]) == ([3.0] * 4, '{"window": 1}')


def test_training_gives_its_curves_and_its_last_map(view):
    table = numbers(view("train"))
    assert_same(values(table, panel="Loss"), [1, 0.5])
    assert_same(values(table, quantity="Cross-attention"), REPORTS[-1]["attention"])


def test_a_long_text_makes_no_strip(model):
    run = model.run("cat " * 120, target="猫" * 120)
    scene = block_scene(run, replace(CHOSEN, row=100, key=90), EN, [], partial(run_request, model))
    figure = drawn(Shown([scene], EN), Look())
    assert figure.get_figwidth() < 13 and figure.get_figheight() < 1.75 * figure.get_figwidth()
    assert any(text.get_text().startswith("Rows 74 to 105 of") for text in figure.texts)


def test_a_picture_that_excel_would_cut_is_refused(view):
    shown = view("masks")
    huge = [replace(panel, values=torch.zeros(512, 512)) for panel in shown.scenes[0].panels]
    with pytest.raises(InputError, match="1,048,576 numbers"):
        contents("csv", Shown([replace(shown.scenes[0], panels=huge)], EN), Look())
