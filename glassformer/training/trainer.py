"""A whole training run: from pairs to a model folder, by way of a work folder that survives a kill."""

import ctypes
import hashlib
import heapq
import json
import math
import os
import platform
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path

import regex
import torch
from filelock import FileLock, Timeout
from tqdm import tqdm

from glassformer.core import Shape, original_transformer
from glassformer.errors import InputError
from glassformer.files.pairs import Pair
from glassformer.pretrained import MAX_TOKENS, PAD, Trained, clean, folder

from .aligner import Links, align
from .antecedents import marks, unmarked
from .batches import Batches
from .checkpoint import restore_checkpoint, save_checkpoint
from .loop import Learner
from .settings import Settings
from .vocabulary import learn_tokenizer

BATCHES_A_STEP = 3  # at least
FULL_BATCH = 12_000  # tokens keep a GPU busy, so a larger step has more batches
PAIRS_A_WORKER = 10_000  # at least
CHECKPOINT_SECONDS = 30
LARGEST = {"vocabulary": 128_000, "width": 1024, "hidden_width": 8192}


def train(
    pairs: Sequence[Pair],
    languages: Sequence[str],
    out: Path,
    start: Shape | Trained,
    settings: Settings,
    pronouns: Sequence[Pair] = (),
) -> None:
    """Train a new model of a shape, or go on from a trained one. `out` appears only when complete.

    `pronouns` are more pairs, with an [antecedent] and its [pronoun] marked on each side.
    """
    check_plan(languages, start)
    marked = {
        clean(unmarked(text), languages): marks(text, languages) for pair in set(pronouns) for text in pair
    }
    pairs = [*pairs, *((unmarked(left), unmarked(right)) for left, right in pronouns)]
    if out.exists():
        raise InputError(f"{out} already exists, and a model is never overwritten. Choose another --out.")
    work = out.with_name(out.name + ".unfinished-training")
    work.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(work / "lock", blocking=False):
            cleaned = cache(lambda text: clean(text, languages))
            pairs = [(cleaned(left), cleaned(right)) for left, right in pairs]
            model, links = _prepare(pairs, languages, start, settings, work)
            if marked:  # the last layer has had the most time to weigh the rivals
                model = replace(model, pronoun_head=(model.shape.encoder_layers - 1, model.shape.heads - 1))
            batches = partial(Batches, _short_enough(pairs, model), links, marked, model.tokenizer)
            _learn(model, batches, settings, work / "checkpoint.safetensors")
            folder.save(model, work / "finished")
            (work / "finished").rename(out)
    except Timeout as error:
        raise InputError(
            f"Another run is training {out} now. Wait for it, or choose another --out."
        ) from error
    except OSError as error:
        advice = "Mend that and repeat the command: it goes on from its last checkpoint."
        raise InputError(f"Cannot save to {work}: {error.strerror}. {advice}") from error
    shutil.rmtree(work)


def check_plan(languages: Sequence[str], start: Shape | Trained) -> None:
    shape = start if isinstance(start, Shape) else start.shape
    if len(set(languages)) != 2 or not all(regex.fullmatch(r"[a-z]{2,3}(-\w+)?", code) for code in languages):
        raise InputError("--languages needs two different language codes, such as: en fr")
    if reserved := {"pad", "unk"} & set(languages):
        raise InputError(f"{min(reserved)!r} is the name of a special token. Use another language code.")
    for name, size in asdict(shape).items():
        most = LARGEST.get(name, 48)
        if not 1 <= size <= most:
            raise InputError(f"--{name.replace('_', '-')} must be from 1 to {most}.")
    if shape.width % 2 or shape.width % shape.heads:
        raise InputError("--width must be even, and a multiple of --heads.")


