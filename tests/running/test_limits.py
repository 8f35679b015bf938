"""Past a limit, the refusal comes within a small cap on memory and processor time."""

import subprocess
import sys

import pytest

CAPPED = """
import json, resource, sys, time
from pathlib import Path
import glassformer, psutil
from glassformer.files.reading import read_bytes

model = glassformer.load()
model.rank_heads("Warm up.")
glassformer.load(sys.argv[1])
huge = Path(sys.argv[2])
config = json.loads(Path(sys.argv[1], "config.json").read_text())
(huge / "config.json").write_text(json.dumps(config | {"n_embd": 2**17}))
with (huge / "lines.txt").open("wb") as file:
    file.truncate(50 * 10**9)

resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 150_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 5,) * 2)
for work in (
    lambda: model.run("猫" * 5000),
    lambda: model.run("a" * 20_000_000),
    lambda: model.run("Hi", target="猫" * 1_000_000),
    lambda: model.run("Hi", max_new_tokens=10**9),
    lambda: model.run("Hi", beam=10**6),
    lambda: model.translate(["Fine.", "the cat " * 10**5]),
    lambda: model.rank_heads(["Hi"] * 10**6),
    lambda: read_bytes(huge / "lines.txt"),
    lambda: glassformer.load(huge),
):
    try:
        work()
    except glassformer.InputError as error:
        print(error)
"""
LIMITS = ["256 tokens"] * 3 + ["to 256", "to 16", "256 tokens", "limit is 2000", "200 MB", "GB of memory"]


@pytest.mark.skipif(sys.platform != "linux", reason="it caps resources as Linux does")
def test_each_limit_is_stated_at_once(tiny, tmp_path):
    command = [sys.executable, "-c", CAPPED, tiny("gpt2")[0], tmp_path]
    messages = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    (tmp_path / "lines.txt").unlink()
    assert [limit in message for limit, message in zip(LIMITS, messages, strict=True)] == [True] * len(LIMITS)
