import json
from pathlib import Path

import pandas as pd
import pytest

from glassformer import InputError
from glassformer.files.pairs import read_pairs
from glassformer.files.sentences import read_sentences

PAIRS = [("Hi, Tom.", "你好，汤姆。"), ('He said "no".', "他说不。")]
CLEAN = 'Hi, Tom.\t你好，汤姆。\nHe said "no".\t他说不。\n'
CSV = '"Hi, Tom.",你好，汤姆。\n"He said ""no"".",他说不。\n'


def before(*cells):
    return "".join(cell + row for cell, row in zip(cells, CSV.splitlines(keepends=True), strict=True))


def saved(tmp_path, content, name="pairs.txt"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n\t\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\tCC-BY 2.0 (France)\n"),
        "English\tChinese\n" + CLEAN,
        "Source\tTarget\n" + CLEAN,
        "My sentences\n\nEnglish\tChinese\n" + CLEAN,
        "Exported today\nEnglish,Chinese\n" + CSV,
        '中文\t英文\n你好，汤姆。\tHi, Tom.\n他说不。\tHe said "no".',
        '1\tHi, Tom.\t7\t你好，汤姆。\n2\tHe said "no".\t8\t他说不。\n',
        CSV,
        CSV.replace('",', '"\t'),
        '你好，汤姆。\tHi, Tom.\n他说不。\tHe said "no".',
        '你好，汤姆。\tHi, Tom.\nHe said "no".\t他说不。',
        "Question,Answer\n" + CSV,
        "Chinese (Simplified),English\n" + '你好，汤姆。,"Hi, Tom."\n他说不。,"He said ""no""."\n',
        "Hanzi,Pinyin,English\n" + '你好，汤姆。,ni hao,"Hi, Tom."\n他说不。,ta shuo,"He said ""no""."\n',
        "id,source,target\n" + before("s0,", "s1,"),
        "Date,Sentence,Translation\n" + before("3 May 2024,", "4 May 2024,"),
        "key,en-US,zh_Hans_CN\n" + before("greeting,", "refusal,"),
        "ID,English sentence,Chinese sentence\n" + before("0,", "1,"),
        "序号,英文句子,中文翻译\n" + before("0,", "1,"),
        "French,English,Chinese\n" + before("Salut.,", "Non.,"),
        before("1.0623,", "0.98,"),
        before("2024-01-01 10:00:00,", "2024-01-02 11:30:00,"),
        before("msg.0,", "msg.1,"),
        before(",", ","),
        before("English,Chinese (Simplified),", "English,Chinese (Simplified),"),
        '#html:true\nHi,<br>T<b>om</b>.\t你<i>好</i>，汤姆。\n"He said ""no""."\t他说不。\n',
        "en,zh\n" + CSV + ",\n",
        "sep=;\n" + CSV.replace('",', '";'),
        'Hi, Tom.;你好，汤姆。\n"He said ""no"".";他说不。\n',
        "#separator:tab\n#html:true\n#deck column:1\n"
        "A\t<b>Hi, Tom.</b>\t你好，汤姆。[sound:a.mp3]\nA\tHe said &quot;no&quot;.\t他说不。\n",
    ],
)
def test_files_as_people_save_them_read_alike(tmp_path, content):
    assert read_pairs(saved(tmp_path, content)) == PAIRS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "\nonly one side\n", "line 4"),
        (CLEAN + "\t只有一边\n", "line 3"),
        (CLEAN + "A stray\ttab\t多了一个\n", "line 3"),
        (CSV + "Yes, I do.,是的。\n", "line 3"),
        (CSV + '"Unclosed,没关\n', "line 3"),
        (CLEAN.encode("gb18030"), "--encoding"),
        (CLEAN.encode("utf-16"), "--encoding"),
        ("Yes, he is.,是的。\nNo, thanks.,不了。\n", r"(?s)1: Yes \| No.*2: he is.*3: 是的。.*--columns"),
        ("ni hao,你好,hello\nzai jian,再见,bye\n", "cannot tell which two"),
        ("en,zh-CN,zh-TW\ncat,猫,貓\ndog,狗,犬\n", "cannot tell which two"),
        ("en,zh\nYes, he is.,是的。\nNo, thanks.,不了。\n", "line 2: 3 columns"),
        ("a cat,un chat\nthe dog,le chien\n", "no column in Chinese.*--languages"),
        ("\n\n", "no sentence pairs"),
    ],
)
def test_a_bad_file_is_reported(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_pairs(saved(tmp_path, content))


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_another_encoding_can_be_named(tmp_path, encoding):
    assert read_pairs(saved(tmp_path, CLEAN.encode(encoding)), encoding=encoding) == PAIRS


@pytest.mark.parametrize(
    ("content", "pair"),
    [
        ('#separator:tab\n"Hello.\nHi."\t"你好。\n嗨。"\n', ("Hello.\nHi.", "你好。\n嗨。")),
        ("Good\tmorning.,早上好。\n" + CSV, ("Good\tmorning.", "早上好。")),
        ('"Go\t走\nStop"\t停\n', ('"Go', "走")),
        ("English\t英语\n" + CLEAN, ("English", "英语")),
    ],
)
def test_a_cell_may_hold_anything(tmp_path, content, pair):
    assert read_pairs(saved(tmp_path, content))[0] == pair


@pytest.mark.parametrize(
    ("name", "records"),
    [
        ("pairs.jsonl", [{"id": 1, "translation": {"zh": zh, "en": en}} for en, zh in PAIRS]),
        ("pairs.jsonl", [{"english": en, "chinese": zh, "note": None} for en, zh in PAIRS]),
        ("pairs.jsonl", PAIRS),
        ("pairs.json", [{"src": en, "tgt": zh} for en, zh in PAIRS]),
    ],
)
def test_records_are_read(tmp_path, name, records):
    content = json.dumps(records, indent=1) if name == "pairs.json" else "\n".join(map(json.dumps, records))
    assert read_pairs(saved(tmp_path, content, name)) == PAIRS
    with pytest.raises(InputError, match=f"line {content.count(chr(10)) + 2}: this is not JSON"):
        read_pairs(saved(tmp_path, content + "\n{", name))


def test_a_workbook_is_read_and_no_sheet_is_passed_over(tmp_path):
    path, rows = tmp_path / "pairs.xlsx", [("Week 3", ""), ("", ""), ("English", "中文"), *PAIRS, ("NA", 7)]
    pd.DataFrame(rows).to_excel(path, header=False, index=False, startrow=1, startcol=1)
    notes = []
    assert read_pairs(path, report=notes.append) == [*PAIRS, ("NA", "7")]
    assert [note.removeprefix(str(path)) for note in notes] == [
        ", line 2: skipped as a title or header: Week 3",
        ", line 4: skipped as a title or header: English | 中文",
        ": 3 pairs. The first: Hi, Tom. | 你好，汤姆。",
    ]
    with pd.ExcelWriter(path, mode="a") as book:
        pd.DataFrame(PAIRS).to_excel(book, sheet_name="Week 4")
    with pytest.raises(InputError, match=r"several sheets.*Week 4"):
        read_pairs(path)
    with pytest.raises(InputError, match="not a workbook"):
        read_pairs(saved(tmp_path, CSV, "pairs.xlsx"))


def test_columns_can_be_named(cli, tmp_path):
    path = saved(tmp_path, "sound,front side,meaning\nwo ai ni,我爱你。,I love you.\n")
    assert read_pairs(path, columns=["Meaning", "front side"]) == [("I love you.", "我爱你。")]
    path = saved(tmp_path, "wo ai ni,我爱你。,I love you.\n")
    assert cli("evaluate", path, "--columns", 3, 2).count("100.0") == 4
    for columns, message in (((3, 4), "no column 4"), ((2, 2), "must differ")):
        with pytest.raises(SystemExit, match=message):
            cli("evaluate", path, "--columns", *columns)


def test_languages_of_one_script_go_by_the_header_or_else_by_their_order(tmp_path):
    for content in ("a cat,un chat\n", "Français,English\nun chat,a cat\n", "7,a cat,un chat\n"):
        assert read_pairs(saved(tmp_path, content), ["en", "fr"]) == [("a cat", "un chat")]
    with pytest.raises(InputError, match="cannot tell"):
        read_pairs(saved(tmp_path, "English,German\na cat,eine Katze\n"), ["en", "fr"])


FRENCH = [("I like cats.", "J'aime les chats."), ("Hello.", "Bonjour."), ("Thank you.", "Merci.")]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "fr,en,{fr},{en}"),
        ("", "1,eng,{en},10,fra,{fr}"),
        ("Français,Anglais", "{fr},{en}"),
        ("src_lang,tgt_lang,src,tgt", "fr,en,{fr},{en}"),
        (",0,1", "7,{en},{fr}"),
        ("French 法语,English 英文", "{fr},{en}"),
        ("id,Notes,English,Translation", "1,a remark,{en},{fr}"),
    ],
)
def test_a_file_that_states_its_languages_is_read_in_their_order(tmp_path, header, row):
    content = "\n".join([header, *(row.format(en=en, fr=fr) for en, fr in FRENCH)])
    assert read_pairs(saved(tmp_path, content), ("en", "fr")) == FRENCH


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Hanzi,Pinyin\n你好。,ni hao\n再见。,zai jian", "cannot tell which two columns"),
        (
            "en,zh,Hi.,你好。\nen,zh,Bye.,再见。\nen,zh,No.,不。\nen,ja,Cat.,猫。",
            "line 4: this pair is in en . ja",
        ),
    ],
)
def test_a_column_that_is_not_in_the_language_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_pairs(saved(tmp_path, content))


def test_pairs_above_a_row_of_languages_are_no_titles(tmp_path):
    assert len(read_pairs(saved(tmp_path, "cat,猫\ndog,狗\nChinese,English\nbook,书"))) == 4


def test_ankis_readings_and_gaps_are_no_part_of_the_text(tmp_path):
    content = "#html:true\nI like {{c1::cats::pets}}.\t我喜欢<ruby>猫<rt>māo</rt></ruby>。"
    assert read_pairs(saved(tmp_path, content)) == [("I like cats.", "我喜欢猫。")]


def test_a_sentence_file_with_columns_between_semicolons_is_refused():
    with pytest.raises(InputError, match="more than one column"):
        read_sentences(Path("e.csv"), b"ID;Text\n1;I like cats.")
    assert len(read_sentences(Path("e.csv"), b"I came; I saw.\nGood night.")) == 2
