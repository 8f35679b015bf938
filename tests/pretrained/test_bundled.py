"""What the bundled weights must get right. These guard against a worse model; they do not measure quality."""

import re

import pytest

from glassformer.dashboard.state.catalogue import TO_TRANSLATE

# Each pattern must be found in the translation.
KEY_WORDS = {
    "I read an interesting book in the library yesterday.": "我 昨天 图书馆 读|看 有趣|有意思 书",
    "The cat sat on the mat.": "猫 坐 垫子",
    "I like machine learning.": "我喜欢机器学习",
    "The dog did not eat the fish because it was sick.": "狗 没|不 吃 鱼 因为 病",
    "我们明天坐火车去北京。": "We train Beijing tomorrow",
    "小猫掉进水里，它很害怕。": "cat|kitten fell water it afraid|scared|frightened",
    "老师给了我三本书。": "teacher gave me three books",
    "大象正在河边喝水。": "elephant drinking river",
    "Hello world": "你好 世界",
    "i love you. do you love me?": "我爱你 你爱我吗",
    "我們今天去圖書館。": "We library today",
    "It is raining. I forgot my umbrella. Can you lend me one?": "雨 忘 伞 借",
    "My name is Zorblax.": "Zorblax",
    "他有347本书。": "347 books",
}


@pytest.mark.parametrize("text", KEY_WORDS)
def test_every_key_word_is_kept(model, text):
    output = model.run(text).output
    assert all(re.search(pattern, output) for pattern in KEY_WORDS[text].split()), output


def test_every_example_of_the_dashboard_is_among_them():
    assert {text for texts in TO_TRANSLATE.values() for text in texts} <= KEY_WORDS.keys()


@pytest.mark.parametrize(
    ("typed", "tidy"),
    [
        ("THE CAT SAT ON THE MAT", "The cat sat on the mat."),
        ("the cat sat on the mat ", "The cat sat on the mat."),
        ("I don’t know．", "I don't know."),
        ("Ｉ　ｌｉｋｅ　ｔｅａ．", "I like tea."),
        ("我們喜歡貓", "我们喜欢猫。"),
    ],
)
def test_untidy_text_is_translated_as_the_tidy_form(model, typed, tidy):
    assert model.run(typed).output == model.run(tidy).output


def test_the_alignment_head_follows_words_that_change_places(model):
    layer, head = model.alignment_head
    for text, target, expected in [
        ("I saw a cat in the library.", "我在图书馆看到一只猫。", {"图书馆": "library", "猫": "cat"}),
        ("我在图书馆看到一只猫。", "I saw a cat in the library.", {"library": "图书馆", "cat": "猫"}),
    ]:
        run = model.run(text, target=target)
        axes, top = run.axes("cross", words=True), run.attention("cross", words=True)[layer, head].argmax(-1)
        assert {word: axes.keys[top[axes.predicted.index(word)]] for word in expected} == expected


def test_every_score_is_of_a_size_that_a_student_can_follow(model):
    for text in KEY_WORDS:
        scores = [tensor for name, tensor in model.run(text).tensors.items() if name.endswith(".scores")]
        assert max(tensor.abs().max() for tensor in scores) < 100