def _prepare(
    pairs: Sequence[Pair], languages: Sequence[str], start: Shape | Trained, settings: Settings, work: Path
) -> tuple[Trained, dict[Pair, Links]]:
    """The model before its first step, and the word alignments. A resumed run finds both on disk."""
    shape = start if isinstance(start, Shape) else start.shape
    plan = json.dumps([pairs, languages, asdict(shape), isinstance(start, Shape), asdict(settings)])
    fingerprint = hashlib.sha256(plan.encode()).hexdigest()
    distinct = list(dict.fromkeys(pairs))
    ready = work / "ready.json"
    if not ready.exists():
        if isinstance(start, Shape):
            _say("Learning the vocabulary")
            tokenizer = learn_tokenizer(pairs, languages, shape.vocabulary)
            shape = replace(shape, vocabulary=len(tokenizer.spellings))
            torch.manual_seed(settings.seed)
            start = Trained(original_transformer(shape, PAD), tokenizer, shape)
        found: list[Links] = []
        if settings.align:
            _say("Aligning words")
            found = align(distinct)
            # The last layer knows best which word comes next.
            start = replace(start, alignment_head=(shape.decoder_layers - 1, 0))
        folder.save(replace(start, examples=_examples(distinct, languages)), work / "start")
        draft = ready.with_suffix(".draft")
        draft.write_text(json.dumps({"plan": fingerprint, "links": [[a.hex(), b.hex()] for a, b in found]}))
        draft.replace(ready)
    prepared = json.loads(ready.read_text())
    if prepared["plan"] != fingerprint:
        raise InputError(
            f"{work} holds an unfinished run with other data or options. "
            "Repeat its command to resume it, or choose another --out."
        )
    links = ((bytes.fromhex(left), bytes.fromhex(right)) for left, right in prepared["links"])
    return folder.load(work / "start"), dict(zip(distinct, links, strict=False))


def _examples(pairs: Sequence[Pair], languages: Sequence[str]) -> dict[str, list[str]]:
    """Pairs of a length that draws well."""
    chosen = heapq.nsmallest(4, pairs, key=lambda pair: abs(len("".join(pair).encode()) - 70))
    return {language: [pair[side] for pair in chosen] for side, language in enumerate(languages)}


def _short_enough(pairs: Sequence[Pair], model: Trained) -> list[Pair]:
    fits = cache(
        lambda text: len(text.encode()) < MAX_TOKENS / 2 or len(model.tokenizer.encode(text)) < MAX_TOKENS
    )
    kept = [pair for pair in pairs if all(map(fits, pair))]
    if not kept:
        raise InputError(f"Every pair is longer than the limit of {MAX_TOKENS} tokens a side.")
    if len(kept) < len(pairs):
        _say(f"Leaving out {len(pairs) - len(kept)} pairs that are over {MAX_TOKENS} tokens a side")
    return kept


def _learn(model: Trained, seeded: Callable[[int], Batches], settings: Settings, checkpoint: Path) -> None:
    _keep_freed_memory()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model.network.to(device)
    learner = Learner(model.network, settings, model.alignment_head, pronoun_head=model.pronoun_head)
    if checkpoint.exists():
        restore_checkpoint(learner, checkpoint)
        _say(f"Resuming after step {learner.steps_done}")
    seed = settings.seed + learner.steps_done
    torch.manual_seed(seed)
    source, count = seeded(seed), max(BATCHES_A_STEP, settings.batch_tokens // FULL_BATCH)
    workers = _workers(len(source.pairs)) if device == "cuda" else 0
    batches = source.stream(settings.batch_tokens // count, device, workers)
    saved_at = time.monotonic()
    with tqdm(desc="Training", total=settings.steps, initial=learner.steps_done, smoothing=0.02) as bar:
        while learner.steps_done < settings.steps:
            step = learner.step(list(islice(batches, count)))
            if not math.isfinite(step.gradient_norm):
                raise InputError("Training diverged. Lower --learning-rate, and choose another --out.")
            bar.set_postfix_str(f"loss {step.loss:.2f}", refresh=False)
            bar.update()
            if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                save_checkpoint(learner, checkpoint)
                saved_at = time.monotonic()


def _workers(pairs: int) -> int:
    """Only Linux can safely fork them. Two cores are left to drive the GPU."""
    if sys.platform != "linux":
        return 0
    return max(0, min(len(os.sched_getaffinity(0)) - 2, pairs // PAIRS_A_WORKER, 16))


def _keep_freed_memory() -> None:
    """glibc hands large tensors back to the system after each step. Keeping them saves a quarter."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4  # from malloc.h
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 2**31 - 1)
        libc.mallopt(mmap_max, 0)


def _say(message: str) -> None:
    print(message, file=sys.stderr)
