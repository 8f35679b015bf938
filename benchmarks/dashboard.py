"""How fast the dashboard answers, beside an empty Streamlit page. Run: python -m benchmarks.dashboard"""

import subprocess
import sys
import time
from collections.abc import Sequence
from itertools import product
from statistics import median

import psutil
from playwright.sync_api import Browser, Page, ViewportSize

from .serving import GLASSFORMER, ROOT, chromium, serve, streamlit_run

SCREEN = ViewportSize(width=1366, height=768)
GRID = "[data-testid=head-grid][data-text]"
GRID_TEXT = f"document.querySelector('{GRID}')?.dataset.text"
ECHO_TEXT = "document.querySelector('[data-testid=stText]')?.textContent"
# Every sentence is new to the server, so none comes from its cache.
FIFTEEN_WORDS = [
    f"{who} told me that {what} {when} because the weather was bad."
    for who, what, when in product(
        ["My brother", "The teacher", "Our neighbour", "Her friend"],
        ["we stayed home", "they left early", "nobody went out"],
        ["last night", "on Monday"],
    )
]

# Timed inside the page, from the key press until the frame after the text has been drawn.
WATCH = """text => { window.elapsed = new Promise(done => addEventListener("keydown", ({timeStamp}) => {
  const look = () => %s === text
    ? setTimeout(() => done(performance.now() - timeStamp)) : requestAnimationFrame(look);
  look();
}, {once: true, capture: true})) }"""


def enter_to_paint(page: Page, shown_text: str, texts: Sequence[str]) -> float:
    times = []
    for text in texts:
        box = page.get_by_role("textbox").first
        box.fill(text)
        page.wait_for_timeout(200)
        page.evaluate(WATCH % shown_text, text)
        box.press("Enter")
        times.append(page.evaluate("window.elapsed"))
    return float(median(times[2:]))


def launch_to_picture(browser: Browser) -> float:
    with browser.new_page(viewport=SCREEN) as page:
        start = time.perf_counter()
        with serve(GLASSFORMER) as server:
            page.goto(server.url)
            page.wait_for_selector(GRID)
            return time.perf_counter() - start


def seconds(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    with chromium() as browser:
        imports = median(seconds("-c", "import torch, streamlit") for _ in range(5))
        launch = median(launch_to_picture(browser) for _ in range(5))
        print(f"Launch to first picture: {launch:.2f} s; imports: {imports:.2f} s; {launch / imports:.1f}x")
        print(f"--help: {median(seconds('-m', 'glassformer', '--help') for _ in range(5)):.2f} s")

        quiet = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
        empty_page = streamlit_run(ROOT / "benchmarks" / "empty_page.py", *quiet)
        with serve(empty_page) as server, browser.new_page(viewport=SCREEN) as page:
            page.goto(server.url)
            floor = enter_to_paint(page, ECHO_TEXT, FIFTEEN_WORDS)
        with serve(GLASSFORMER) as server, browser.new_page(viewport=SCREEN) as page:
            page.goto(server.url)
            page.wait_for_selector(GRID)
            ours = enter_to_paint(page, GRID_TEXT, FIFTEEN_WORDS)
            print(f"Enter to grid, 15 words: {ours:.0f} ms; empty page: {floor:.0f} ms; {ours / floor:.1f}x")
            for query in ("unit=words", "page=masks", "page=positions", "page=decoding&rule=beam"):
                page.goto(f"{server.url}/?{query}")
                page.wait_for_selector(".gf canvas, .js-plotly-plot")
            resident = psutil.Process(server.pid).memory_info().rss
            print(f"Resident after all that and every page: {resident / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
