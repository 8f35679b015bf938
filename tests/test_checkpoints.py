"""Finding, downloading and reading checkpoints, and refusing those that cannot be opened."""

import json
import os
import shutil

import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file, save_file
from torch.testing import assert_close

import glassformer
from benchmarks.serving import free_port
from glassformer import InputError
from tests.mock_hub import mock_hub


@pytest.fixture
def copy_of(tiny, tmp_path):
    def copy(family, **config):
        folder = shutil.copytree(tiny(family)[0], tmp_path / "me" / family)
        path = folder / "config.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | config))
        return folder

    return copy


@pytest.fixture
def point_at(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))

    def point(address):
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )

    return point


@pytest.fixture
def asked(tmp_path, point_at):
    with mock_hub(tmp_path) as (address, asked):
        point_at(address)
        yield asked


def logits(model):
    return glassformer.load(model).run("the cat sat", max_new_tokens=2).logits


def test_a_model_is_downloaded_once_and_then_opens_offline(copy_of, asked):
    folder, reports = copy_of("gpt2"), []
    with pytest.raises(InputError, match="not been downloaded"):
        glassformer.load("me/gpt2", download=False)
    assert not asked
    glassformer.load("me/gpt2", progress=lambda *report: reports.append(report))
    size = (folder / "model.safetensors").stat().st_size
    assert reports[-1] == ("model.safetensors", size, size)
    asked.clear()
    assert_close(logits("me/gpt2"), logits(folder))
    assert not asked


@pytest.mark.parametrize(
    ("family", "config", "message"),
    [
        ("gpt2", {"model_type": "mamba"}, "family mamba"),
        ("gpt2", {"scale_attn_by_inverse_layer_idx": True}, "scale_attn_by_inverse_layer_idx"),
        ("gpt2", {"activation_function": "mish"}, "activation_function"),
        ("bert", {"position_embedding_type": "relative_key"}, "position_embedding_type"),
        ("llama", {"rope_scaling": {"rope_type": "yarn", "factor": 4}}, "yarn"),
        ("llama", {"quantization_config": {"bits": 4}}, "quantization_config"),
        ("llama", {"auto_map": {"AutoModel": "own.Code"}}, "auto_map"),
        ("llama", {"hidden_size": 2**17, "intermediate_size": 2**22}, "GB of memory"),
        ("qwen2", {"use_sliding_window": True}, "use_sliding_window"),
        ("t5", {"d_model": "wide"}, "damaged"),
    ],
)
def test_a_refusal_comes_before_the_weights_are_fetched(copy_of, asked, family, config, message):
    copy_of(family, **config)
    with pytest.raises(InputError, match=message):
        glassformer.load(f"me/{family}")
    assert all(path.endswith("config.json") for path in asked)


@pytest.mark.parametrize(
    ("name", "message"), [("me/gated", "hf auth login"), ("me/absent", "no public model")]
)
def test_a_closed_or_missing_repository_is_named(asked, name, message):
    with pytest.raises(InputError, match=message):
        glassformer.load(name)


def test_no_network_is_named(point_at):
    point_at(f"http://127.0.0.1:{free_port()}")
    with pytest.raises(InputError, match="Check the network"):
        glassformer.load("me/gpt2")


def test_marian_opens_from_its_published_layout(copy_of, tiny):
    """A pickle with every tied copy in it, no generation_config.json, and the banned token in the config."""
    _, _, theirs = tiny("marian")
    folder = copy_of("marian", bad_words_ids=theirs.generation_config.bad_words_ids, normalize_before=False)
    for name in ("model.safetensors", "generation_config.json"):
        (folder / name).unlink()
    torch.save(theirs.state_dict(), folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)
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


@pytest.mark.parametrize("file", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_damaged_file_is_named(copy_of, file):
    folder = copy_of("gpt2")
    (folder / file).write_bytes((folder / file).read_bytes()[:50])
    with pytest.raises(InputError, match=f"{file.partition('.')[0]}.* is damaged"):
        glassformer.load(folder)


@pytest.mark.parametrize("config", [{"n_inner": 16}, {"n_layer": 3}])
def test_weights_that_do_not_fit_the_config_are_refused(copy_of, config):
    with pytest.raises(InputError, match="do not match"):
        glassformer.load(copy_of("gpt2", **config))
