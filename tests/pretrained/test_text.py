import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassformer.pretrained.tokenizers.casing import Casing
from glassformer.pretrained.tokenizers.text import sentences, tidy
from glassformer.pretrained.tokenizers.words import split_words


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


@pytest.mark.parametrize(
    "text",
    [
        "10² apples",
        "1½ cups of H₂O",
        "x⁻¹ and 5㎡",
        "①2 eggs",
        "他们分别得了100，200分。",
        "请访问https://example.com/?q=a,b这个网址。",
        "See www.example.com/a?b=c,d now.",
    ],
)
def test_tidying_leaves_alone_what_has_a_meaning(text):
    assert tidy(text) == text


@pytest.mark.parametrize(
    "expected",
    [
        ["Mr. Li is 5.5 feet tall.", "Is he?", "Yes"],
        ["他说“好。”", "真的吗？！", "是"],
        ["It is in Oz.", "We left.", "They stayed."],
        ["Stop.", "Wait.", "Go.", "No.", "Hi.", "Ok."],
        ["So do I.", "We met J. K. Rowling in the U.S.", "It was 5 p.m. on Friday."],
        ["i love you.", "do you love me?"],
        ["1. See Fig. 2, e.g. the top.", '"Why?" she asked.', "(I know.)", "Well... maybe."],
    ],
)
def test_sentences_end_at_stops_but_not_at_abbreviations(expected):
    assert sentences(tidy(" ".join(expected))) == expected


@given(st.text('aB1 .?!。"”猫', max_size=30))
def test_sentences_join_up_to_the_text(text):
    assert "".join(sentences(tidy(text))).replace(" ", "") == tidy(text).replace(" ", "")


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("THE CAT MET TOM AND ZORB", "the cat met Tom and zorb"),
        ("The Cat Met Tom And Zorb", "the cat met Tom and Zorb"),
        ("the cat met tom. THE END. It is the end", "the cat met Tom. the end. it is the end"),
        ('Tom said, "The end"', 'Tom said, "the end"'),
        ("The cat REALLY met us", "the cat really met us"),
        ("The cat is in the US", "the cat is in the US"),
        ("IT is in IT", "IT is in IT"),
        ("The cat met Sun Li", "the cat met Sun Li"),
        ("猫喜欢Sun和tom", "猫喜欢Sun和Tom"),
        ("Bill met the bill", "Bill met the bill"),
    ],
)
def test_only_capitals_that_say_nothing_give_way(typed, read):
    texts = ["The cat met Tom.", "The sun really met us and the cat.", "The end. So it is the end?"]
    casing = Casing.learn(texts + ["We met Bill today."] * 3 + ["Pay the bill."] * 4)
    assert casing(typed) == Casing(list(casing.forms))(typed) == read


@given(st.text())
def test_words_join_up_to_the_text(text):
    assert "".join(split_words(text)) == text
