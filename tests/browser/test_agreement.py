"""What is drawn, what is said and the address agree, also where features meet."""

import re

import pytest
from playwright.sync_api import expect

from glassformer import Switches
from tests.browser.pages import choose, click_cell, expect_grid, settle, type_sentence

PARAGRAPH = "I like cats. My brother lives in Shanghai. We eat dinner at six. The weather is nice today."

# Enter and the click leave in one tick, so the click is always on the old sentence's picture.
TYPE_AND_CLICK = """selector => {
    const target = document.querySelector(selector);
    document.activeElement.blur();
    target.click();
}"""


def type_and_click(page, text, selector):
    settle(page)
    page.get_by_role("textbox").first.fill(text)
    page.evaluate(TYPE_AND_CLICK, selector)


def test_a_head_clicked_at_once_is_on_screen_and_in_the_address(visit):
    page = visit(text="Hello.")
    expect_grid(page, "Hello.")
    for text, layer, head in (("Birds can fly.", 1, 2), ("Good night.", 0, 3), ("I like tea.", 1, 1)):
        type_and_click(page, text, f'[data-layer="{layer}"][data-head="{head}"]')
        expect_grid(page, text)
        expect(page).to_have_url(re.compile(f"layer={layer}&head={head}"))
        expect(page.get_by_test_id("head-name")).to_have_text(f"Layer {layer}, head {head}")


def test_a_candidate_of_the_old_sentence_is_not_forced_on_the_new(visit, model):
    page = visit(page="decoding", text="I like cats.", step=1)
    expect(page.locator(".candidate")).to_have_count(8)
    type_and_click(page, "Good night.", ".candidate:nth-child(3)")
    expect(page).to_have_url(re.compile("Good"))
    settle(page)
    expect(page.get_by_test_id("translation")).to_have_text(model.run("Good night.").output)
    assert "force" not in page.url


def test_two_clicked_words_outlast_a_resize_a_reload_and_back(visit):
    page = visit(text="The cat sat on the mat.", kind="encoder")
    page.locator(".queries .token").nth(1).click()
    page.locator(".keys .token").nth(2).click()
    answer = page.get_by_test_id("link-answer")
    expect(page).to_have_url(re.compile("row=1&key=2"))
    page.set_viewport_size({"width": 1100, "height": 700})
    expect(answer).to_contain_text("“cat” attends to “sat”")
    page.reload()
    expect(answer).to_contain_text("“cat” attends to “sat”")
    type_sentence(page, "Good night.")
    expect(answer).to_contain_text("Click a head")
    expect(page).to_have_url(re.compile("Good"))
    page.go_back()
    expect(answer).to_contain_text("“cat” attends to “sat”")


def test_play_is_one_entry_in_the_history(visit, model):
    page, steps = visit(page="decoding", text="I like cats."), len(model.run("I like cats.").written_ids)
    expect(page).to_have_url(re.compile("v=1"))
    entries = page.evaluate("history.length")
    page.get_by_role("button", name="Play").click()
    expect(page).to_have_url(re.compile(f"step={steps - 1}"))
    assert page.evaluate("history.length") == entries + 1 and steps > 3


def test_compare_draws_the_chosen_sentence_on_each_side_and_says_what_differs(visit, tiny):
    page = visit(text=PARAGRAPH, compare=1)
    choose(page, "3")
    grids = page.get_by_test_id("head-grid")
    expect(grids.last).to_have_attribute("data-text", "We eat dinner at six.")
    page.get_by_label("The other sentence").fill("Привет. Good night.")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("stAlert")).to_contain_text("knows only English and Chinese")
    page.locator("[class*=st-key-part2]").get_by_text("2", exact=True).click()
    expect(grids.last).to_have_attribute("data-text", "Good night.")
    expect(grids.first).to_have_attribute("data-text", "We eat dinner at six.")

    models = {"model": tiny("bert")[0], "model2": tiny("t5")[0]}
    page = visit(text="the cat sat", compare=1, without="scaling positions", **models)
    expect(page.get_by_text("On the left only: No scaling")).to_be_visible()
    expect(page.locator(".translation .tag.changed")).to_have_text(["No positions"])
    choose(page, "Cross")
    expect(page.locator(".queries").last).to_contain_text("→")
    expect(page).to_have_url(re.compile("kind2=cross"))


def test_a_click_on_the_intact_map_cuts_the_same_words_after_shuffling(visit, model):
    text = "The cat sat on a mat."
    page = visit(page="what_if", kind="encoder", text=text, without="order")
    expect(page.get_by_test_id("before")).to_be_visible()
    settle(page)
    click_cell(page, "before", model.run(text).mask("encoder").shape, 1, 2)
    shuffled = model.run(text, switches=Switches(["order"])).source_tokens
    expect(page).to_have_url(re.compile(rf"cut=encoder\.{shuffled.index('cat')}\.{shuffled.index('sat')}"))


def upload(page, content):
    page.get_by_role("button", name="Over a file").click()
    page.locator("input[type=file]").set_input_files(
        {"name": "mine.txt", "mimeType": "text/plain", "buffer": content.encode()}
    )
    expect(page.get_by_text("Over mine.txt")).to_be_visible()
    page.keyboard.press("Escape")


def test_a_bad_line_of_a_file_is_named_by_its_place_in_the_file(visit):
    page = visit(page="what_if", lab="ranking")
    upload(page, "Hello.\n\n\n" + "猫" * 400)
    expect(page.get_by_test_id("stAlert")).to_contain_text("mine.txt, line 4: This text is too long")


def test_a_files_ranking_has_the_switches_and_goes_on_behind_another_tab(visit, model):
    texts = [f"I have {number} cats." for number in range(30)]
    page = visit(page="what_if", lab="ranking", off="cross.2.0")
    expect(page.locator(".js-plotly-plot .point")).to_have_count(24)
    upload(page, "\n".join(texts))
    choose(page, "Masks")
    expect(page.get_by_test_id("weights")).to_be_visible()
    choose(page, "What if")
    expect(page.get_by_text("over 30 sentences")).to_be_visible(timeout=90_000)
    wanted = model.rank_heads(texts, switches=Switches(off=[("cross", 2, 0)]))
    expect(page.locator(".js-plotly-plot .point")).to_have_count(24)
    drawn = page.evaluate("[...document.querySelector('.js-plotly-plot')._fullData[0].y]")
    assert drawn == pytest.approx(wanted.loss[:24].tolist(), abs=1e-3)
