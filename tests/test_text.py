import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassformer.pretrained.text import Casing, sentences, tidy
from glassformer.pretrained.words import split_words


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("don’t", "don't"),
        ("ＡＢＣ　１２３", "ABC 123"),
        ("\ufeff the\u00a0cat\u200b \t sat \r\n", "the cat sat"),
        ("Hello ,world ！", "Hello, world!"),
        ("Yes，I do。Do you？", "Yes, I do. Do you?"),
        ("It costs $1,000.50 at 3:30 in the U.S.", "It costs $1,000.50 at 3:30 in the U.S."),
        ("你好, 世界.", "你好，世界。"),
        ("我 喜欢 猫 !", "我喜欢猫！"),
        ("他说「好」", "他说“好”"),
        ("现在是3:30,一共1,000.5元", "现在是3:30，一共1,000.5元"),
    ],
)
def test_tidy(typed, expected):
    assert tidy(typed) == expected


def test_sentences_end_at_stops_but_not_at_titles():
    assert sentences("Mr. Li is 5.5 feet tall. Is he? Yes") == ["Mr. Li is 5.5 feet tall.", "Is he?", "Yes"]
    assert sentences("他说“好。”真的吗？！是") == ["他说“好。”", "真的吗？！", "是"]


def test_casing_is_learnt_from_the_middle_of_sentences():
    casing = Casing.learn(["The cat met Tom.", "The dog met the cat.", "The end. The end."])
    assert casing("THE CAT MET TOM AND ZORB") == "the cat met Tom and zorb"
    assert casing("The Cat met tom and Zorb") == "the cat met Tom and Zorb"


@given(st.text())
def test_words_join_up_to_the_text(text):
    assert "".join(split_words(text)) == text
