"""The package as it is installed, where core/, pretrained/ and dashboard/ lie inside it."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def python(*arguments, cwd):
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    python("-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=ROOT)
    with zipfile.ZipFile(built := next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder)
    built.unlink()
    return folder


def test_it_holds_the_package_and_its_notice_alone(installed):
    names = [path.relative_to(installed).as_posix() for path in installed.rglob("*")]
    assert all(name.startswith("glassformer") and not name.endswith(".pyi") for name in names)
    assert "glassformer/dashboard/.streamlit/config.toml" in names
    notice = (installed / "glassformer/pretrained/en-zh/NOTICE.md").read_text("utf-8")
    assert "CC BY-SA 4.0" in notice and "Tatoeba" in notice
    assert not any("recipe" in name for name in names)


def test_it_runs_outside_the_checkout(installed):
    script = (
        "import glassformer, glassformer.dashboard.frame as frame;"
        "print(frame.__file__, glassformer.load().run('我爱你。').output)"
    )
    frame = installed / "glassformer" / "dashboard" / "frame.py"
    assert python("-c", script, cwd=installed) == f"{frame} I love you.\n"


def test_imports_keep_to_their_layers(installed):
    lint = Path(sys.executable).with_name("lint-imports")
    assert "3 kept, 0 broken" in python(
        lint, "--no-cache", "--config", ROOT / "pyproject.toml", cwd=installed
    )


def test_a_notebook_and_an_export_load_only_what_they_need(installed):
    script = (
        "import sys, glassformer; run = glassformer.load().run('Hi'); run._repr_html_();"
        "glassformer.export(run, 'run.html'); print(*sys.modules)"
    )
    loaded = set(python("-c", script, cwd=installed).split())
    (installed / "run.html").unlink()
    assert "glassformer.pictures.notebook" in loaded
    assert loaded.isdisjoint({"streamlit", "glassformer.dashboard", "sacrebleu", "conllu", "matplotlib"})


def test_training_loads_nothing_that_only_measuring_needs(installed):
    loaded = python("-c", "import sys, glassformer.cli.training; print(*sys.modules)", cwd=installed).split()
    assert "glassformer.training.trainer" in loaded and {"sacrebleu", "conllu"}.isdisjoint(loaded)
