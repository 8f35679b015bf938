import pytest

from glassformer import InputError
from glassformer.pretrained.training.pairs import read_pairs

PAIRS = [("Hi, Tom.", "你好，汤姆。"), ('He said "no".', "他说不。")]
CLEAN = 'Hi, Tom.\t你好，汤姆。\nHe said "no".\t他说不。\n'
CSV = '"Hi, Tom.",你好，汤姆。\n"He said ""no"".",他说不。\n'


def saved(tmp_path, content):
    path = tmp_path / "pairs.txt"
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
        ("\n\n", "no sentence pairs"),
    ],
)
def test_a_bad_file_is_reported(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_pairs(saved(tmp_path, content))


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_another_encoding_can_be_named(tmp_path, encoding):
    assert read_pairs(saved(tmp_path, CLEAN.encode(encoding)), encoding=encoding) == PAIRS
