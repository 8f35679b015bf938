"""The main pages in Firefox. Playwright can't drive Debian's build, so Mozilla's own Marionette does."""

import shutil

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from benchmarks.serving import free_port
from glassformer.pictures.wording import Wording
from tests.browser.pages import PICTURES, number_after

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
# Marionette's own profile switches off the other background services.
QUIET = {"app.update.disabledForTesting": True, "toolkit.telemetry.enabled": False}
WATCH_FOR_ERRORS = "window.errors = []; addEventListener('error', event => errors.push(event.message))"

pytestmark = pytest.mark.skipif(not FIREFOX, reason="Firefox is not installed")


@pytest.fixture
def firefox(tmp_path):
    driver = Marionette(
        "127.0.0.1", free_port(), bin=FIREFOX, headless=True, prefs=QUIET, gecko_log=str(tmp_path / "log")
    )
    try:
        driver.start_session()
        driver.set_window_rect(width=1366, height=860)
        driver.timeout.implicit = 30
        yield driver
    finally:
        driver.cleanup()


def test_the_main_pages_draw_and_answer(firefox, server, model):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def run(script):
        return firefox.execute_script(script, sandbox=None)

    text = "Where is my cat?"
    firefox.navigate(f"{server.url}?text=Hello.&kind=encoder")
    run(WATCH_FOR_ERRORS)
    find(PICTURES["attention"])
    find(".st-key-text input").send_keys(Keys.END, Keys.BACK_SPACE * len("Hello."), text, Keys.ENTER)
    find(f'[data-text="{text}"] [data-layer="1"][data-head="2"]').click()
    heatmap, weights = find("[data-testid=heatmap]"), model.run(text).attention("encoder")[1, 2]
    corner = [int(4 - heatmap.rect[side] / 2) for side in ("width", "height")]
    firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"}).pointer_move(
        *corner, origin=heatmap
    ).perform()
    shown = number_after("weight", find("[data-testid=tooltip]").text)
    assert shown == pytest.approx(float(weights[0, 0]), abs=6e-4)

    for name, picture in PICTURES.items():
        tab = Wording("en")(f"page.{name}")
        firefox.find_element(By.XPATH, f"//button[@role='radio'][.='{tab}']").click()
        find(picture)
        find("[data-test-script-state=notRunning]")
        assert run("const main = document.querySelector('main'); return main.scrollWidth <= main.clientWidth")
    find(".control.forward").click()
    Wait(firefox).until(lambda _: find("[data-testid=step]").text.startswith("Step 2 of"))
    assert run("return window.errors") == []
