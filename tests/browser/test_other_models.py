"""Other families in the dashboard, the picker, and the notebook's picture."""

import re

import psutil
import pytest
import torch
from playwright.sync_api import expect

import glassformer
from benchmarks.serving import GLASSFORMER, serve
from tests.browser.pages import PICTURES, choose, expect_grid, hover_cell, number_after, type_sentence
from tests.mock_hub import mock_hub

TEXT = "birds can fly over the [MASK] ."


@pytest.mark.parametrize(
    ("family", "masks", "scheme"),
    [
        ("bert", ["Padding"], "learnt a vector"),
        ("gpt2", ["Look-ahead", "Combined"], "learnt a vector"),
        ("qwen3", ["Look-ahead", "Combined"], "turns its queries"),
        ("t5", ["Padding", "Look-ahead", "Combined", "Cross"], "share a bucket"),
        ("marian", ["Padding", "Look-ahead", "Combined", "Cross"], "all the sines first"),
    ],
)
def test_every_page_adapts(visit, tiny, family, masks, scheme):
    folder = tiny(family)[0]
    page = visit(model=folder, text=TEXT, layer=1, head=3, new=4)
    run = glassformer.load(folder).run(TEXT, max_new_tokens=4 if family in ("gpt2", "qwen3") else None)
    weights = run.attention(run.kinds[-1])[1, 3]
    shown = number_after("weight", hover_cell(page, "heatmap", weights.shape, 2, 1))
    assert shown == pytest.approx(float(weights[2, 1]), abs=6e-4)
    expect(page.get_by_text("Cross", exact=True)).to_have_count(int("Cross" in masks))

    choose(page, "Masks")
    expect(page.locator(".st-key-mask-en button")).to_have_text(masks)
    page.locator(".st-key-mask-en button").last.click()
    expect(page.locator(".chip.hatch").first).to_be_visible()
    choose(page, "Positions")
    expect(page.get_by_text(scheme)).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    choose(page, "Your sentence")
    expect(page.locator(".ytick", has_text="·")).to_have_count(len(run.source_ids or run.target_ids))
    choose(page, "Fill in" if family == "bert" else "Decoding")
    row = run.blanks[0] if family == "bert" else run.first_step
    expect(page.locator(".share").first).to_have_text(f"{run.probabilities[row].max():.1%}")


def test_a_word_is_hidden_and_filled_in_by_clicks(visit, tiny):
    page = visit(model=tiny("bert")[0], text="birds can fly", page="decoding")
    page.get_by_role("button", name="can", exact=True).click()
    box = page.get_by_role("textbox").first
    expect(box).to_have_value("birds [MASK] fly")
    candidate = page.locator(f"{PICTURES['decoding']} .label").nth(1)
    word = candidate.inner_text().lstrip("␣")
    candidate.click()
    expect(box).to_have_value(f"birds {word} fly")


def test_a_long_text_sends_thumbnails_and_the_chosen_head_in_full(visit, tiny):
    folder = tiny("t5")[0]
    read = glassformer.load(folder).tokenizer.read
    text = next(
        text for count in range(600, 0, -1) if len(read(text := "the " * count + "cat").source) <= 512
    )
    weights = glassformer.load(folder).run(text, target="cat").attention("encoder")[0, 2]
    assert len(weights) > 509
    page = visit(model=folder, text=text, target="cat", kind="encoder")
    expect(page.get_by_test_id("link-answer")).to_contain_text("largest weight of its block")
    page.locator('[data-layer="0"][data-head="2"]').click()
    expect(page.get_by_test_id("head-name")).to_have_text("Layer 0, head 2")
    row = int(weights[:10].amax(dim=1).argmax())
    assert weights[row].max() > 0.03  # so long a row can be all but zeros, as any other head's is
    page.locator(".queries .token").nth(row).hover()
    shown = [float(text or 0) for text in page.locator(".keys em").all_text_contents()]
    assert shown == pytest.approx(weights[row].tolist(), abs=6e-3)


