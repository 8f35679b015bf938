"""Downloading a checkpoint, from a mock of the Hub."""

import time
from contextlib import ExitStack
from pathlib import Path

import huggingface_hub
import pytest
from huggingface_hub import constants, hf_hub_download
from huggingface_hub._tree_cache import TreeCacheEntry, write_tree_cache
from torch.testing import assert_close

import glassformer
from benchmarks.serving import free_port
from glassformer import InputError
from glassformer.pretrained.loading import is_on_disk
from tests.mock_hub import COMMIT, mock_hub
from tests.tiny_models import copy_checkpoint, edit_json


@pytest.fixture
def copy_of(tiny, tmp_path):
    return lambda family, **config: copy_checkpoint(tiny(family)[0], tmp_path / "me" / family, **config)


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
def start_hub(tmp_path, point_at):
    with ExitStack() as hubs:

        def start(**options):
            address, asked = hubs.enter_context(mock_hub(tmp_path, **options))
            point_at(address)
            return asked

        yield start


@pytest.fixture
def asked(start_hub):
    return start_hub()


def logits(model):
    return glassformer.load(model).run("the cat sat", max_new_tokens=2).logits


@pytest.mark.parametrize("is_mirror", [False, True])
def test_a_model_is_downloaded_once_and_then_opens_offline(copy_of, start_hub, is_mirror):
    folder, reports, asked = copy_of("gpt2"), [], start_hub(is_mirror=is_mirror)
    with pytest.raises(InputError, match="not been downloaded"):
        glassformer.load("me/gpt2", download=False)
    assert not is_on_disk("me/gpt2") and not asked
    glassformer.load("me/gpt2", progress=lambda *report: reports.append(report))
    size = (folder / "model.safetensors").stat().st_size
    assert reports[-1] == ("model.safetensors", size, size)
    asked.clear()
    assert_close(logits("me/gpt2"), logits(folder))
    assert is_on_disk("me/gpt2") and not asked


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


def test_a_cache_that_another_tool_partly_filled_is_completed(copy_of, asked):
    edit_json(copy_of("llama") / "generation_config.json", eos_token_id=[0, 7])
    for file in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
        hf_hub_download("me/llama", file)
    with pytest.raises(InputError, match="not all of it"):
        glassformer.load("me/llama", download=False)
    tokenizer = glassformer.load("me/llama").tokenizer
    assert (tokenizer.options, tokenizer.ends) == ({"chat"}, {0, 7})


def test_a_whole_snapshot_opens_offline(copy_of, asked):
    """`hf download` keeps a list of the repository's files, and no notes on those that it lacks."""
    paths = [Path(hf_hub_download("me/gpt2", file.name)) for file in copy_of("gpt2").iterdir()]
    write_tree_cache(str(paths[0].parents[2]), COMMIT, {path.name: TreeCacheEntry(1, "id") for path in paths})
    asked.clear()
    glassformer.load("me/gpt2")
    assert not asked


@pytest.mark.parametrize("file", ["config.json", "model.safetensors"])
def test_a_download_waits_out_a_rate_limit(copy_of, start_hub, file):
    folder, statuses = copy_of("gpt2"), [429, 429]
    start_hub(trouble=lambda path: path.endswith(file) and statuses and statuses.pop())
    assert_close(logits("me/gpt2"), logits(folder))
    assert not statuses


def test_a_slow_hub_has_the_time_that_the_user_gave_it(copy_of, start_hub, monkeypatch):
    folder, delays, timeouts = copy_of("gpt2"), [0.6], []
    start_hub(trouble=lambda path: delays and time.sleep(delays.pop()))
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.3)
    ask = huggingface_hub.get_hf_file_metadata
    monkeypatch.setattr(
        huggingface_hub,
        "get_hf_file_metadata",
        lambda url, timeout: timeouts.append(timeout) or ask(url, timeout=timeout),
    )
    assert_close(logits("me/gpt2"), logits(folder))
    assert timeouts == [0.3]


def test_denied_access_is_not_taken_for_a_misspelling(copy_of, start_hub):
    copy_of("gpt2")
    start_hub(trouble=lambda path: 403)
    with pytest.raises(InputError, match=r"denied \(HTTP 403\)"):
        glassformer.load("me/gpt2")


def test_offline_mode_is_named(asked, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="Offline"):
        glassformer.load("me/gpt2")
    assert not asked


def test_damaged_files_are_fetched_again(copy_of, asked):
    folder = copy_of("gpt2")
    glassformer.load("me/gpt2")
    for file in ("config.json", "tokenizer.json", "model.safetensors"):
        Path(hf_hub_download("me/gpt2", file)).write_bytes((folder / file).read_bytes()[:50])
    with pytest.raises(InputError, match="damaged"):
        glassformer.load("me/gpt2", download=False)
    assert_close(logits("me/gpt2"), logits(folder))


@pytest.mark.parametrize(
    "address",
    [
        "https://huggingface.co/me/gpt2",
        " huggingface.co/me/gpt2/ ",
        "https://hf.co/me/gpt2/tree/main",
        "https://huggingface.co/me/gpt2/blob/main/config.json",
        "https://huggingface.co/me/gpt2?text=Once+upon#how-to-use",
    ],
)
def test_a_pasted_address_names_its_model(copy_of, asked, address):
    copy_of("gpt2")
    assert glassformer.load(address).name == "me/gpt2"


@pytest.mark.parametrize("path", ["me/gpt2/tree/step1000", "me/gpt2/tree/main/onnx", "datasets/me/gpt2"])
def test_an_address_of_something_else_is_refused(asked, path):
    with pytest.raises(InputError, match="not the main page of a model"):
        glassformer.load(f"https://huggingface.co/{path}")
    assert not asked
