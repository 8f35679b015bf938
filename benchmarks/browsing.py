"""Clocks inside the page. Each stops at the frame after the change has been drawn."""

from collections.abc import Sequence
from statistics import median

from playwright.sync_api import Page, ViewportSize

SCREEN = ViewportSize(width=1366, height=768)
GRID = "[data-testid=head-grid][data-text]"
GRID_TEXT = f"document.querySelector('{GRID}')?.dataset.text"
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"

# It looks only when the page changes: looking at every frame would take time from the server.
WATCH = f"""text => {{ window.elapsed = new Promise((done, fail) => onkeydown = ({{timeStamp}}) => {{
  onkeydown = null;
  setTimeout(fail, 120_000, `Nothing was drawn at ${{location}}`);
  const observer = new MutationObserver(async () => {{
    if (!(%s)) return;
    observer.disconnect();
    await {PAINTED};
    done(performance.now() - timeStamp);
  }});
  observer.observe(document, {{subtree: true, childList: true, characterData: true, attributes: true}});
}}) }}"""


def enter_to_paint(page: Page, is_drawn: str, texts: Sequence[str]) -> float:
    """In milliseconds. `is_drawn` is JavaScript, which may use `text`."""
    times = []
    for text in texts:
        box = page.get_by_role("textbox").first
        box.fill(text)
        page.wait_for_timeout(300)
        page.evaluate(WATCH % is_drawn, text)
        box.press("Enter")
        times.append(page.evaluate("window.elapsed"))
    return float(median(times[1:]))


def action_to_paint(page: Page, action: str, times: int = 5, rest: int = 800) -> float:
    """In milliseconds. `action` is JavaScript, which may use the count `i`."""
    script = f"""async i => {{
      const start = performance.now(); {action}; await {PAINTED};
      return performance.now() - start
    }}"""
    found = []
    for index in range(times):
        page.wait_for_timeout(rest)
        found.append(page.evaluate(script, index))
    return float(median(found))