def test_two_models_side_by_side(visit, tiny):
    page = visit(text="The cat sat.", compare=1, model2=tiny("bert")[0], text2="birds can fly")
    grids = page.get_by_test_id("head-grid")
    expect(grids.nth(1)).to_have_attribute("data-text", "birds can fly")
    grids.nth(1).locator('[data-layer="0"][data-head="3"]').click()
    page.wait_for_url("**head2=3**")
    page.reload()
    expect(page.get_by_test_id("head-name")).to_have_text(["Layer 2, head 0", "Layer 0, head 3"])


def test_a_download_starts_on_a_click_and_never_from_a_link(visit, tiny, checkpoints, tmp_path):
    tiny("gpt2")
    with (
        mock_hub(checkpoints, weights_delay=2) as (address, asked),
        serve(GLASSFORMER, environment={"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path)}) as server,
    ):
        page = visit(server.url, model="tiny/gpt2", text="the cat", layer=0, head=3)
        expect_grid(page, "the cat")
        assert not asked
        page.get_by_role("button", name="Download it").click()
        expect(page.get_by_text("Downloading gpt2")).to_be_visible()
        [download] = psutil.Process(server.pid).children()
        page.get_by_role("button", name="Cancel").click()
        download.wait(10)
        expect(page.get_by_text("Downloading gpt2")).to_have_count(0)
        assert not list(tmp_path.rglob("*.safetensors"))
        page.get_by_role("button", name="Download it").click()
        expect(page.get_by_role("button", name="Model: gpt2")).to_be_visible(timeout=60_000)
        expect(page.get_by_test_id("head-name")).to_have_text("Layer 0, head 3")

        expect(page).to_have_url(re.compile("model=tiny%2Fgpt2"))
        asked.clear()
        page.reload()
        type_sentence(page, "the mat")
        expect_grid(page, "the mat")
        assert not asked

        page.get_by_role("button", name="Model: gpt2").click()
        page.get_by_label("Another Hub name").fill("tiny/gated")
        page.get_by_role("button", name="Open", exact=True).click()
        expect(page.get_by_test_id("stAlert")).to_contain_text("is gated", timeout=60_000)
        expect_grid(page, "the mat")


def in_notebook(visit, tmp_path, shown):
    path = tmp_path / "notebook.html"
    path.write_text(f"<meta charset=utf-8>{shown._repr_html_()}", "utf-8")
    page = visit("about:blank")
    page.goto(path.as_uri())
    return page.frame_locator("iframe")


def test_a_run_draws_itself_in_a_notebook(visit, model, tmp_path):
    run = model.run("我喜欢猫。")
    frame = in_notebook(visit, tmp_path, run)
    expect(frame.locator(".of-map footer")).to_contain_text("trained to align")
    frame.get_by_role("button", name="Encoder").click()
    frame.locator('[data-layer="1"][data-head="1"]').click()
    weights = run.attention("encoder")[1, 1]
    shown = number_after("weight", hover_cell(frame, "heatmap", weights.shape, 1, 2))
    assert shown == pytest.approx(float(weights[1, 2]), abs=6e-4)


def test_show_keeps_tokens_as_text_and_does_not_call_scores_weights(visit, tmp_path):
    tokens = ["</script>", "<!--", '"/*DATA*/']
    frame = in_notebook(visit, tmp_path, glassformer.show(torch.arange(9.0).view(3, 3) - 4, tokens))
    expect(frame.locator(".column-labels > span")).to_have_text(tokens)
    assert number_after("value", hover_cell(frame, "heatmap", (3, 3), 0, 1)) == -3


@pytest.mark.parametrize(("family", "is_causal"), [("bert", False), ("gpt2", True)])
def test_the_mask_comes_from_the_model_and_looks_unlike_a_small_weight(visit, tiny, family, is_causal):
    page = visit(model=tiny(family)[0], text="birds can fly", new=0)
    expect_grid(page, "birds can fly")
    size = page.locator(".column-labels > span").count()
    assert ("Masked: weight 0.000" in hover_cell(page, "heatmap", (size, size), 0, size - 1)) == is_causal
    shades = page.get_by_test_id("heatmap").evaluate(
        "map => new Set(new Uint32Array("
        "map.getContext('2d').getImageData(map.width - 9, 2, 6, 6).data.buffer)).size"
    )
    assert (shades > 1) == is_causal  # hatched, or one colour
