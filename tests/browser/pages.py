"""What a visitor does, and reads."""

import re

from playwright.sync_api import expect

PICTURES = {
    "attention": "[data-testid=head-grid]",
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


def hover_cell(page, name, shape, row, column):
    canvas = page.get_by_test_id(name)
    box = canvas.bounding_box()
    canvas.hover(
        position={"x": box["width"] * (column + 0.5) / shape[1], "y": box["height"] * (row + 0.5) / shape[0]}
    )
    return page.get_by_test_id("tooltip").inner_text()


def number_after(word, text):
    return float(re.search(rf"{word} (-?[\d.]+)", text, re.I)[1])


def expect_grid(page, text):
    expect(page.get_by_test_id("head-grid")).to_have_attribute("data-text", text)
