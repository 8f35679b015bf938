"""BERT-base in the browser, beside BertViz."""

import subprocess
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import bertviz
import torch
import transformers
from playwright.sync_api import Browser, Page

import glassformer

from .browsing import GRID, GRID_TEXT, PAINTED, SCREEN, action_to_paint, enter_to_paint
from .common import BERT, texts_of_length
from .serving import GLASSFORMER, chromium, serve

CDN = "https://cdnjs.cloudflare.com/ajax/libs/"
PACKAGES = ["d3@5.7.0", "jquery@2.1.4", "requirejs@2.3.6"]
LOCAL = {
    "d3/5.7.0/d3.min": "d3/dist/d3.min",
    "jquery/2.0.0/jquery.min": "jquery/dist/jquery.min",
    "require.js/2.3.6/require.min": "requirejs/require",
}
CLICK_A_HEAD = "document.querySelector(`[data-layer='${i + 1}'][data-head='${i}']`).click()"
PICK_A_LAYER = """const layer = document.querySelector("#layer");
  layer.value = i + 1; layer.dispatchEvent(new Event("change"))"""
HOVER = """async () => {
  const canvas = document.querySelector("[data-testid=heatmap]"), box = canvas.getBoundingClientRect();
  const start = performance.now();
  for (let i = 0; i < 60; i++) {
    const place = {clientX: box.left + box.width * i / 60, clientY: box.top + box.height * i / 60};
    canvas.dispatchEvent(new PointerEvent("pointermove", place));
    await new Promise(requestAnimationFrame);
  }
  return 60000 / (performance.now() - start);
}"""


class BertViz:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        subprocess.run(
            ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, *PACKAGES], check=True
        )
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(BERT)
        self.model = transformers.AutoModel.from_pretrained(BERT, attn_implementation="eager")

    def draw(self, page: Page, view: Any, text: str) -> tuple[float, int]:
        """-> seconds from text to picture, and the page's bytes without its libraries"""
        start, inputs = time.perf_counter(), self.tokenizer(text, return_tensors="pt")
        with torch.inference_mode():
            attention = self.model(**inputs, output_attentions=True).attentions
        html = view(attention, inputs.tokens(), html_action="return").data
        for remote, local in LOCAL.items():
            html = html.replace(CDN + remote, f"node_modules/{local}")
        size = (self.folder / "view.html").write_bytes(html.encode())
        page.goto((self.folder / "view.html").as_uri(), timeout=0)
        page.wait_for_function("document.querySelector('svg line')", timeout=0)
        page.evaluate(PAINTED)
        return time.perf_counter() - start, size


def ours(browser: Browser, url: str, texts: list[str]) -> tuple[float, float, float, float]:
    """-> seconds from text to picture, bytes for each text, milliseconds to change head, frames a second"""
    sizes: list[int] = []
    with browser.new_page(viewport=SCREEN) as page:
        page.goto(f"{url}/?model={BERT}")
        page.wait_for_selector(GRID)
        painted = enter_to_paint(page, f"{GRID_TEXT} === text", texts[:-1]) / 1e3
        changed, frames = action_to_paint(page, CLICK_A_HEAD), page.evaluate(HOVER)
    with browser.new_page(viewport=SCREEN) as page:  # apart, since listening to the socket slows it
        page.on(
            "websocket", lambda socket: socket.on("framereceived", lambda frame: sizes.append(len(frame)))
        )
        page.goto(f"{url}/?model={BERT}")
        page.wait_for_selector(GRID)
        page.wait_for_timeout(1000)
        sizes.clear()
        page.get_by_role("textbox").first.fill(texts[-1])
        page.keyboard.press("Enter")
        page.wait_for_function(f"text => {GRID_TEXT} === text", arg=texts[-1])
        page.wait_for_timeout(1000)
    return painted, sum(sizes), changed, frames


def main() -> None:
    model = glassformer.load(BERT)
    with TemporaryDirectory() as folder, chromium() as browser, serve(GLASSFORMER) as server:
        peer = BertViz(Path(folder))
        for tokens in (64, 128):
            texts = texts_of_length(model, tokens, 13)
            seconds, size, change, frames = ours(browser, server.url, texts)
            if tokens == 64:
                drawn = []
                for text in texts[:3]:
                    with browser.new_page(viewport=SCREEN) as page:
                        drawn.append(peer.draw(page, bertviz.model_view, text))
                their_seconds, their_size = map(median, zip(*drawn, strict=True))
                print(
                    f"Text to 144 heads: {seconds:.3f} s against {their_seconds:.1f} s: "
                    f"{their_seconds / seconds:.0f}x"
                )
                print(
                    f"Sent: {size / 1e6:.2f} MB against {their_size / 1e6:.1f} MB: {their_size / size:.0f}x"
                )
            with browser.new_page(viewport=SCREEN) as page:
                peer.draw(page, bertviz.head_view, texts[0])
                theirs = action_to_paint(page, PICK_A_LAYER, times=3)
            print(
                f"Change head, {tokens} tokens: {change:.0f} ms against {theirs:.0f} ms: "
                f"{theirs / change:.0f}x"
            )
            print(f"Hover, {tokens} tokens: {frames:.0f} frames a second")
