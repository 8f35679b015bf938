"""The model and its recent runs, shared by all visitors. Neither is ever changed."""

import os
from pathlib import Path
from threading import Condition
from typing import Any

from cachetools import LRUCache, cached

import glassformer
from glassformer import InputError, Run, Translator

from .launcher import MODEL_VARIABLE

BUNDLED_NAME = "en-zh"
RUN_CACHE_BYTES = 80_000_000

EXAMPLES = {
    "en": [
        "I read an interesting book in the library yesterday.",
        "The cat sat on the mat.",
        "I like machine learning.",
        "The dog did not eat the fish because it was sick.",
    ],
    "zh": ["我们明天坐火车去北京。", "小猫掉进水里，它很害怕。", "老师给了我三本书。", "谢谢，谢谢你！"],
}


def model_name() -> str:
    """Only whoever starts the server chooses the model. A link can never name a folder."""
    folder = os.environ.get(MODEL_VARIABLE)
    return Path(folder).resolve().name if folder else BUNDLED_NAME


@cached({}, condition=Condition())
def current_model() -> Translator:
    return glassformer.load(os.environ.get(MODEL_VARIABLE))


def examples(model: Translator) -> dict[str, list[str]]:
    return EXAMPLES if set(model.languages) == EXAMPLES.keys() else model.examples


def _bytes_of(run: Run) -> int:
    return sum(tensor.nbytes for tensor in run.tensors.values())


@cached(LRUCache(RUN_CACHE_BYTES, getsizeof=_bytes_of), condition=Condition())
def cached_run(text: str, **options: Any) -> Run:
    return current_model().run(text, **options)


def warm_up() -> None:
    try:
        model = current_model()
        cached_run(examples(model)[model.languages[0]][0])
    except InputError:
        pass  # the page will meet the same error, and show it
