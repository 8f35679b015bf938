import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, check=True, **options)


def test_help_loads_nothing_heavy():
    result = python("-X", "importtime", "-m", "glassformer", "--help", text=True)
    assert "translate" in result.stdout
    assert not {"torch", "streamlit", "numpy"} & set(result.stderr.split())


def test_one_line_out_for_each_line_in(cli, tmp_path):
    path = tmp_path / "lines.txt"
    path.write_bytes("\ufeffI love you.\r\n\r\n我爱你。\r\n".encode())
    assert cli("translate", "--file", path) == "我爱你。\n\nI love you.\n"
    assert cli("translate", "I love you.", "--to", "zh", "--beam", 4) == "我爱你。\n"


def test_pipes_are_utf8_whatever_the_locale():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    result = python("-m", "glassformer", "translate", input="我爱你。\nI love you.".encode(), env=environment)
    assert result.stdout.decode() == "I love you.\n我爱你。\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["translate", " "], "empty"),
        (["translate", "Hi.\n" + "猫" * 5000], "Line 2.*256 tokens"),
        (["translate", "--file", "absent.txt"], "absent.txt"),
        (["translate", "Hi.", "--to", "fr"], "en, zh"),
        (["--model", "./absent", "translate", "Hi."], "no model folder"),
        (["--port", "70000"], "65535"),
    ],
)
def test_bad_input_gets_a_message(cli, arguments, message):
    with pytest.raises(SystemExit, match=message):
        cli(*arguments)


def test_a_busy_port_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with pytest.raises(SystemExit, match=f"Port {port} is not available"):
            cli("--port", port)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lines.txt", "\ufeffYes, I like cats.\r\n\r\n今天很冷。\r\n"),
        ("sheet.csv", '\ufeffSentence\r\n"Yes, I like cats."\r\n\r\n今天很冷。\r\n'),
        ("sheet.CSV", '"Yes, I like cats.",\n,\n今天很冷。,'),
        ("titled.csv", 'My list\n\nText\n"Yes, I like cats."\n\n今天很冷。\n'),
        ("second.csv", ',English\n,"Yes, I like cats."\n,\n,今天很冷。\n'),
        ("sheet.tsv", "原文\nYes, I like cats.\t\n\t\n今天很冷。\t\n"),
    ],
)
def test_sentence_files_as_people_save_them_read_alike(cli, tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert cli("translate", "--file", tmp_path / name) == cli("translate", "Yes, I like cats.\n\n今天很冷。")


@pytest.mark.parametrize(
    "content", ["Back\nNext\nCancel\n", "Go.\nStop.\n\nBack\nForward\n", "Go.\n\nText\nBye\n"]
)
def test_a_word_that_could_head_a_column_is_still_translated(cli, tmp_path, content):
    (tmp_path / "sheet.csv").write_text(content)
    assert cli("translate", "--file", tmp_path / "sheet.csv") == cli("translate", content)


def test_a_chinese_name_is_printed_on_any_console(tmp_path):
    (tmp_path / "pairs.tsv").write_text("a cat\t一只猫\n", "utf-8")
    tiny = ["--steps", "1", "--batch-tokens", "16", "--width", "8", "--vocabulary", "300"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    result = python(
        "-m", "glassformer", "train", "pairs.tsv", "-o", "模型", *tiny, cwd=tmp_path, env=environment
    )
    assert "--model 模型" in result.stdout.decode()
    assert "1 pair. The first: a cat | 一只猫" in result.stderr.decode()


def test_ctrl_c_is_obeyed_though_an_import_would_swallow_it(tmp_path):
    (tmp_path / "tqdm.py").write_text(
        f"import signal\ntry:\n    signal.raise_signal({signal.SIGINT:d})\nexcept BaseException:\n    pass\n"
    )
    with pytest.raises(subprocess.CalledProcessError) as ended:
        python("-m", "glassformer", "translate", "Hi.", cwd=tmp_path)
    assert (ended.value.returncode, ended.value.stdout, ended.value.stderr) == (130, b"", b"")


def test_a_table_of_several_columns_is_not_guessed_at(cli, tmp_path):
    (tmp_path / "sheet.csv").write_text("Hello\nYes, I do.\n")
    with pytest.raises(SystemExit, match="line 2: more than one column"):
        cli("heads", "--file", tmp_path / "sheet.csv")


def test_heads_prints_the_ranking(cli, model):
    header, first, *rest = cli("heads", "I like cats.").splitlines()
    best = model.rank_heads("I like cats.").iloc[0]
    assert (header, len(rest)) == ("kind,layer,head,loss,low,high", 35)
    assert first.startswith(f"{best['kind']},{best['layer']},{best['head']},")
