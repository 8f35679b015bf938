"""Attention, Masks, Positions and Decoding in Chromium, against the model's own tensors."""

import re

import pytest
import torch
from playwright.sync_api import expect

from glassformer import Sampling
from tests.browser.pages import PHONE, PICTURES, choose, expect_grid, hover_cell, number_after, type_sentence


def test_it_opens_on_the_alignment_head_and_fits_a_projector(visit, model):
    page = visit()
    expect(page.get_by_test_id("head-name")).to_have_text("Layer {}, head {}".format(*model.alignment_head))
    expect(page.locator(".of-map footer")).to_contain_text("trained to align")
    text = page.get_by_role("textbox").first.input_value()
    expect(page.get_by_test_id("translation")).to_have_text(model.run(text).output)
    box = page.locator(".attention").bounding_box()
    assert box["y"] + box["height"] <= 768


@pytest.mark.parametrize("text", ["the dog saw the other dog", "谢谢，谢谢你", "30 2 100 7 cats"])
def test_each_hovered_value_equals_the_tensor(visit, model, text):
    page, run = visit(kind="encoder"), model.run(text)
    type_sentence(page, text)
    expect_grid(page, text)
    expect(page.locator(".column-labels > span")).to_have_text(run.source_tokens)
    page.locator('[data-layer="1"][data-head="2"]').click()
    weights = run.attention("encoder")[1, 2]
    for row, column in enumerate(weights.argmax(-1).tolist()):
        shown = number_after("weight", hover_cell(page, "heatmap", weights.shape, row, column))
        assert shown == pytest.approx(float(weights[row, column]), abs=6e-4)


def test_the_mean_of_merged_words_and_a_hovered_token(visit, model):
    page = visit(text="图书馆今天关门", unit="words", layer=1, mean=1)
    weights = model.run("图书馆今天关门").attention("cross", words=True)[1].mean(0)
    expect(page.locator(".keys .token span")).to_have_text(["图书馆", "今天", "关门", "</s>"])
    page.locator(".queries .token").nth(1).hover()
    shown = [float(text or 0) for text in page.locator(".keys em").all_inner_texts()]
    assert shown == pytest.approx(weights[1].tolist(), abs=6e-3)


def test_two_clicked_tokens_name_the_head_that_links_them(visit, model):
    page = visit(text="The cat sat on the mat.", kind="encoder")
    page.locator(".queries .token").nth(2).click()
    page.locator(".keys .token").nth(1).click()
    layer, head = divmod(
        int(model.run("The cat sat on the mat.").attention("encoder")[:, :, 2, 1].argmax()), 4
    )
    expect(page.get_by_test_id("link-answer")).to_have_text(
        f"“sat” attends to “cat” most in layer {layer}, head {head}"
    )


def test_a_reload_and_the_back_button_bring_a_view_back(visit):
    page = visit()
    type_sentence(page, "Where is my cat?")
    expect_grid(page, "Where is my cat?")
    page.locator('[data-layer="0"][data-head="1"]').click()
    page.keyboard.press("ArrowDown")
    expect(page).to_have_url(re.compile("layer=1&head=1"))
    choose(page, "中文")
    expect(page.get_by_test_id("head-name")).to_have_text("第 1 层，头 1")
    page.reload()
    expect(page.get_by_test_id("head-name")).to_have_text("第 1 层，头 1")
    expect_grid(page, "Where is my cat?")
    type_sentence(page, "Hello.")
    expect_grid(page, "Hello.")
    page.go_back()
    expect_grid(page, "Where is my cat?")
    expect(page.get_by_role("textbox").first).to_have_value("Where is my cat?")


def test_typed_text_survives_a_click_that_outruns_the_url(visit):
    page = visit(text="Hello.")
    expect_grid(page, "Hello.")
    page.get_by_role("textbox").first.fill("Birds can fly.")
    page.evaluate("""() => {
        document.activeElement.blur();
        const tab = [...document.querySelectorAll("button")].find(each => each.innerText === "Encoder");
        setTimeout(() => tab.click());
    }""")
    expect(page).to_have_url(re.compile("kind=encoder"))
    expect_grid(page, "Birds can fly.")


