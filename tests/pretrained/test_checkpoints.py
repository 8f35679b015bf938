"""Reading a checkpoint's weights in each layout that they are published in, and refusing bad ones."""

import json
import os

import pytest
import torch
import transformers as tf
from safetensors.torch import load_file, save_file
from torch.testing import assert_close

import glassformer
from glassformer import InputError
from tests.tiny_models import copy_checkpoint


@pytest.fixture
def copy_of(tiny, tmp_path):
    return lambda family, **config: copy_checkpoint(tiny(family)[0], tmp_path / "me" / family, **config)


def logits(model):
    return glassformer.load(model).run("the cat sat", max_new_tokens=2).logits


def test_marian_opens_from_its_published_layout(copy_of, tiny):
    """A pickle with every tied copy in it, no generation_config.json, and the banned token in the config."""
    _, _, theirs = tiny("marian")
    folder = copy_of("marian", bad_words_ids=theirs.generation_config.bad_words_ids, normalize_before=False)
    for name in ("model.safetensors", "generation_config.json"):
        (folder / name).unlink()
    torch.save(theirs.state_dict(), folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    with pytest.raises(InputError, match="no longer opens safely"):
        glassformer.load(folder)
    torch.save(theirs.state_dict(), folder / "pytorch_model.bin")
    assert_close(logits(folder), logits(tiny("marian")[0]))


def test_code_in_a_pickle_is_never_run(copy_of, tmp_path):
    class Marker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    folder = copy_of("gpt2")
    (folder / "model.safetensors").unlink()
    torch.save({"wte.weight": Marker()}, folder / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"pytorch_model\.bin"):
        glassformer.load(folder)
    assert not (tmp_path / "ran").exists()


def test_shards_open_like_one_file(copy_of, tiny):
    folder = copy_of("qwen3")
    (folder / "model.safetensors").unlink()
    tiny("qwen3")[2].save_pretrained(folder, max_shard_size="40KB")
    assert len(list(folder.glob("*.safetensors"))) > 1
    assert_close(logits(folder), logits(tiny("qwen3")[0]))


def test_pickled_shards_open_like_one_file(copy_of, tiny):
    folder, weights = copy_of("gpt2"), tiny("gpt2")[2].state_dict()
    (folder / "model.safetensors").unlink()
    shards = {name: f"pytorch_model-{index % 2}.bin" for index, name in enumerate(weights)}
    for shard in set(shards.values()):
        torch.save({name: weights[name] for name in shards if shards[name] == shard}, folder / shard)
    index = folder / "pytorch_model.bin.index.json"
    index.write_text(json.dumps({"weight_map": shards}))
    assert_close(logits(folder), logits(tiny("gpt2")[0]))
    index.write_text("{}")
    with pytest.raises(InputError, match=r"index\.json is damaged"):
        glassformer.load(folder)


@pytest.mark.parametrize("family", ["bert", "gpt2", "qwen2", "t5", "marian"])
def test_tied_weights_may_be_stored_under_the_output_layer_alone(copy_of, tiny, family):
    folder, weights = copy_of(family), tiny(family)[2].state_dict()
    last_copies = {weight.data_ptr(): name for name, weight in weights.items()}.values()
    assert {"lm_head.weight", "cls.predictions.decoder.weight"} & set(last_copies)
    save_file({name: weights[name] for name in last_copies}, folder / "model.safetensors")
    assert_close(logits(folder), logits(tiny(family)[0]))


def test_a_t5_encoder_opens_alone(copy_of, tiny):
    folder = copy_of("t5")
    theirs = tf.T5EncoderModel.from_pretrained(tiny("t5")[0], attn_implementation="eager")
    theirs.save_pretrained(folder)
    run = glassformer.load(folder).run("the cat sat")
    expected = theirs(**tiny("t5")[1]("the cat sat", return_tensors="pt"), output_attentions=True)
    assert not run.has_logits
    assert_close(run.attention("encoder"), torch.cat(expected.attentions), atol=1e-4, rtol=0)

    (folder / "config.json").write_bytes((tiny("t5")[0] / "config.json").read_bytes())
    with pytest.raises(InputError, match=r"decoder\..* is missing"):
        glassformer.load(folder)


def test_older_bert_files_open(copy_of, tiny):
    folder = copy_of("bert")
    weights = load_file(tiny("bert")[0] / "model.safetensors")
    older = {
        n.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): w
        for n, w in weights.items()
    }
    save_file(older, folder / "model.safetensors")
    (folder / "tokenizer.json").unlink()
    vocabulary = tiny("bert")[1].vocab
    (folder / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)), "utf-8")
    assert_close(logits(folder), logits(tiny("bert")[0]))


def test_a_bert_with_no_output_layer_still_shows_its_attention(copy_of, tiny):
    folder = copy_of("bert")
    tiny("bert")[2].bert.save_pretrained(folder)
    run, whole = (glassformer.load(each).run("birds can [MASK]") for each in (folder, tiny("bert")[0]))
    assert_close(run.attention("encoder"), whole.attention("encoder"))
    assert run.output == "birds can [MASK]"


@pytest.mark.parametrize(
    "file", ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
)
def test_a_damaged_file_is_named(copy_of, file):
    folder = copy_of("gpt2")
    (folder / file).write_bytes((folder / file).read_bytes()[:50])
    with pytest.raises(InputError, match=f"{file} is damaged"):
        glassformer.load(folder)


@pytest.mark.parametrize("config", [{"n_inner": 16}, {"n_layer": 3}])
def test_weights_that_do_not_fit_the_config_are_refused(copy_of, config):
    with pytest.raises(InputError, match="do not match"):
        glassformer.load(copy_of("gpt2", **config))
