"""Every page, switch and export, through each interface, on short and long texts."""

from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd
from playwright.sync_api import Page

import glassformer
from glassformer import InputError, Model, Switches
from glassformer.core import PARTS

from .browsing import GRID, GRID_TEXT, SCREEN, enter_to_paint
from .common import BERT, once, process_seconds, sentences, texts_of_length, timed
from .serving import GLASSFORMER, ROOT, chromium, serve, streamlit_run

SIZES = [("en-zh", 5), ("en-zh", 50), ("en-zh", 250), (BERT, 500)]
FORMATS = ("html", "svg", "pdf", "png", "csv", "npz")
VIEWS = [
    "page=attention",
    "measure=norms&sinks=1",
    "measure=rollout",
    *(
        f"page=inside&block={block}"
        for block in ("attention", "tokens", "residual", "feed_forward", "output")
    ),
    "page=masks",
    "page=positions&picture=sum",
    "page=decoding",
    "page=what_if&lab=heads&off=encoder.0.0",
    "page=what_if&lab=sparse&window=2",
    "page=what_if&without=positions",
    "page=what_if&lab=ranking",
]
# The script has started, and has ended again.
SETTLED = """document.querySelector('[data-test-script-state=notRunning]')
  ? window.ran && !(window.ran = false) : !(window.ran = true)"""

Table = dict[str, dict[str, float]]


def show(title: str, table: Table) -> None:
    print(f"{title}, in milliseconds\n{pd.DataFrame(table).round().to_string()}\n", flush=True)


def in_python(model: Model, texts: list[str], folder: Path) -> dict[str, float]:
    times = {"run": timed(model.run, texts)}
    switches = {f"without {part}": Switches([part]) for part in PARTS if part in model.removable}
    for name, each in (
        switches | {"a head off": Switches(off=[("encoder", 0, 0)]), "window": Switches(window=2)}
    ).items():
        times[name] = timed(partial(model.run, switches=each), texts)
    runs = list(map(model.run, texts))
    for form in FORMATS:
        try:
            times[f"export {form}"] = timed(
                partial(glassformer.export, path=folder / f"run.{form}", layer=0, head=0), runs
            )
        except InputError:  # past the format's limit
            continue
    return {name: 1e3 * seconds for name, seconds in times.items()}


def in_browser(page: Page, url: str, model: Model, tokens: int) -> dict[str, float]:
    times = {}
    for view in VIEWS[: -1 if tokens > 250 else None]:  # there, ranking is minutes behind a progress bar
        page.goto(f"{url}/?model={model.name}&{view}")
        page.wait_for_selector(".gf, .js-plotly-plot")
        page.wait_for_selector("[data-test-script-state=notRunning]")
        times[view] = enter_to_paint(page, SETTLED, texts_of_length(model, tokens, 4 if tokens < 100 else 2))
    return times


def ranking(model: Model) -> None:
    def separately(run: glassformer.Run) -> None:
        for kind in model.kinds:
            for layer in range(model.layers(kind)):
                for head in range(model.heads(kind)):
                    model.run(run.text, target=run.output, off=[(kind, layer, head)], record=())

    runs = list(map(model.run, sentences(12)))
    batched, apart = timed(model.rank_heads, runs), timed(separately, runs)
    print(
        f"All heads on a sentence: {1e3 * batched:.0f} ms; as separate forced runs, "
        f"{1e3 * apart:.0f} ms: {batched / apart:.2f}"
    )


def on_the_command_line(folder: Path) -> None:
    command = partial(process_seconds, "-m", "glassformer")
    [text] = sentences(1)
    times = {
        "--help": command("--help"),
        "translate": command("translate", text),
        "heads": command("heads", text),
    }
    times |= {f"export {form}": command("export", text, "-o", folder / f"run.{form}") for form in FORMATS}
    pairs = "".join(path.read_text("utf-8") for path in sorted(ROOT.glob("recipe/written/*"))).splitlines(
        True
    )
    for count in (1000, 10_000):
        (folder / "lines.txt").write_text("\n".join(sentences(count)), "utf-8")
        times[f"translate, {count} lines"] = command("translate", "--file", folder / "lines.txt")
        (folder / "pairs.tsv").write_text("".join(pairs[: 5 * count]), "utf-8")
        times[f"train, 10 steps, {5 * count} pairs"] = command(
            "train", folder / "pairs.tsv", "-o", folder / str(count), "--steps", 10
        )
    print("; ".join(f"{name}: {seconds:.2f} s" for name, seconds in times.items()))


def opening() -> None:
    """Launching, and typing beside the least that Streamlit can do."""
    texts = texts_of_length(glassformer.load(), 18, 20)

    def launch() -> None:
        with serve(GLASSFORMER) as server:
            page.goto(server.url)
            page.wait_for_selector(GRID)

    quiet = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    with chromium() as browser, browser.new_page(viewport=SCREEN) as page:
        imports = median(process_seconds("-c", "import torch, streamlit") for _ in range(3))
        print(
            f"Launch to picture: {median(once(launch) for _ in range(3)):.1f} s; "
            f"the imports alone, {imports:.1f} s"
        )
        with serve(streamlit_run(ROOT / "benchmarks" / "empty_page.py", *quiet)) as server:
            page.goto(server.url)
            floor = enter_to_paint(
                page, "document.querySelector('[data-testid=stText]')?.textContent === text", texts
            )
        with serve(GLASSFORMER) as server:
            page.goto(server.url)
            page.wait_for_selector(GRID)
            ours = enter_to_paint(page, f"{GRID_TEXT} === text", texts)
            print(f"Enter to grid, 18 tokens: {ours:.0f} ms; an empty page, {floor:.0f} ms")


def pages() -> None:
    with chromium() as browser, serve(GLASSFORMER) as server, browser.new_page(viewport=SCREEN) as page:
        show(
            "Enter to page",
            {
                f"{name} {tokens}": in_browser(page, server.url, glassformer.load(name), tokens)
                for name, tokens in SIZES
            },
        )


def scripts() -> None:
    with TemporaryDirectory() as folder:
        table = {}
        for name, tokens in SIZES:
            model = glassformer.load(name)
            table[f"{name} {tokens}"] = in_python(
                model, texts_of_length(model, tokens, 4 if tokens < 100 else 2), Path(folder)
            )
        show("Python", table)
        ranking(glassformer.load())
        on_the_command_line(Path(folder))