def test_a_bad_link_gives_the_nearest_view_and_a_note(visit):
    page = visit(layer=99, head=1, model="nobody/nothing")
    expect(page.get_by_test_id("head-name")).to_have_text("Layer 2, head 1")
    expect(page.get_by_test_id("stAlert")).to_contain_text(["not on this computer", "layer, model"])


def test_an_example_is_a_click_away(visit):
    page = visit(target="你好")
    page.get_by_role("button", name="Examples").click()
    page.get_by_role("button", name="The cat sat on the mat.").click()
    expect_grid(page, "The cat sat on the mat.")
    expect(page.get_by_test_id("translation")).to_contain_text("猫")


def test_a_paragraph_is_translated_whole_and_drawn_by_sentence(visit, model):
    text = "I like tea. She likes coffee. It is raining. We are at home. The dog is asleep."
    page = visit(text=text)
    expect(page.get_by_test_id("translation")).to_have_text(model.translate([text])[0].text)
    choose(page, "3")
    expect(page.locator(".keys .token span")).to_have_text(["it", "is", "raining", ".", "</s>"])


def test_markup_stays_text(visit, model):
    text = "a<b </s> <!-- $5 *x* $6 <img src=x>"
    page = visit(text=text, target=text, to="zh")
    expect_grid(page, text)
    run = model.run(text, target=text, to="zh")
    expect(page.get_by_test_id("translation")).to_have_text(text)
    expect(page.locator(".keys .token span")).to_have_text(run.source_tokens)
    choose(page, "Positions")
    choose(page, "Your sentence")
    expect(page.locator(".ytick", has_text="·")).to_have_text(
        [f"{token} · {i}" for i, token in enumerate(run.source_tokens)][::-1]  # Plotly starts at the bottom
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("  ", "Type a sentence"),
        ("猫" * 5000, "256 tokens"),
        ("Привет, мир", "knows only English and Chinese"),
    ],
    ids=["empty", "long", "Russian"],
)
def test_awkward_input_gets_a_message_and_is_kept(visit, text, message):
    page = visit()
    type_sentence(page, text)
    expect(page.get_by_test_id("stAlert").first).to_contain_text(message)
    expect(page.get_by_role("textbox").first).to_have_value(text)
    type_sentence(page, "Hello.")
    expect_grid(page, "Hello.")


@pytest.mark.parametrize(
    ("mask", "name"),
    [
        ("padding", "encoder.1.self"),
        ("look_ahead", "decoder.1.self"),
        ("combined", "decoder.1.self"),
        ("cross", "decoder.1.cross"),
    ],
)
def test_masks_show_what_the_model_used(visit, model, mask, name):
    short, long = "I like tea.", "My sister drinks a cup of coffee every morning."
    page = visit(page="masks", mask=mask, text=short, beside=long, layer=1, head=2)
    run = model.run(short) if mask == "look_ahead" else model.together([model.run(short), model.run(long)])[0]
    scores, weights = run[f"{name}.scores"][2], run[f"{name}.weights"][2]
    last = scores.size(1) - 1
    hidden = hover_cell(page, "scores", scores.shape, 1, last)
    assert "−∞" in hidden and number_after("weight", hidden) == 0
    assert number_after("score", hidden) == pytest.approx(float(scores[1, last]), abs=6e-4)
    seen = hover_cell(page, "weights", scores.shape, 2, 1)
    assert number_after("weight", seen) == pytest.approx(float(weights[2, 1]), abs=6e-4)


def plotted(page, expression):
    page.wait_for_function("document.querySelector('.js-plotly-plot')?._fullData?.length")
    return torch.tensor(page.evaluate(f"document.querySelector('.js-plotly-plot')._fullData{expression}"))


