"""Decoding and loading, beside `transformers` and CTranslate2. All are float32, on the same texts."""

from collections.abc import Callable
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import ctranslate2
import regex
import torch
import transformers as tf

import glassformer
from glassformer import Model
from glassformer.core import sinusoids
from glassformer.pretrained import FAMILIES, padded

from .common import BERT, once, process_seconds, sentences, texts_of_length, timed

T5, GPT2, SMOL = "google-t5/t5-small", "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"
CLASSES = {
    BERT: "AutoModelForMaskedLM",
    T5: "AutoModelForSeq2SeqLM",
    GPT2: "AutoModelForCausalLM",
    SMOL: "AutoModelForCausalLM",
}
RECORDING = {"output_attentions": True, "return_dict_in_generate": True, "do_sample": False, "num_beams": 1}


def load_theirs(name: str) -> Any:
    tf.AutoTokenizer.from_pretrained(name, local_files_only=True)
    return getattr(tf, CLASSES[name]).from_pretrained(
        name, dtype=torch.float32, attn_implementation="eager", local_files_only=True
    )


def as_marian(model: Model, attention: str) -> Any:
    """The bundled weights in `transformers`, so that both write the same tokens."""
    table, sizes = model.network.table.weight, dict[str, int]()
    for stack in ("encoder", "decoder"):
        hidden = model.network.get_parameter(f"{stack}.layers.0.feed_forward.sublayer.widen.weight").size(0)
        sizes |= {
            f"{stack}_layers": model.layers(stack),
            f"{stack}_attention_heads": model.heads(stack),
            f"{stack}_ffn_dim": hidden,
        }
    ends = {
        "pad_token_id": 0,
        "eos_token_id": 2,
        "decoder_start_token_id": model.read("Hello").start[0],
        "forced_eos_token_id": None,
    }
    options: dict[str, Any] = {
        "activation_function": "relu",
        "scale_embedding": True,
        "attn_implementation": attention,
        **sizes,
        **ends,
    }
    marian = tf.MarianMTModel(tf.MarianConfig(vocab_size=len(table), d_model=table.size(1), **options)).eval()
    for name, weight in model.network.named_parameters():
        path, _, leaf = name.rpartition(".")
        theirs = FAMILIES["marian"].names[regex.sub(r"\d+", "{}", path)].format(*regex.findall(r"\d+", path))
        marian.model.get_parameter(f"{theirs}.{leaf}").data.copy_(weight)
    for part in (marian.model.encoder, marian.model.decoder):
        part.embed_positions.weight.data.copy_(
            sinusoids(torch.arange(len(part.embed_positions.weight)), table.size(1))
        )
    return marian


def in_turn(works: list[Callable[[str], object]], texts: list[str]) -> list[float]:
    """Median milliseconds. They alternate, so that a slow moment of the machine falls on all."""
    rounds = [[once(partial(work, text)) for work in works] for text in texts]
    return [1e3 * median(times) for times in zip(*rounds[1:], strict=True)]


def recorded(model: Model, peer: Any, steps: int, task: str = "", fastest: Any = None) -> None:
    def ours(text: str) -> int:
        return len(model.run(text, max_new_tokens=steps).written_ids)

    def theirs(text: str) -> None:
        prompt = model.read(text)
        peer.generate(
            torch.tensor([prompt.source or prompt.start]),
            min_new_tokens=steps,
            max_new_tokens=steps,
            **RECORDING,
        )

    def unrecorded(text: str) -> None:
        pieces = list(map(model.tokenizer.piece, model.read(text).source))
        fastest.translate_batch([pieces], beam_size=1, min_decoding_length=steps, max_decoding_length=steps)

    length = steps + 8 if "cross" in model.kinds else 12
    long_enough = (text for text in texts_of_length(model, length, 60, task) if ours(text) == steps)
    texts = [text for text, _ in zip(long_enough, range(20 if model.languages else 6), strict=False)]
    mine, peers, *others = in_turn([ours, theirs, *[unrecorded] * bool(fastest)], texts)
    mark = f"; CTranslate2 {others[0]:.0f} ms" if others else ""
    print(
        f"{model.name}, {steps} steps, recorded: {mine:.0f} ms against {peers:.0f} ms: "
        f"{peers / mine:.2f}x{mark}"
    )


def many_lines(model: Model) -> None:
    marian, lines = as_marian(model, "sdpa"), sentences(1000)

    def theirs(size: int) -> list[str]:
        """Sorted by length, as a careful user would."""
        sources = [model.read(line, "zh").source for line in lines]
        order = sorted(range(len(lines)), key=lambda index: len(sources[index]))
        written: dict[int, list[int]] = {}
        for first in range(0, len(order), size):
            batch = padded([sources[index] for index in order[first : first + size]], 0)
            outputs = marian.generate(batch, attention_mask=batch != 0, max_new_tokens=2 * batch.size(1) + 16)
            written |= dict(zip(order[first : first + size], outputs.tolist(), strict=True))
        return [model.tokenizer.decode(written[index]) for index in range(len(lines))]

    same = sum(
        mine.text == its for mine, its in zip(model.translate(lines, to="zh"), theirs(64), strict=True)
    )
    ours = timed(lambda _: model.translate(lines, to="zh"), range(4))
    peers = min(once(partial(theirs, size)) for size in (32, 64, 128, 256))
    print(
        f"1,000 lines: {ours:.2f} s against {peers:.2f} s at its best batch size: "
        f"{peers / ours:.1f}x; {same} alike"
    )


def loading() -> None:
    for name, kind in CLASSES.items():
        ours, theirs = timed(glassformer.load, [name] * 4), timed(load_theirs, [name] * 4)
        our_script = process_seconds("-c", f"import glassformer; glassformer.load({name!r})")
        loads = (
            f"t.{each}.from_pretrained({name!r}, dtype='float32', local_files_only=True)"
            for each in (kind, "AutoTokenizer")
        )
        their_script = process_seconds("-c", ";".join(["import transformers as t", *loads]))
        print(
            f"Load {name}: {ours:.2f} s against {theirs:.2f} s; in a new process, "
            f"{our_script:.1f} s against {their_script:.1f} s"
        )


def main() -> None:
    tf.logging.set_verbosity_error()
    tf.logging.disable_progress_bar()
    bundled = glassformer.load()
    recorded(bundled, as_marian(bundled, "eager"), 20)
    many_lines(bundled)
    with TemporaryDirectory() as folder:
        t5 = glassformer.load(T5)
        ctranslate2.converters.TransformersConverter(T5).convert(folder, force=True)
        fastest = ctranslate2.Translator(
            folder, compute_type="float32", intra_threads=torch.get_num_threads()
        )
        recorded(t5, load_theirs(T5), 32, "translate English to German: ", fastest)
    for name in (GPT2, SMOL):
        recorded(glassformer.load(name), load_theirs(name), 32)
