"""The generators of the bundled translator's data: what they write on the two sides must agree."""

from collections import Counter
from decimal import Decimal
from random import Random

import pytest
import regex
from cn2an import cn2an
from sentencepiece import SentencePieceProcessor

from recipe import numbers, table
from recipe.augmentation import Word, fill, find_slots
from recipe.frames import PLACEHOLDER, filled, name_frames, quantity_frames
from recipe.key_words import has
from recipe.names import Names, pinyin
from recipe.pronouns import variants
from recipe.vocabulary import grown_pieces

GLOSSARY = [Word(*row) for row in table("glossary.tsv")]


@pytest.fixture(scope="module")
def fillers():
    return numbers.NUMBERS | Names(GLOSSARY, seed=0).fillers()


def test_a_swap_keeps_the_grammar():
    cat, elephant = Word("cat", "猫", "animal"), Word("elephant", "大象", "animal")
    pairs = [
        ("A cat is here.", "猫在这里。"),
        ("I like cats.", "我喜欢猫。"),
        ("I saw a [cat].", "我看见[猫]。"),
    ]
    assert [fill(slot, elephant) for slot in find_slots(pairs, [cat])["animal"]] == [
        ("An elephant is here.", "大象在这里。"),
        ("I like elephants.", "我喜欢大象。"),
        ("I saw an [elephant].", "我看见[大象]。"),
    ]


def test_millions_and_billions_equal_their_wan_and_yi():
    rng, sizes = Random(0), {"": 1, "million": 10**6, "billion": 10**9, "万": 10**4, "亿": 10**8}

    def value(text):
        found = regex.fullmatch(r"([\d.]+) ?(\D*)", text.replace(",", ""))
        return Decimal(found[1]) * sizes[found[2]] if found else cn2an(text, "normal")

    pairs = [pair for pair in (numbers.big(rng) for _ in range(500)) if pair[0][0].isdigit()]
    assert len(pairs) > 300
    assert [pair for pair in pairs if value(pair[0]) != value(pair[1])] == []


def test_names_are_spelt_as_in_a_passport():
    assert [pinyin(name) for name in ("伟", "晓明", "子安")] == ["Wei", "Xiaoming", "Zi'an"]
    assert has("pinyin:zhangwei", "我叫章薇。") and not has("pinyin:zhangwei", "张三很伟大。")


def test_every_frame_fills_on_both_sides(fillers):
    rng = Random(0)
    for english, chinese in table("frames/names.tsv") + table("frames/numbers.tsv"):
        assert sorted(PLACEHOLDER.findall(english)) == sorted(PLACEHOLDER.findall(chinese))
        assert "{" not in "".join(filled((english, chinese), fillers, rng))


def test_frames_are_made_only_where_both_sides_agree():
    pairs = [("Tom has three cats.", "汤姆有三只猫。"), ("Tom has two cats.", "他有一两只猫。")]
    assert name_frames(pairs) == [("{man} has three cats.", "{man}有三只猫。")]
    assert list(quantity_frames(pairs)) == [("Tom has {count} cats.", "汤姆有{count}只猫。")]


def test_an_antecedent_gives_way_only_to_one_of_its_sex(fillers):
    pair = "The [girl] said [she] was late.", "[女孩]说[她]迟到了。"
    nouns = {
        regex.search(r"\[(.*?)]", english)[1]
        for english, _ in variants([pair], GLOSSARY, 60, fillers, Random(0))
    }
    assert len(nouns) > 5 and nouns <= set(dict(table("frames/sexes.tsv"))["female"].split(","))


def test_new_pieces_leave_the_old_ids_alone(model):
    old = model.tokenizer.pieces
    proto = grown_pieces(model.tokenizer.proto, Counter({"龘": 99, "猫狗": 5}), len(old) + 2)
    new = SentencePieceProcessor(model_proto=proto)
    assert new.id_to_piece(list(range(len(old)))) == old.id_to_piece(list(range(len(old))))
    assert new.encode("龘猫狗") == [len(old), len(old) + 1]
