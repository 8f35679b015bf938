"""What a visitor does, and reads."""

import re

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "color_scheme": "dark"}
PICTURES = {
    "attention": "[data-testid=head-grid]",
    "inside": "[data-testid=cell-sum]",
    "what_if": "[data-testid=after]",
    "masks": "[data-testid=weights]",
    "positions": ".js-plotly-plot .trace",
    "decoding": ".candidate",
}


def type_sentence(page, text):
    box = page.get_by_role("textbox").first
    box.fill(text)
    box.press("Enter")


def choose(page, label):
    page.get_by_test_id("stButtonGroup").get_by_text(label, exact=True).click()


def settle(page):
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached(timeout=60_000)


def click_cell(page, name, shape, row, column):
    hover_cell(page, name, shape, row, column)
    page.mouse.down()
    page.mouse.up()


def overflow(page, side):
    """In pixels: "Width" or "Height"."""
    return page.get_by_test_id("stMain").evaluate(f"main => main.scroll{side} - main.client{side}")


def hover_cell(page, name, shape, row, column):
    canvas = page.get_by_test_id(name)
    box = canvas.bounding_box()
    canvas.hover(
        position={"x": box["width"] * (column + 0.5) / shape[1], "y": box["height"] * (row + 0.5) / shape[0]}
    )
    return page.locator("[data-testid=tooltip]:visible").inner_text()


def number_after(word, text):
    return float(re.search(rf"{word} (-?[\d.]+)", text, re.I)[1])


def expect_grid(page, text):
    expect(page.get_by_test_id("head-grid")).to_have_attribute("data-text", text)
