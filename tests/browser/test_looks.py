"""How the pages fit a phone and a laptop, and take a finger, an input method and a change of theme."""

import re
from io import BytesIO
from itertools import pairwise
from urllib.parse import quote

import pytest
from PIL import Image
from playwright.sync_api import expect

from glassformer.pictures.canvas import SCRIPT, canvas_settings
from glassformer.pictures.scenes.decoding import decoding_scene
from glassformer.pictures.scenes.what_if import what_if_scene
from glassformer.pictures.selection import Selection
from glassformer.pictures.wording import Wording
from tests.browser.pages import PHONE, PICTURES, overflow, settle

WIDTH, HEIGHT = PHONE["viewport"].values()


def boxes(locator):
    return locator.evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")


def tap(page, label):
    page.get_by_role("radio", name=label, exact=True).tap()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_on_a_phone_every_picture_starts_in_the_top_third(visit, language):
    page, say = visit(context=PHONE, lang=language, text="The cat sat on the mat."), Wording(language)
    for name, picture in PICTURES.items():
        tap(page, say(f"page.{name}"))
        expect(page.locator(picture).first).to_be_visible()
        settle(page)
        assert boxes(page.locator(".gf, .js-plotly-plot"))[0]["top"] < HEIGHT / 3, name
        assert overflow(page, "Width") == 0, name
    assert all(0 <= tab["left"] < tab["right"] <= WIDTH for tab in boxes(page.locator(".st-key-tabs button")))


def test_on_a_phone_formulas_titles_and_padding_stay_readable(visit):
    page, say = visit(context=PHONE, lang="zh", page="positions"), Wording("zh")
    formulas = page.locator(".st-key-formula .katex")
    expect(formulas).to_have_count(2)
    for formula in formulas.all():
        parts = boxes(formula.locator(".katex-html > *"))
        assert all(left["right"] <= right["left"] + 1 < WIDTH for left, right in pairwise(parts))  # one line

    tap(page, say("picture.sum"))
    expect(page.locator(".annotation-text")).to_have_count(3)
    page.wait_for_function("""() => [...document.querySelectorAll(".annotation-text")]
        .map(title => title.getBoundingClientRect())
        .every((box, i, all) => i === 0 || all[i - 1].right < box.left)""")  # Plotly places them late

    tap(page, say("page.masks"))
    expect(page.locator(".batch .hatch").first).to_be_in_viewport(ratio=0.95)


def test_a_finger_can_do_what_a_mouse_does(visit):
    page = visit(context=PHONE, text="The cat sat on the mat.", kind="encoder")
    page.locator(".queries .token").nth(2).tap()
    page.locator(".keys .token").nth(1).tap()
    expect(page.get_by_test_id("link-answer")).to_contain_text("“sat” attends to “cat”")
    page.locator('[data-layer="1"][data-head="2"]').tap()
    expect(page).to_have_url(re.compile("layer=1&head=2"))
    tap(page, "Masks")
    page.get_by_test_id("scores").tap()
    expect(page.get_by_test_id("tooltip")).to_be_visible()
    tap(page, "Decoding")
    page.get_by_role("button", name="Next step").tap()
    expect(page.get_by_test_id("step")).to_contain_text("Step 2 of")
    page.locator(".candidate").nth(1).tap()
    expect(page.get_by_role("button", name="Release")).to_be_visible()


def test_the_spinner_covers_no_control(visit):
    page = visit(context={"viewport": {"width": 1280, "height": 720}})
    expect(page.get_by_test_id("head-grid")).to_be_visible()
    settle(page)
    # It shows only when the model is slow, so its styles are tried on a stand-in.
    page.locator(".st-key-top").evaluate("""top => top.parentElement.insertAdjacentHTML(
        "beforebegin", "<div><div class='st-key-busy'><p>Running the model…</p></div></div>")""")
    (spinner,) = boxes(page.locator(".st-key-busy:has(p)"))
    lowest = max(
        box["bottom"] for box in boxes(page.locator(".st-key-tabs, .st-key-sentence, .st-key-toolbar"))
    )
    assert lowest < spinner["top"] < spinner["bottom"] < 720


def test_positions_take_a_new_theme_at_once(visit):
    def brightness_of_zero():
        chart = Image.open(BytesIO(page.locator(".hm image").screenshot())).convert("L")
        return chart.getpixel((chart.width * 9 // 16, chart.height // 8))  # the sine of position 0

    page = visit(page="positions", picture="table", width=8, length=4)
    assert brightness_of_zero() > 220
    page.get_by_test_id("stMainMenuButton").click()
    page.get_by_text("Dark").click()
    page.keyboard.press("Escape")
    expect(page.locator(".st-key-top")).to_have_css("color-scheme", "dark")
    assert brightness_of_zero() < 50


@pytest.mark.parametrize("safari", [False, True], ids=["Chromium", "Safari"])
def test_enter_while_composing_submits_no_text_box(visit, safari):
    page = visit(text="Hello.", compare=1)
    expect(page.get_by_test_id("head-grid")).to_have_count(2)
    keys = page.context.new_cdp_session(page)
    for name, box in zip(("text", "text2"), page.get_by_role("textbox").all(), strict=True):
        box.fill("")
        keys.send("Input.imeSetComposition", {"text": "nihao", "selectionStart": 5, "selectionEnd": 5})
        enter = "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
        end = "Input.insertText", {"text": "你好"}
        for event in (end, enter) if safari else (enter, end):
            keys.send(*event)
        page.wait_for_timeout(400)
        assert not re.search(f"{name}=(nihao|%E4)", page.url)
        box.press("Enter")
        expect(page).to_have_url(re.compile(f"{name}=%E4%BD%A0%E5%A5%BD"))
        settle(page)


def test_with_no_server_nothing_asks_for_a_click_that_needs_one(browser, model):
    def draw(scene):
        data = scene.drawing | canvas_settings(say) | {"offline": True, "identity": scene.drawing["type"]}
        page.evaluate("data => void show({ data, parentElement: document.body, setTriggerValue() {} })", data)
        expect(page.locator(".panel").first).to_be_visible()
        expect(page.locator("select, .candidate:enabled").or_(page.get_by_text("Click"))).to_have_count(0)

    run, say = model.run("I like tea."), Wording("en")
    with browser.new_page() as page:
        load = "async url => { window.show = (await import(url)).default }"
        page.evaluate(load, f"data:text/javascript,{quote(SCRIPT)}")
        draw(what_if_scene(run, Selection(), say, lambda _: run, "off", True))
        draw(decoding_scene(run, Selection(), say))
        page.get_by_role("button", name="Next step").click()
        expect(page.get_by_test_id("step")).to_contain_text("Step 2 of")
