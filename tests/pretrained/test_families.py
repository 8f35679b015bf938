"""Every family against `transformers` in eager float32: tiny random models, and published checkpoints."""

import shutil

import pytest
import torch
import transformers as tf
from safetensors.torch import load_file, save_file
from torch.testing import assert_close

import glassformer
from glassformer import InputError, Switches
from tests.tiny_models import FAMILIES

STEPS = 12
PUBLISHED = {
    "google-bert/bert-base-uncased": (tf.AutoModelForMaskedLM, "The capital of [MASK] is Paris. Naïve 猫!"),
    "distilbert/distilgpt2": (tf.AutoModelForCausalLM, "小猫🐱怕水,  he said.\nThe cat"),
    "HuggingFaceTB/SmolLM2-135M-Instruct": (tf.AutoModelForCausalLM, "In 1969, 猫 the first people"),
    "google-t5/t5-small": (tf.AutoModelForSeq2SeqLM, "translate English to German: The house is wonderful."),
    "google/flan-t5-small": (tf.AutoModelForSeq2SeqLM, "The <extra_id_0> walks in the park."),
}


def assert_same(ours, tokenizer, theirs, text, pair=None):
    run = ours.run(text, pair=pair, max_new_tokens=STEPS)
    inputs = tokenizer(text, pair, return_tensors="pt")
    ids = inputs["input_ids"][0].tolist()
    assert (run.source_ids or run.target_ids[: len(ids)]) == ids
    if run.target_ids:
        written = theirs.generate(**inputs, max_new_tokens=STEPS, do_sample=False, num_beams=1)[0].tolist()
        assert run.target_ids[: run.first_step + 1] + run.written_ids == written
        key = "decoder_input_ids" if run.source_ids else "input_ids"
        inputs = {"input_ids": inputs["input_ids"], key: torch.tensor([run.target_ids])}
    with torch.no_grad():
        expected = theirs(**inputs, output_attentions=True)
    for kind in run.kinds:
        attention = expected[f"{kind}_attentions" if len(run.kinds) > 1 else "attentions"]
        assert_close(run.attention(kind), torch.cat(attention), atol=1e-4, rtol=0)
    assert_close(run.logits, expected.logits[0], atol=1e-4 * float(expected.logits.abs().max()), rtol=0)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    "text", ["birds", "The cat sat on 小猫 mats, over one two three four dogs? Birds can fly 🐱"]
)
def test_tiny_models_match_transformers(tiny, family, text):
    folder, tokenizer, theirs = tiny(family)
    assert_same(glassformer.load(folder), tokenizer, theirs, text)


@pytest.mark.parametrize("family", FAMILIES)
def test_half_precision_files_are_computed_in_full(tiny, family, tmp_path):
    folder, tokenizer, theirs = tiny(family)
    path = shutil.copytree(folder, tmp_path / family) / "model.safetensors"
    save_file({name: weight.bfloat16() for name, weight in load_file(folder / path.name).items()}, path)
    rounded = type(theirs).from_pretrained(path.parent, attn_implementation="eager", dtype=torch.float32)
    assert_same(glassformer.load(path.parent), tokenizer, rounded, "Birds can fly")


def test_tied_weights_are_held_once(tiny):
    network = glassformer.load(tiny("gpt2")[0]).network
    assert network.table.weight.data_ptr() == network.output.table.weight.data_ptr()


@pytest.mark.published
@pytest.mark.parametrize("name", PUBLISHED)
def test_published_checkpoints_match_transformers(name):
    kind, text = PUBLISHED[name]
    ours = glassformer.load(name)
    theirs = kind.from_pretrained(name, attn_implementation="eager", dtype=torch.float32)
    tokenizer = tf.AutoTokenizer.from_pretrained(name)
    assert_same(ours, tokenizer, theirs, text)
    if tokenizer.chat_template:
        framed = tokenizer.apply_chat_template(
            [{"role": "user", "content": f" {text}"}], add_generation_prompt=True
        )
        assert ours.read(f" {text}", chat=True).start == framed["input_ids"]


