import os
from functools import cache

import pytest
from hypothesis import settings

import glassformer

# A mirror may ask for a wait of years, which overflows the Hub's HTTP client.
os.environ["HF_HUB_ETAG_TIMEOUT"] = str(min(int(os.environ.get("HF_HUB_ETAG_TIMEOUT", "10")), 86_400))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model():
    return glassformer.load()


@pytest.fixture
def cli(capfd):
    """Run a command in this process, and give what it printed."""
    from glassformer.cli import main

    def run(*arguments):
        main([str(argument) for argument in arguments])
        return capfd.readouterr().out

    return run


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    return tmp_path_factory.mktemp("checkpoints")


@pytest.fixture(scope="session")
def tiny(checkpoints):
    """From a family's name to its folder, and its tokenizer and model in `transformers`."""

    @cache
    def checkpoint(family):
        from tests.tiny_models import write_checkpoint

        folder = checkpoints / "tiny" / family
        return folder, *write_checkpoint(family, folder)

    return checkpoint


@pytest.fixture(params=["bundled", "bert", "gpt2", "llama", "t5", "marian"])
def each(request, model, tiny):
    """A model of each architecture in turn."""
    return model if request.param == "bundled" else glassformer.load(tiny(request.param)[0])
