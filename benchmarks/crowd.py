"""A class of forty on loopback, and a server's memory over a long day."""

import asyncio
import random
import re
import time
from base64 import b64decode
from contextlib import AsyncExitStack
from html import escape
from itertools import cycle, islice
from statistics import median, quantiles
from typing import NamedTuple

import numpy as np
import psutil

import glassformer
from glassformer import Model
from glassformer.running.prompts import by_sentence
from glassformer.running.request import Request

from .common import BERT, sentences
from .serving import CLASSROOM, GLASSFORMER, Server, serve
from .visitor import Answer, Visitor, visiting

STUDENTS, PAUSE, MINUTES = 40, 5, 5
OFF = ("cross", 0, 1)  # for every other student


class Result(NamedTuple):
    text: str
    has_head_off: bool
    seconds: float
    answer: Answer


def megabytes(server: Server) -> int:
    return int(psutil.Process(server.pid).memory_info().rss / 1e6)


def equals_its_run_alone(result: Result, model: Model) -> bool:
    if result.answer.exceptions or not result.answer.scenes:
        return False
    first = by_sentence(model, Request(result.text))[0]
    run, packed = (
        model.run(first.text, to=first.to, off=[OFF] * result.has_head_off),
        result.answer.scenes[0]["weights"],
    )
    sent = np.frombuffer(b64decode(packed["bytes"]), np.uint8).astype(int)
    sent[sent == 255] = np.frombuffer(b64decode(packed["large"]), np.int16)
    weights, own = sent.reshape(packed["shape"])[:, :-1] / 1000, run.attention("cross").numpy()
    return (
        escape(run.output) in re.sub("<.*?>", "", result.answer.html)  # less its marks of doubt
        and weights.shape == own.shape
        and abs(weights - own).max() < 6e-4
    )


async def hold_class(server: Server, rounds: int) -> tuple[list[Result], list[Result], list[int]]:
    """-> the answers when all press Enter at once; those of the steady rounds; the memory each minute"""
    texts, memory = iter(sentences(STUDENTS * (rounds + 1))), []

    async def ask(number: int, visitor: Visitor) -> Result:
        text, start = next(texts), time.perf_counter()
        answer = await visitor.type(text)
        return Result(text, bool(number % 2), time.perf_counter() - start, answer)

    async def keep_asking(number: int, visitor: Visitor) -> list[Result]:
        results, first = [], time.monotonic() + random.uniform(0, PAUSE)
        for turn in range(rounds):
            await asyncio.sleep(first + turn * PAUSE - time.monotonic())
            results.append(await ask(number, visitor))
            if number == 0 and (turn + 1) * PAUSE % 60 == 0:
                memory.append(megabytes(server))
        return results

    async with AsyncExitStack() as sessions:
        visitors = [await sessions.enter_async_context(visiting(server.url)) for _ in range(STUDENTS)]
        for number, visitor in enumerate(visitors):
            await visitor.open(off=".".join(map(str, OFF)) * (number % 2))
        burst = await asyncio.gather(*(ask(*each) for each in enumerate(visitors)))
        steady = await asyncio.gather(*(keep_asking(*each) for each in enumerate(visitors)))
    return burst, [result for results in steady for result in results], memory


def classroom() -> None:
    with serve(CLASSROOM) as server:
        burst, steady, memory = asyncio.run(hold_class(server, MINUTES * 60 // PAUSE))
    model, times = glassformer.load(), [result.seconds for result in steady]
    right = sum(equals_its_run_alone(result, model) for result in burst + steady)
    print(
        f"All {STUDENTS} at once: the last is answered after {max(result.seconds for result in burst):.1f} s"
    )
    print(
        f"Each every {PAUSE} s: median {median(times):.2f} s, "
        f"p95 {quantiles(times, n=20)[-1]:.2f} s, worst {max(times):.2f} s"
    )
    print(f"{right} of {len(burst + steady)} equal their run alone. MB each minute: {memory}")


def memory() -> None:
    others = [
        BERT,
        "distilbert/distilgpt2",
        "google-t5/t5-small",
        "openai-community/gpt2",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
    ]

    async def browse(server: Server) -> None:
        texts, by_sentences, by_models = iter(sentences(1020)), [], []
        async with visiting(server.url) as visitor:
            await visitor.open()
            for _ in range(5):
                for text in islice(texts, 200):
                    assert (await visitor.type(text)).scenes
                by_sentences.append(megabytes(server))
            for name in islice(cycle(others), 20):
                assert (await visitor.open(model=name, text=next(texts))).scenes
                assert name.rpartition("/")[2] in visitor.query
                by_models.append(megabytes(server))
        print(
            f"MB after each 200 sentences: {by_sentences}; then after each 5 changes of model: "
            f"{by_models[4::5]}"
        )

    with serve(GLASSFORMER) as server:
        asyncio.run(browse(server))
