"""The tour as a lecturer walks it, training on stage, and a class."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.crowd import equals_its_run_alone, hold_class
from benchmarks.serving import CLASSROOM, serve
from glassformer.dashboard.state.tour import STOPS
from glassformer.pictures.wording import Wording
from tests.browser.pages import (
    PHONE,
    choose,
    expect_grid,
    overflow,
    settle,
    type_sentence,
)

PICTURE = ".gf canvas, .js-plotly-plot .main-svg"


@pytest.mark.parametrize(("lang", "key"), [("en", "PageDown"), ("zh", "ArrowRight")])
def test_the_whole_tour_fits_a_projector(visit, model, lang, key):
    page, say = visit(page="tour", present=1, lang=lang), Wording(lang)
    for index, stop in enumerate(STOPS):
        expect(page.get_by_test_id("tour")).to_have_attribute("data-stop", str(index))
        expect(page.get_by_role("heading")).to_have_text(f"{index + 1}. {say(f'title.{stop.name}')}")
        settle(page)
        if stop.asks:
            expect(page.locator(".st-key-question")).to_be_visible()
            expect(page.locator(PICTURE)).to_have_count(0)
            page.keyboard.press(key)
        expect(page.locator(".st-key-explanation")).to_be_visible(timeout=60_000)
        settle(page)
        expect(page.locator(PICTURE).first).to_be_visible()
        text = page.locator(".st-key-explanation").inner_text()
        characters, words = (len(re.findall(each, text)) for each in ("[\u4e00-\u9fff]", "[a-z]{2,}"))
        assert "*" not in text and (characters > words) == (lang == "zh"), text
        assert (overflow(page, "Height"), overflow(page, "Width")) == (0, 0), stop.name
        if stop.name == "decoding":  # the same key steps through the output first
            steps = len(model.run("Hello world").written_ids)
            for step in range(2, steps + 1):
                page.keyboard.press(key)
                expect(page.get_by_test_id("step")).to_have_text(
                    say("canvas.step_of", step=step, steps=steps)
                )
        page.keyboard.press(key)
    page.keyboard.press("PageUp")
    expect(page.get_by_test_id("tour")).to_have_attribute("data-stop", str(len(STOPS) - 2))
    page.keyboard.press("Escape")
    expect(page.locator(".st-key-tabs")).to_be_visible()


def test_a_stop_takes_ones_own_sentence_and_the_tour_gives_back_the_view(visit, model):
    page = visit(text="Keep my words.", kind="decoder")
    expect_grid(page, "Keep my words.")
    choose(page, "Tour")
    page.get_by_role("button", name="Self-attention").click()
    expect(page.get_by_test_id("cell-sum")).to_be_visible()
    type_sentence(page, "Birds can fly")
    expect(page.locator(".row-labels > span")).to_have_text(model.run("Birds can fly").source_tokens)
    weight = float(page.get_by_test_id("cell-sum").inner_text().rpartition("= ")[2])
    share = re.search(r"gets (\d+)%", page.locator(".st-key-explanation").inner_text())[1]
    assert int(share) == pytest.approx(100 * weight, abs=0.6)
    choose(page, "Attention")
    expect_grid(page, "Keep my words.")


def test_a_model_learns_on_stage_while_other_pages_work_and_can_be_stopped(visit, server):
    page, other = visit(page="train", lacking="positions"), visit()
    start = page.locator("[data-testid=stBaseButton-primary]")
    start.click()
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    type_sentence(other, "Still here.")
    expect_grid(other, "Still here.")
    expect(page.get_by_test_id("film-step")).to_have_text(["after 300 steps"] * 2, timeout=240_000)
    expect(start).to_be_visible()
    settle(page)
    whole, blind = map(page.locator(".of-film").nth, (0, 1))  # these wait, since the end draws them anew
    expect(whole.locator(".chip.right")).to_have_count(8)
    expect(blind.locator(".chip.wrong").first).to_be_visible()
    page.get_by_label("Training step").fill("0")
    expect(page.get_by_test_id("film-step").first).to_have_text("after 0 steps")
    assert whole.locator(".chip.wrong").count() > 4

    start.click()
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    assert psutil.Process(server.pid).children()
    page.get_by_role("button", name="Stop").click()
    expect(start).to_be_visible()
    assert not psutil.Process(server.pid).children()


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """Two replicas of one class, and its secret."""
    folder = tmp_path_factory.mktemp("class")
    command = [*CLASSROOM[:-1], f"--class-folder={folder}", "--port"]
    with serve(command) as first, serve(command) as second:
        yield first, second, (folder / "secret").read_text()


def test_a_student_follows_the_lecturer_until_typing(visit, room):
    first, second, secret = room
    lecturer, student = visit(f"{first.url}/lecturer/{secret}"), visit(second.url, PHONE, lang="zh")
    lecturer.get_by_role("button", name="Class").click()
    expect(lecturer.get_by_test_id("stCode")).to_contain_text(first.url)
    expect(lecturer.get_by_test_id("stPopoverBody").locator("img")).to_be_visible()
    assert secret not in lecturer.url + lecturer.content()
    lecturer.keyboard.press("Escape")
    student.get_by_text("跟随老师").tap()
    type_sentence(lecturer, "Look at the board.")
    expect_grid(student, "Look at the board.")
    lecturer.locator('[data-layer="0"][data-head="3"]').click()
    expect(student.get_by_test_id("head-name")).to_have_text("第 0 层，头 3")
    assert overflow(student, "Width") == 0

    type_sentence(student, "我自己的句子")
    expect_grid(student, "我自己的句子")
    expect(student.get_by_role("switch", name="跟随老师")).not_to_be_checked()
    expect_grid(lecturer, "Look at the board.")


def test_a_student_has_only_what_the_lecturer_opened(visit, room, tiny):
    (first, second, secret), folder = room, tiny("gpt2")[0]
    expect(visit(f"{first.url}/lecturer/guess").locator("body")).to_contain_text("not the lecturer's link")
    for name in (folder, "/no/such/folder", "some/model"):  # the answer does not tell which exist
        student = visit(second.url, model=name)
        expect(student.get_by_test_id("stAlert").first).to_have_text(
            "In a class, you can use the models that the lecturer has opened."
        )
        settle(student)  # or the button might only be late
        expect(student.get_by_role("button", name="Download it")).to_have_count(0)
    type_sentence(student, "the cat " * 50)
    expect(student.get_by_test_id("stAlert").last).to_contain_text("the limit is 64 tokens")
    choose(student, "Train")
    expect(student.get_by_text("The lecturer starts the training.")).to_be_visible()
    settle(student)
    expect(student.locator("[data-testid=stBaseButton-primary]")).to_have_count(0)

    lecturer = visit(f"{first.url}/lecturer/{secret}")
    lecturer.goto(f"{first.url}/?model={folder}&text=the cat")
    expect_grid(lecturer, "the cat")
    student = visit(second.url, model=folder, text="the mat", kind="decoder", layer=0, head=0)
    expect_grid(student, "the mat")
    expect(student.get_by_role("button", name="Model: gpt2")).to_be_visible()


def test_forty_at_once_each_get_their_own_result(room, model):

    with ThreadPoolExecutor() as thread:  # Playwright has this thread's event loop
        burst, _, _ = thread.submit(asyncio.run, hold_class(room[0], rounds=0)).result()
    assert [result.text for result in burst if not equals_its_run_alone(result, model)] == []
    assert len(burst) == 40
    assert not all(equals_its_run_alone(result._replace(has_head_off=False), model) for result in burst)
