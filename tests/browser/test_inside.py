import inspect
import re

import pytest
import torch
from playwright.sync_api import expect

import glassformer
from glassformer.core import attention_weights
from tests.browser.pages import click_cell, settle

TEXT = "The cat sat on the mat."


def column(page, title):
    table = page.locator(".of-ledger table").first
    index = table.locator("th").all_inner_texts().index(title)
    return [
        float(cell.replace("−", "-"))
        for cell in table.locator(f"tbody td:nth-child({index + 1})").all_inner_texts()
    ]


def test_a_picked_cell_is_worked_out_to_the_recorded_weight(visit, model):
    page, run = visit(page="inside", text=TEXT, kind="encoder", layer=1, head=2), model.run(TEXT)
    weights = run["encoder.1.self.weights"][2]
    click_cell(page, "picker", weights.shape, 5, 1)
    expect(page.get_by_test_id("cell-sum")).to_contain_text("q(mat) · k(cat)")
    products = run["encoder.1.self.keys"][2] @ run["encoder.1.self.queries"][2, 5]
    assert column(page, "q · k") == pytest.approx(products.tolist(), abs=1e-3)
    assert column(page, "÷ √64") == pytest.approx((products / 8).tolist(), abs=1e-3)
    assert column(page, "÷ Σ = weight") == pytest.approx(weights[5].tolist(), abs=6e-4)

    # The sum as it is written gives the weight, on a calculator.
    written = page.get_by_test_id("cell-sum").inner_text().splitlines()[1].split(" = ")[1]
    product, scale, peak, total = (
        float(number.replace("−", "-")) for number in re.findall(r"−?[\d.]+", written)
    )
    assert float(torch.tensor(product * scale - peak).exp()) / total == pytest.approx(
        float(weights[5, 1]), abs=2e-3
    )
    expect(page.get_by_test_id("stCode")).to_contain_text(
        inspect.getsource(attention_weights).splitlines()[-1].strip()
    )


def test_the_output_block_ends_in_the_models_probabilities(visit, model):
    page, run = visit(page="inside", text=TEXT, block="output", row=1), model.run(TEXT)
    expect(page.locator("td.guesses:last-child")).to_contain_text(run.predicted_tokens)
    shown = page.locator(".of-ledger").last.locator("tbody td.bars").all_inner_texts()
    assert list(map(float, shown)) == pytest.approx(run.probabilities[1].topk(10).values.tolist(), abs=6e-4)


@pytest.mark.parametrize("family", ["bert", "llama", "t5"])
def test_every_block_opens_and_says_only_what_is_true(visit, tiny, family):
    folder = tiny(family)[0]
    page, run = (
        visit(page="inside", model=folder, text="the cat sat"),
        glassformer.load(folder).run("the cat sat", max_new_tokens=10),
    )
    blocks = page.get_by_test_id("diagram").get_by_role("button")
    expect(blocks.nth(2)).to_contain_text(" × ".join(map(str, run.layers(run.kinds[0])[0].shape)))
    for index in reversed(range(blocks.count())):
        before = page.get_by_test_id("ledgers").text_content()
        blocks.nth(index).click()
        expect(blocks.nth(index)).to_have_attribute("aria-pressed", "true")
        expect(page.get_by_test_id("ledgers")).not_to_have_text(before)  # the last block's stays a while
        settle(page)
        expect(page.get_by_test_id("ledgers").locator("tbody tr").first).to_be_visible()
        if index == 2:
            titles = page.locator(".of-ledger th").all_inner_texts()
            assert any("√" in title for title in titles) == (family != "t5") == ("+ bias" not in titles)


def test_a_long_tables_vectors_are_drawn_when_scrolled_to(visit):
    page = visit(page="inside", text="the cat " * 50, target="猫", kind="encoder", row=0, key=0)
    expect(page.locator("button.block").first).to_be_visible()  # the table is redrawn to fit below it
    last = page.locator(".of-ledger tbody").first.locator("tr").last
    last.scroll_into_view_if_needed()
    expect(last.locator("canvas")).to_have_count(3)  # its key, its value, and the value times its weight
