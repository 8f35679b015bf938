import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from glassformer import Switches
from glassformer.core import rollout
from tests.browser.pages import PICTURES, choose, click_cell, expect_grid, hover_cell, number_after, settle

TEXT = "I read an interesting book in the library yesterday."


def test_a_switch_reruns_the_model_follows_to_every_page_and_is_undone(visit, model):
    page, other = visit(page="what_if", text=TEXT), visit(text=TEXT)
    intact, broken = model.run(TEXT), model.run(TEXT, switches=Switches(["feed_forward"]))
    assert intact.output != broken.output
    choose(page, "No feed-forward")
    expect(page.locator(".of-one-map header b")).to_have_text(
        [f"Before: {intact.output}", f"After: {broken.output}"]
    )
    forced = model.together([intact], (), broken.switches)[0].probabilities[0, intact.written_ids[0]]
    page.locator(".chances .pair").first.hover()
    assert number_after(
        "after", page.get_by_test_id("tooltip").inner_text().replace("<", "")
    ) == pytest.approx(100 * float(forced), abs=0.1)
    assert "without=feed_forward" in page.url

    other.reload()
    expect(other.get_by_test_id("translation")).to_have_text(intact.output)
    for name in ("Attention", "Inside", "Masks", "Train", "Decoding"):
        choose(page, name)
        expect(page.locator(PICTURES.get(name.lower(), ".st-key-task-en")).first).to_be_visible()
        expect(page.locator(".st-key-switches .tag")).to_have_text("No feed-forward")
    page.get_by_role("button", name="Undo switches").click()
    expect(page.get_by_test_id("translation")).to_have_text(intact.output)
    expect(page.locator(".st-key-switches")).to_have_count(0)


def test_heads_are_clicked_off_and_links_cut(visit, model):
    page = visit(page="what_if", lab="heads", text=TEXT)
    page.locator('[data-layer="2"][data-head="1"]').click()
    expect(page.locator(".head.switched")).to_have_attribute("data-head", "1")
    run = model.run(TEXT, off=[("cross", 2, 1)])
    expect(page.get_by_test_id("translation")).to_have_text(run.output)
    # One head seldom changes the output, so look at the token whose chance it changes most.
    intact = model.run(TEXT)
    before, after = (
        100 * each.probabilities[range(len(intact.written_ids)), intact.written_ids]
        for each in (intact, *model.together([intact], (), run.switches))
    )
    step = int((before - after).abs().argmax())
    assert abs(before[step] - after[step]) > 0.3
    settle(page)
    page.locator(".chances .pair").nth(step).hover()
    shown = page.locator("[data-testid=tooltip]:visible").inner_text().replace("<", "")
    assert number_after("after", shown) == pytest.approx(float(after[step]), abs=0.11)
    click_cell(page, "before", intact.mask("cross").shape, 1, 8)
    expect(page.locator(".st-key-switches .tag")).to_have_text(["Cross 2.1 off", "Links cut: 1"])
    settle(page)
    cut = model.run(TEXT, switches=Switches(off=[("cross", 2, 1)], cut=[("cross", 1, 8)]))
    assert "Masked: weight 0.000" in hover_cell(page, "after", cut.mask("cross").shape, 1, 8)
    page.locator(".head.switched").click()
    expect(page.locator(".st-key-switches .tag")).to_have_text(["Links cut: 1"])


def test_order_blindness_sparseness_and_an_empty_row_are_stated(visit):
    page = visit(page="what_if", text="I like cats", without="positions order", window=1, cut="decoder.0.0")
    expect(page.get_by_test_id("findings")).to_contain_text(
        "It notices the order"
    )  # a window is a sense of order
    expect(page.get_by_test_id("findings")).to_contain_text("10 of 16")
    expect(page.get_by_test_id("stAlert")).to_contain_text("every key masked")
    expect(visit(page="what_if", without="positions order").get_by_test_id("findings")).to_contain_text(
        "blind to order"
    )


def test_heads_are_ranked_over_a_file_as_people_save_it(visit, model):
    page, texts = visit(page="what_if", lab="ranking"), ["I like cats, and dogs.", "今天很冷。"]
    expect(page.locator(".js-plotly-plot .point")).to_have_count(24)
    page.get_by_role("button", name="Over a file").click()
    saved = f'\ufeffSentence\r\n"{texts[0]}"\r\n\r\n{texts[1]}\r\n'

    def upload(encoding):
        file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": saved.encode(encoding)}
        page.locator("input[type=file]").set_input_files(file)

    upload("gb18030")
    expect(page.get_by_test_id("stAlert")).to_contain_text("not UTF-8")
    settle(page)
    upload("utf-8")
    expect(page.get_by_text("over 2 sentences")).to_be_visible()
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
        page.get_by_role("button", name="CSV").click()
    table = pd.read_csv(io.BytesIO(download.value.path().read_bytes()), usecols=range(6))
    pd.testing.assert_frame_equal(table, model.rank_heads(texts), check_dtype=False, atol=1e-4)


def test_rollout_with_the_sink_hidden_states_its_share_and_works_by_keyboard(visit, model):
    page = visit(text=TEXT, kind="encoder", layer=1, head=0, measure="rollout", sinks=1)
    expect_grid(page, TEXT)
    page.locator(".head[aria-pressed=true]").focus()
    page.keyboard.press("ArrowRight")
    flow = list(rollout(model.run(TEXT).layers("encoder")))[1][1]
    expect(page.locator(".of-map footer")).to_contain_text(
        f"hidden tokens had {float(flow[:, -1].mean()):.0%}"
    )
    page.get_by_test_id("heatmap").focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
    shown = number_after("share", page.get_by_test_id("tooltip").inner_text())
    assert shown == pytest.approx(float(flow[2, 1] / flow[2, :-1].sum()), abs=6e-4)
