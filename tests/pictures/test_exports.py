import csv
import json
import os
import re
import subprocess
import sys
from base64 import b64decode
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import glassformer
from glassformer import InputError, Switches
from glassformer.pictures.exports.files import FORMATS

AWKWARD = '=1+1 a<b </s> <!-- $5 *x* $6 @me -2 "so", 🦒'


def test_the_table_is_tidy_and_no_cell_is_a_formula(model, tmp_path):
    run, path = model.run(AWKWARD, switches=Switches(["scaling"])), tmp_path / "run.csv"
    glassformer.export(run, path)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert len(set(map(len, rows))) == 1
    assert not [cell for row in rows for cell in row if re.match(r"\s*[=+\-@]", cell)]
    table = pd.read_csv(path, keep_default_na=False, low_memory=False)
    for kind, part in table.groupby("kind"):
        weights = run.attention(kind).numpy()
        assert len(part) == weights.size
        np.testing.assert_allclose(
            part.weight, weights[part.layer, part["head"], part.query_position, part.key_position], atol=1e-7
        )
    assert (table.model[0], table.text[0], json.loads(table.edits[0])) == (
        "en-zh",
        f"'{AWKWARD}",
        {"without": ["scaling"]},
    )


def test_the_arrays_open_without_pickle(cli, model, tmp_path):
    cli("export", "我喜欢猫", "-o", tmp_path / "RUN.NPZ", "--off", "cross.1.2", "--target", "I love cats")
    run, stored = (
        model.run("我喜欢猫", off=[("cross", 1, 2)], target="I love cats"),
        np.load(tmp_path / "RUN.NPZ"),
    )
    np.testing.assert_allclose(stored["cross"], run.attention("cross"), atol=1e-6)
    assert stored["source_tokens"].tolist() == run.source_tokens
    about = json.loads(str(stored["about"]))
    assert (about["glassformer_format"], about["decoding"], about["edits"]) == (
        1,
        "target",
        {"off": [["cross", 1, 2]]},
    )


def test_a_figure_is_valid_and_darkest_at_the_largest_weight(model, tmp_path):
    run = model.run(AWKWARD)
    glassformer.export(run, tmp_path / "run.svg")
    description = ElementTree.parse(tmp_path / "run.svg").find(".//{*}description").text
    assert json.loads(description)["text"] == AWKWARD

    cells = Image.open(
        BytesIO(b64decode(re.search(r'base64,([^"]+)"', (tmp_path / "run.svg").read_text("utf-8"))[1]))
    )
    weights = run.attention("cross")[model.alignment_head].numpy()
    assert np.corrcoef(np.array(cells)[..., 0].flatten(), weights.flatten() ** 0.75)[0, 1] < -0.999


def test_figures_have_real_glyphs_with_no_chinese_font(tmp_path):
    script = (
        "import glassformer as g, matplotlib.font_manager as f;"
        "f.fontManager.ttflist = [each for each in f.fontManager.ttflist if 'DejaVu' in each.name];"
        "g.export(g.load().run('我喜欢猫'), 'run.svg')"
    )
    subprocess.run(
        [sys.executable, "-W", "error:Glyph", "-c", script], cwd=tmp_path, check=True, env=os.environ
    )
    drawn = (tmp_path / "run.svg").read_text("utf-8")
    assert "<!-- 猫 -->" in drawn and "NotoSansCJK" in drawn and "<text" not in drawn


def test_every_family_exports_in_every_format(each, tmp_path):
    run = each.run("the cat sat", max_new_tokens=3)
    for form in FORMATS:
        glassformer.export(
            run, tmp_path / f"run.{form}", grid=form == "svg", measure="norms", words=form == "png"
        )
    assert {path.name for path in tmp_path.iterdir()} == {f"run.{form}" for form in FORMATS}
    about = json.loads(Image.open(tmp_path / "run.png").info["Description"])
    assert (about["text"], "/" in about["model"]) == ("the cat sat", False)  # a folder's path stays private


def test_a_layer_is_all_its_heads(cli, model, tmp_path):
    cli("export", "I like cats.", "-o", tmp_path / "run.csv", "--layer", 1)
    table = pd.read_csv(tmp_path / "run.csv")
    assert (set(table.kind), set(table.layer)) == ({"cross"}, {1})
    np.testing.assert_allclose(
        table.weight, model.run("I like cats.").attention("cross")[1].flatten(), atol=1e-6
    )


def test_a_link_stays_a_link(model, tmp_path):
    (tmp_path / "kept").write_text("old")
    (tmp_path / "link.csv").symlink_to("kept")
    glassformer.export(model.run("Hi"), tmp_path / "link.csv")
    assert (tmp_path / "link.csv").is_symlink()
    assert pd.read_csv(tmp_path / "kept").text[0] == "Hi"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(model, tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("half")
        raise OSError("No space left")

    (tmp_path / "run.npz").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        glassformer.export(model.run("Hi"), tmp_path / "run.npz")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Hi", "-o", "run.pdf"], "must end in"),
        (["Hi", "-o", "nowhere/run.png"], "no folder"),
        (["Hi", "-o", "run.png", "--layer", "9"], "layer must be .* from 0 to 2, not 9"),
        (["Hi", "-o", "run.png", "--without", "heads"], "Choose from"),
        ([" ", "-o", "run.png"], "empty"),
    ],
)
def test_bad_exports_are_named(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=message):
        cli("export", *arguments)
    assert not list(tmp_path.iterdir())


def test_a_table_that_excel_would_cut_is_refused(model, tmp_path):
    run = model.run("cat " * 200, target="猫" * 200)
    with pytest.raises(InputError, match="Excel opens"):
        glassformer.export(run, tmp_path / "run.csv")
    glassformer.export(run, tmp_path / "run.csv", kind="encoder")
    assert len(pd.read_csv(tmp_path / "run.csv", low_memory=False)) == run.attention("encoder").numel()
    glassformer.export(run, tmp_path / "run.csv", layer=0, head=0)
    assert len(pd.read_csv(tmp_path / "run.csv", low_memory=False)) == run.mask("cross").numel()
