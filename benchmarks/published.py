"""Loading beside `transformers`, and BERT at its longest. Run: python -m benchmarks.published"""

import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import psutil
import torch
import transformers

import glassformer

from .dashboard import FIFTEEN_WORDS, GRID, GRID_TEXT, SCREEN, enter_to_paint, seconds
from .serving import GLASSFORMER, chromium, serve

BERT = "google-bert/bert-base-uncased"
MODELS = {
    BERT: "AutoModelForMaskedLM",
    "distilbert/distilgpt2": "AutoModelForCausalLM",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "AutoModelForCausalLM",
    "google-t5/t5-small": "AutoModelForSeq2SeqLM",
}
THEIR_LOAD = (
    "t.{kind}.from_pretrained({name!r}, dtype='float32', local_files_only=True);"
    "t.AutoTokenizer.from_pretrained({name!r}, local_files_only=True)"
)


def timed(work: Callable[[], Any], times: int = 3) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    work()
    return median(once() for _ in range(times))


def load_theirs(kind: str, name: str) -> None:
    getattr(transformers, kind).from_pretrained(name, dtype=torch.float32, local_files_only=True)
    transformers.AutoTokenizer.from_pretrained(name, local_files_only=True)


def loading() -> None:
    for name, kind in MODELS.items():
        ours, theirs = timed(partial(glassformer.load, name)), timed(partial(load_theirs, kind, name))
        our_script = seconds("-c", f"import glassformer; glassformer.load({name!r})")
        their_script = seconds("-c", "import transformers as t;" + THEIR_LOAD.format(kind=kind, name=name))
        print(f"Load {name}: {ours:.2f} s against {theirs:.2f} s;", end=" ")
        print(f"in a new process, {our_script:.1f} s against {their_script:.1f} s")


def bert_in_the_browser() -> None:
    model = glassformer.load(BERT)
    words = " ".join(FIFTEEN_WORDS * 2).replace(".", " .").split()
    with chromium() as browser, serve(GLASSFORMER) as server, browser.new_page(viewport=SCREEN) as page:
        page.goto(f"{server.url}/?model={BERT}")
        page.wait_for_selector(GRID)
        for length in (64, 512):
            texts = [" ".join(words[start : start + length - 2]) for start in range(7)]
            tokens = torch.tensor([model.read(texts[0]).source])
            with torch.inference_mode():
                forward = 1000 * timed(partial(model.network, tokens, tokens))
            ours = enter_to_paint(page, GRID_TEXT, texts)
            print(f"BERT, {tokens.numel()} tokens: Enter to grid {ours:.0f} ms;", end=" ")
            print(f"forward pass {forward:.0f} ms; {ours / forward:.1f}x")
        print(f"Resident: {psutil.Process(server.pid).memory_info().rss / 1e9:.1f} GB")


if __name__ == "__main__":
    loading()
    bert_in_the_browser()
