import json
import os
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import glassformer
from tests.browser.pages import expect_grid, hover_cell, number_after


def download(page, form):
    with page.expect_download() as started:
        page.get_by_role("button", name=form).click()
    return started.value.path()


def test_the_button_exports_the_view_with_its_switches(visit, model):
    page = visit(text="I like cats.", off="cross.0.1", page="what_if")
    page.get_by_role("button", name="Export").click()
    run = model.run("I like cats.", off=[("cross", 0, 1)])
    np.testing.assert_allclose(np.load(download(page, "NPZ"))["cross"], run.attention("cross"), atol=1e-5)
    picture = Image.open(download(page, "PNG"))
    assert json.loads(picture.info["Description"])["edits"] == {"off": [["cross", 0, 1]]}
    assert picture.width > 1.5 * picture.height  # before and after


@pytest.mark.parametrize(
    "view", [{"page": "inside"}, {"page": "masks"}, {"page": "positions", "picture": "similarity"}]
)
def test_other_pages_export_their_own_figure(visit, view):
    page = visit(**view)
    page.get_by_role("button", name="Export").click()
    title = {"inside": "<!-- Q -->", "masks": "Masked scores", "positions": "Cosine similarity"}[view["page"]]
    assert title in download(page, "SVG").read_text("utf-8")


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
