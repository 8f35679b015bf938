import json
import os
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import glassformer
from tests.browser.pages import expect_grid, hover_cell, number_after, settle


def download(page, form):
    with page.expect_download() as started:
        page.get_by_role("button", name=form).click()
    return started.value.path()


def test_the_button_exports_the_view_with_its_switches(visit, model):
    page = visit(text="I like cats.", off="cross.0.1", page="what_if")
    page.get_by_role("button", name="Export").click()
    run = model.run("I like cats.", off=[("cross", 0, 1)])
    np.testing.assert_allclose(np.load(download(page, "NPZ"))["cross"], run.attention("cross"), atol=1e-5)
    about = json.loads(Image.open(download(page, "PNG")).info["Description"])
    assert (about["view"], about["edits"]) == ("what_if", {"off": [["cross", 0, 1]]})

    page.get_by_text("Figure options").click()
    page.get_by_text("17 cm").click()
    page.get_by_text("Editable text in SVG").click()
    expect(page.get_by_role("switch", name="Editable text in SVG")).to_be_checked()
    settle(page)
    figure = ElementTree.parse(download(page, "SVG")).getroot()
    assert float(figure.get("width").removesuffix("pt")) == pytest.approx(17 / 2.54 * 72)
    assert f"After: {run.output}" in [text.text for text in figure.iterfind(".//{*}text")]


def test_compare_saves_both_sides_as_they_were_clicked(visit, model, tmp_path):
    texts = ["I like cats.", "We eat at six."]
    page = visit(text=texts[0], compare=1, text2=texts[1], layer=0, head=1)
    page.get_by_test_id("head-grid").nth(1).locator('[data-layer="1"][data-head="3"]').click()
    expect(page).to_have_url(re.compile("head2=3"))
    page.get_by_role("button", name="Export").click()
    sides = pd.read_csv(download(page, "CSV")).groupby("side")
    for (_, rows), text, head in zip(sides, texts, [(0, 1), (1, 3)], strict=True):
        np.testing.assert_allclose(rows.weight, model.run(text).attention("cross")[head].flatten(), atol=1e-5)
    saved = shutil.copy(download(page, "HTML"), tmp_path / "compare.html")
    page = visit(saved.as_uri(), {"offline": True})
    expect(page.get_by_test_id("head-name")).to_have_text(["Layer 0, head 1", "Layer 1, head 3"])
    expect(page.locator(".caption")).to_contain_text(texts)


def test_a_page_draws_a_canvas_and_a_chart_offline(visit, tmp_path):
    page = visit(page="what_if", lab="sparse", window=1)
    expect(page.locator(".js-plotly-plot")).to_be_visible()
    page.get_by_role("button", name="Export").click()
    saved = shutil.copy(download(page, "HTML"), tmp_path / "sparse.html")
    page = visit(saved.as_uri(), {"offline": True})
    expect(page.get_by_test_id("after")).to_be_visible()
    expect(page.locator(".js-plotly-plot .scatterlayer .trace")).to_have_count(4)


def test_the_page_opens_offline_with_its_text_as_text(visit, model, tmp_path):
    text = "a<b </script> <!-- $5 /*FONT*/ 猫"
    run = model.run(text)
    glassformer.export(run, tmp_path / "run.html", kind="encoder", layer=1, head=2)
    page = visit((tmp_path / "run.html").as_uri(), {"offline": True})
    expect_grid(page, text)
    expect(page.locator(".caption")).to_contain_text(f"en-zh · {text}")
    weights = run.attention("encoder")[1, 2]
    key = int(weights[3].argmax())
    assert number_after("weight", hover_cell(page, "heatmap", weights.shape, 3, key)) == pytest.approx(
        float(weights[3, key]), abs=6e-4
    )


def test_the_page_has_real_glyphs_with_no_chinese_font(browser, model, tmp_path):
    import matplotlib

    (tmp_path / "fonts.conf").write_text(
        f"<fontconfig><dir>{matplotlib.get_data_path()}/fonts/ttf</dir><cachedir>{tmp_path}</cachedir></fontconfig>"
    )
    glassformer.export(model.run("我喜欢猫"), tmp_path / "run.html")
    environment = {**os.environ, "FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    with browser.browser_type.launch(executable_path=shutil.which("chromium"), env=environment) as bare:
        page = bare.new_page()
        page.goto((tmp_path / "run.html").as_uri())
        page.evaluate("document.fonts.ready")

        def drawn(character):
            page.locator(".caption").evaluate("(node, text) => node.textContent = text", character)
            return page.locator(".caption").screenshot()

        assert drawn("狗") == drawn("狼")  # not in the run, so both are boxes
        assert len({drawn("狗"), drawn("我"), drawn("猫")}) == 3
