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

import matplotlib
import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

import glassformer
from glassformer import InputError, Switches
from glassformer.pictures.exports.files import FORMATS

AWKWARD = '=1+1 a<b </s> <!-- $5 *x* $6 @me -2 "so", 🦒'


def assert_rows_are_the_runs(table, run):
    assert table.kind.unique().tolist() == run.kinds
    for kind, part in table.groupby("kind"):
        weights, axes = run.attention(kind).numpy(), run.axes(kind)
        places = np.indices(weights.shape).reshape(4, -1)
        np.testing.assert_array_equal(part[["layer", "head", "query_position", "key_position"]].T, places)
        np.testing.assert_array_equal(part.weight.astype("float32"), weights.flatten())
        for column, labels, at in (("query", axes.queries, places[2]), ("key", axes.keys, places[3])):
            assert part[column].str.lstrip("'").tolist() == [labels[index].lstrip("'") for index in at]


def test_the_table_is_tidy_and_no_cell_is_a_formula(model, tmp_path):
    run, path = model.run(AWKWARD, switches=Switches(["scaling"])), tmp_path / "run.csv"
    glassformer.export(run, path)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert len(set(map(len, rows))) == 1
    assert not [cell for row in rows for cell in row if re.match(r"\s*[=+\-@]", cell)]
    table = pd.read_csv(path, keep_default_na=False, low_memory=False)
    assert_rows_are_the_runs(table, run)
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


def test_every_familys_numbers_are_the_runs(each, tmp_path):
    run = each.run("the cat sat", max_new_tokens=3)
    for form in ("csv", "npz"):
        glassformer.export(run, tmp_path / f"run.{form}")
    assert_rows_are_the_runs(pd.read_csv(tmp_path / "run.csv", keep_default_na=False), run)
    stored = np.load(tmp_path / "run.npz")
    assert [kind for kind in ("encoder", "decoder", "cross") if kind in stored] == run.kinds
    for kind in run.kinds:
        np.testing.assert_array_equal(stored[kind], run.attention(kind))
        np.testing.assert_array_equal(stored[f"{kind}_mask"], run.mask(kind))


def test_a_figure_takes_a_width_no_caption_and_editable_text(cli, model, tmp_path):
    def texts(*options):
        cli("export", AWKWARD, "-o", tmp_path / "run.svg", "--editable-text", *options)
        root = ElementTree.parse(tmp_path / "run.svg").getroot()
        return root.get("width"), [text.text for text in root.iterfind(".//{*}text")]

    assert any(text.startswith("en-zh · =1+1 a<b </s> <!-- $5 *x* $6") for text in texts()[1])
    width, bare = texts("--width", 3.5, "--no-caption")
    assert (width, [text for text in bare if "en-zh" in text]) == ("252pt", [])
    assert {"<", "$"} <= set(bare)


@pytest.mark.parametrize(("text", "font"), [("Hi.", b"/CIDFontType2"), ("我喜欢猫", b"/Type3")])
def test_a_pdf_embeds_its_fonts_and_its_origin(model, tmp_path, text, font):
    glassformer.export(model.run(text), tmp_path / "run.pdf", kind="encoder", width=4, caption=False)
    written = (tmp_path / "run.pdf").read_bytes()
    assert written.startswith(b"%PDF") and font in written and b'"view": "attention"' in written
    assert b"/MediaBox [ 0 0 288 " in written


def test_the_matplotlib_figure_holds_the_weights_and_leaves_the_settings_alone(model, monkeypatch):
    monkeypatch.setitem(matplotlib.rcParams, "font.size", 20)
    run, settings = model.run("It is $5 or $6."), matplotlib.rcParams.find_all("font|text|axes")
    figure = glassformer.figure(run, kind="encoder", layer=1, head=2, width=5)
    axes = figure.axes[0]
    np.testing.assert_array_equal(axes.images[0].get_array(), run.attention("encoder")[1, 2])
    assert [label.get_text() for label in axes.get_xticklabels()] == run.source_tokens
    assert figure.get_figwidth() == pytest.approx(5)
    figure.savefig(BytesIO(), dpi=30)
    assert matplotlib.rcParams.find_all("font|text|axes") == settings


def test_what_watch_and_show_give_is_exported(tmp_path):
    network = torch.nn.Transformer(8, 2, 2, 1, 8, dropout=0, batch_first=True)
    watched = glassformer.watch(network, torch.randn(1, 3, 8), torch.randn(1, 2, 8), tokens=["=a", "b", "猫"])
    scores = glassformer.show(torch.randn(2, 3, 2, 2), ["x", "y"])
    for picture, quantity in ((watched, "weight"), (scores, "value")):
        for form in FORMATS:
            glassformer.export(picture, tmp_path / f"own.{form}", grid=form == "svg")
        table, stored = pd.read_csv(tmp_path / "own.csv"), np.load(tmp_path / "own.npz")
        assert table.kind.unique().tolist() == list(picture.attention)
        for name, weights in picture.attention.items():
            np.testing.assert_array_equal(stored[name], weights)
            rows = table[table.kind == name]
            np.testing.assert_array_equal(rows[quantity].astype("float32"), weights.flatten())
    name = "decoder.layers.*.multihead_attn"
    drawn = glassformer.figure(watched, kind=name, head=1).axes[0].images[0].get_array()
    np.testing.assert_array_equal(drawn, watched.attention[name][0, 1])
    for options, message in (({"kind": "cross"}, "Choose from: encoder"), ({"words": True}, "model.run")):
        with pytest.raises(InputError, match=message):
            glassformer.figure(watched, **options)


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
        (["Hi", "-o", "run.doc"], "must end in"),
        (["Hi", "-o", "run.png", "--width", "nan"], "width must be from 2 to 30 inches"),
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