def test_positions_plot_the_formula_and_the_models_own_sum(visit, model):
    page = visit(page="positions", dims="2", width=4, base=100, length=8)
    torch.testing.assert_close(plotted(page, ".map(t => [...t.y])")[0], (torch.arange(8) / 10).sin())
    page = visit(page="positions", picture="sum", text="the dog saw the dog")
    tokens, positions, total = plotted(page, ".map(t => t.z.map(row => [...row]))")
    torch.testing.assert_close(tokens + positions, total)
    torch.testing.assert_close(total, model.run("the dog saw the dog")["encoder.embedding.output"])


def test_decoding_steps_plays_and_takes_a_forced_token(visit, model):
    page, run = visit(text="我很喜欢这本书。"), model.run("我很喜欢这本书。")
    steps = len(run.predicted_ids)
    choose(page, "Decoding")
    expect(page.get_by_test_id("step")).to_have_text(f"Step 1 of {steps}")
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.get_by_test_id("step")).to_have_text(f"Step 2 of {steps}")
    top = run.probabilities[1].topk(8)
    shares = [float(text.strip("<%")) / 100 for text in page.locator(".share").all_inner_texts()]
    assert shares == pytest.approx(top.values.tolist(), abs=1.1e-3)
    page.locator(".candidate").nth(2).click()
    forced = model.run(run.text, prefix=[run.predicted_ids[0], int(top.indices[2])])
    assert forced.output != run.output
    expect(page.get_by_test_id("translation")).to_have_text(forced.output)
    page.get_by_role("button", name="Release").click()
    expect(page.get_by_test_id("translation")).to_have_text(run.output)
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_test_id("step")).to_have_text(f"Step {steps} of {steps}")


def test_sampling_and_the_beam_tree(visit, model):
    text = "What a nice day!"
    outputs = {seed: model.run(text, sampling=Sampling(2, 3, 1, seed)).output for seed in range(9)}
    seed = next(seed for seed, output in outputs.items() if output != model.run(text).output)
    page = visit(page="decoding", text=text, rule="sample", temperature=2, top_k=3, seed=seed)
    expect(page.get_by_test_id("translation")).to_have_text(outputs[seed])
    expect(page.locator(".candidate.cut")).to_have_count(5)
    choose(page, "Beam")
    run = model.run(text, beam=4)
    expect(page.locator(".node")).to_have_count(1 + sum(map(len, run.search.steps)))
    assert (
        page.locator(".node.best").evaluate_all("all => all.map(n => n.firstChild.data)")[1:]
        == run.predicted_tokens
    )


def test_output_that_hit_the_limit_says_so(visit):
    page = visit(page="decoding", text="Hi.", force=" ".join(["我"] * 60))
    expect(page.get_by_test_id("stAlert")).to_contain_text("stopped at the length limit")


def test_the_menu_switches_to_dark(visit):
    page = visit()
    expect(page.locator(".gf")).to_have_css("color", "rgb(27, 35, 51)")
    page.get_by_test_id("stMainMenuButton").click()
    page.get_by_text("Dark").click()
    expect(page.locator(".gf")).to_have_css("color", "rgb(230, 235, 245)")


def test_every_page_fits_a_phone_in_chinese(visit):
    page = visit(context=PHONE | {"locale": "zh-CN"})
    for label, picture in zip(
        ["注意力", "内部结构", "消融实验", "掩码", "位置编码", "解码"], PICTURES.values(), strict=True
    ):
        choose(page, label)
        expect(page.locator(picture).first).to_be_visible()
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_each_legend_names_the_quantity_shown(visit):
    page = visit(page="masks")
    expect(page.locator(".of-stage footer")).to_contain_text(["Score", "Open", "Score", "Weight"])
    for measure, name in (("weights", "Weight"), ("norms", "weight × norm"), ("rollout", "Rollout")):
        expect(visit(measure=measure).locator(".of-map .legends")).to_contain_text(name)
