"""What a scene says agrees with the run that it draws."""

from base64 import b64decode
from functools import partial

import numpy as np
import pytest

import glassformer
from glassformer import Switches
from glassformer.pictures.output_line import output_name
from glassformer.pictures.scenes.attention import attention_scene
from glassformer.pictures.scenes.inside.arithmetic import worked_out
from glassformer.pictures.scenes.inside.sources import explained
from glassformer.pictures.scenes.masks import in_one_batch, longer_run, masks_scene
from glassformer.pictures.scenes.what_if import what_if_scene
from glassformer.pictures.selection import Selection
from glassformer.pictures.wording import Wording
from glassformer.running.passes import run_request

SAY = Wording("en")
EXAMPLES = ["The cat sat on the mat.", "I like machine learning."]


@pytest.mark.parametrize("kind", ["encoder", "decoder", "cross"])
@pytest.mark.parametrize(
    "text", ["Hi.", "I would like to book a table for two tonight.", "我们明天早上坐火车去北京看朋友。"]
)
def test_masks_draw_the_users_sentence_beside_a_longer_one(model, text, kind):
    run, selection = model.run(text), Selection(kind)
    padded = in_one_batch([run, longer_run(run, kind, EXAMPLES, partial(run_request, model))], selection)
    scene = masks_scene(padded, selection, SAY)
    keys, own = scene.panels[0].axes["keys"], run.axes(kind).keys
    assert (scene.run.text, keys[: len(own)], set(keys[len(own) :])) == (text, own, {"<pad>"})
    assert padded.change(selection) < 1e-4


@pytest.mark.parametrize(
    ("block", "part", "usual", "switched"),
    [
        (
            "attention",
            "scaling",
            r"\text{softmax}(QK^\top/\sqrt{d_k} + M)\,V",
            r"\text{softmax}(QK^\top + M)\,V",
        ),
        (
            "embedding",
            "positions",
            r"x = E[\text{id}]\cdot\sqrt{d} + P[\text{position}]",
            r"x = E[\text{id}]\cdot\sqrt{d}",
        ),
        ("residual", "norm", r"\text{LayerNorm}(x + f(x))", "x + f(x)"),
        ("last_residual", "residuals", r"\text{LayerNorm}(x + f(x))", r"\text{LayerNorm}(f(x))"),
    ],
)
def test_a_formula_has_only_the_parts_that_ran(model, block, part, usual, switched):
    runs = (model.run("Hi.", max_new_tokens=2, switches=Switches(parts)) for parts in ([], [part]))
    assert [explained(run, Selection("encoder", block=block))[0] for run in runs] == [usual, switched]


@pytest.mark.parametrize("kind", ["encoder", "cross"])
def test_a_place_in_the_intact_map_leads_to_the_same_word_in_the_shuffled_one(model, kind):
    run = model.run("The cat sat on a mat.", switches=Switches(["order"]))
    scene = what_if_scene(run, Selection(kind), SAY, partial(run_request, model))
    (before, after), moved = (each.axes for each in scene.panels[:2]), scene.drawing["moved"]
    assert [after["keys"][place] for place in moved["columns"]] == before["keys"] != after["keys"]
    assert moved["rows"] == (moved["columns"] if kind == "encoder" else [])


def test_no_head_is_named_for_a_link_that_all_give_nothing(model):
    run = model.run("I like cats.")
    packed = attention_scene(run, Selection("encoder", sinks=1), SAY).drawing["strongest"]
    strongest = np.frombuffer(b64decode(packed["bytes"]), np.int16).reshape(packed["shape"])
    assert (strongest[:, -1] == -1).all() and (strongest[:, :-1] >= 0).all()


def test_the_query_strip_has_a_scale_of_its_own(tiny):
    run = glassformer.load(tiny("t5")[0]).run("the cat sat", max_new_tokens=2)
    _, _, [row, *_] = worked_out(run, Selection("encoder"), SAY)
    query = row.columns[1].head
    assert query.limit == pytest.approx(float(query.values.abs().max()), rel=0.2)


def test_a_direction_against_the_text_is_not_called_a_translation_from_english(model):
    names = [output_name(model.run("我喜欢猫。", to=to), SAY) for to in (None, "en", "zh")]
    assert names == ["Chinese → English", "Chinese → English", "Asked for Chinese"]