def test_bert_reads_pairs_and_fills_blanks(tiny):
    folder, tokenizer, theirs = tiny("bert")
    model = glassformer.load(folder)
    assert_same(model, tokenizer, theirs, "birds can [MASK].", pair="the [MASK] sat")
    run = model.run("birds can [MASK].", pair="the [MASK] sat")
    assert (run.blanks, run.mask("encoder").all()) == ([3, 7], True)
    assert run.filled({7: tokenizer.vocab["cat"]}) == ("birds can [MASK].", "the cat sat")
    assert "[MASK]" not in run.output


def test_marian_has_a_tokenizer_for_each_side(tiny):
    folder, tokenizer, theirs = tiny("marian")
    model = glassformer.load(folder)
    assert_same(model, tokenizer, theirs, ">>cmn_Hans<< the cat sat")
    assert model.run("the cat", target="tac eht").written_ids == tokenizer(text_target="tac eht")["input_ids"]


def test_marians_waves_owe_nothing_to_training(tiny):
    folder, _, theirs = tiny("marian")
    run = glassformer.load(folder).run("the cat", max_new_tokens=2, switches=Switches(["training"]))
    waves = theirs.model.encoder.embed_positions.weight[: len(run.source_ids)]
    assert_close(run.recorded["encoder.embedding.positions"], waves)


def test_the_chat_template_is_used_only_when_asked_for(tiny):
    folder, tokenizer, _ = tiny("llama")
    model = glassformer.load(folder)
    messages = [{"role": "user", "content": "hello world"}]
    framed = tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]
    assert model.run("hello world", chat=True, max_new_tokens=0).target_ids == framed
    assert model.run("hello world", max_new_tokens=0).target_ids == tokenizer("hello world")["input_ids"]


@pytest.mark.parametrize(
    ("family", "typed"), [("gpt2", "<|endoftext|>"), ("t5", "</s>"), ("marian", "</s>"), ("bert", "[SEP]")]
)
def test_a_typed_control_token_is_text(tiny, family, typed):
    model = glassformer.load(tiny(family)[0])
    prompt = model.read(f"the {typed} cat")
    assert (control := model.tokenizer.token(typed)) is not None
    assert control not in (prompt.source or prompt.start)[:-1]


def test_byte_pieces_are_readable(tiny):
    run = glassformer.load(tiny("gpt2")[0]).run("the 猫🐱\n", max_new_tokens=0)
    parts = [f"猫 {part}/3" for part in (1, 2, 3)] + [f"🐱 {part}/4" for part in (1, 2, 3, 4)]
    assert run.target_tokens == ["the", "␣", *parts, "↵"]
    assert run.axes("decoder", words=True).keys == ["the", "猫", "🐱", "↵"]


@pytest.mark.parametrize("family", ["bert", "llama", "t5"])
def test_padding_changes_nothing(tiny, family):
    model = glassformer.load(tiny(family)[0])
    short, long = (model.run(text, max_new_tokens=3) for text in ("the cat", "birds can fly over the mat"))
    padded, _ = model.together([short, long])
    for kind in model.kinds:
        queries, keys = short.mask(kind).shape
        assert_close(padded.attention(kind)[:, :, :queries, :keys], short.attention(kind))
    assert padded.axes(model.kinds[0]).keys[-1] == "<pad>"


def test_tokens_are_reported_as_they_are_written(tiny):
    seen = []
    run = glassformer.load(tiny("gpt2")[0]).run("the cat", max_new_tokens=4, on_token=seen.append)
    assert (len(seen), seen[-1]) == (4, run.output)


def test_the_models_own_length_limit_holds(tiny):
    model = glassformer.load(tiny("gpt2")[0])
    assert len(model.run(" the" * 60, max_new_tokens=20).target_ids) == 64
    with pytest.raises(InputError, match="64 tokens"):
        model.run(" the" * 65)


@pytest.mark.parametrize(
    ("family", "use", "message"),
    [
        ("gpt2", lambda model: model.run("a").attention("cross"), "Choose from: decoder"),
        ("gpt2", lambda model: model.run("a", pair="b"), "pair"),
        ("gpt2", lambda model: model.run("\ud800"), "Unicode"),
        ("gpt2", lambda model: model.translate(["a"]), "an encoder and a decoder"),
        ("bert", lambda model: model.run("a", target="b"), "no decoder"),
        ("t5", lambda model: model.run("a", chat=True), "chat"),
    ],
)
def test_what_a_family_cannot_do_is_named(tiny, family, use, message):
    with pytest.raises(InputError, match=message):
        use(glassformer.load(tiny(family)[0]))
