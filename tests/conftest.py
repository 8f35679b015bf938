import pytest
from hypothesis import settings

import glassformer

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
