"""The public API, on the bundled model."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

import glassformer
from glassformer import InputError, Sampling
from glassformer.pretrained.folder import BUNDLED

KINDS = ("encoder", "decoder", "cross")


def test_a_run_has_the_documented_shapes(model):
    run = model.run("I like cats.")
    assert (run.output, run.source_language, run.target_language) == ("我喜欢猫。", "en", "zh")
    assert run.source_tokens == ["I", "like", "cats", ".", "</s>"]
    assert run.target_tokens == ["<zh>", "我", "喜欢", "猫", "。"]
    assert run.predicted_tokens == ["我", "喜欢", "猫", "。", "</s>"]
    assert run.attention("cross").shape == (3, 4, 5, 5)
    assert run.logits.argmax(-1).tolist() == run.predicted_ids
    assert_close(run["decoder.1.cross.scores"].softmax(-1), run.attention("cross")[1])
    assert not run.stopped_at_limit


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("我喜欢Python", "zh"),
        ("猫", "zh"),
        ("What does 猫 mean in English?", "en"),
        ("hi", "en"),
        ("Tom来了", "zh"),
    ],
)
def test_the_direction_is_detected_and_can_be_overridden(model, text, language):
    assert model.run(text).source_language == language
    assert model.run(text, to=language).target_tokens[0] == f"<{language}>"


@given(st.text(max_size=40) | st.text("猫我 ,.。🐱aB<>/s\u0301", max_size=20), st.booleans())
def test_any_text_ends_in_a_picture_or_an_input_error(model, text, words):
    try:
        run = model.run(text, max_new_tokens=6, sampling=Sampling(temperature=3))
    except InputError as error:
        assert error.reason in ("empty_source", "long_source")
        return
    assert "�" not in "".join(run.source_tokens) or "�" in text
    for kind in KINDS:
        attention, axes = run.attention(kind, words), run.axes(kind, words)
        assert attention.shape[2:] == (len(axes.queries), len(axes.keys))
        assert_close(attention.sum(-1), torch.ones(attention.shape[:-1]))
        assert (attention[:, :, ~run.mask(kind, words)] == 0).all()


@pytest.mark.parametrize("text", ["", "  \t\n", "\u200b"])
def test_empty_text_gets_a_hint(model, text):
    with pytest.raises(InputError, match="Type a sentence"):
        model.run(text)


@pytest.mark.parametrize("text", ["猫" * 5000, "word " * 200_000, "猫" * 256], ids=len)
def test_long_text_is_refused_and_never_cut(model, text):
    for arguments in ({"text": text}, {"text": "Hi.", "target": text}):
        with pytest.raises(InputError, match="256 tokens"):
            model.run(**arguments)


def test_text_at_the_limit_is_read_whole(model):
    assert len(model.run("猫" * 255, max_new_tokens=2).source_tokens) == 256


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to": "fr"}, "en, zh"),
        ({"beam": 0}, "beam"),
        ({"max_new_tokens": 10**6}, "max_new_tokens"),
        ({"sampling": Sampling(temperature=0)}, "temperature"),
        ({"sampling": Sampling(), "beam": 2}, "either"),
        ({"off": [("cross", 3, 0)]}, "layer"),
        ({"off": [("self", 0, 0)]}, "encoder, decoder, cross"),
        ({"prefix": [10**6]}, "prefix"),
        ({"edits": {"decoder.1.cros.weights": torch.zeros_like}}, "decoder.1.cross.weights"),
    ],
)
def test_bad_options_name_the_cause(model, options, message):
    with pytest.raises(InputError, match=message):
        model.run("Hello.", **options)


def test_typed_control_tokens_are_text(model):
    run = model.run("a<b </s> <pad> <zh>")
    assert "".join(run.source_tokens[:-1]).replace("␣", "") == "a<b</s><pad><zh>"
    assert [token for token in run.source_ids if token < 5] == [2]


def test_bytes_name_their_character(model):
    run = model.run("小猫🐱怕水")
    assert [token for token in run.source_tokens if "🐱" in token] == [
        f"🐱 {part}/4" for part in (1, 2, 3, 4)
    ]
    assert "🐱" in run.axes("encoder", words=True).keys


@pytest.mark.parametrize(
    ("text", "foreign"),
    [("Привет", True), ("猫が好きです", True), ("I like 🐱", True), ("A naïve café", False), ("饕餮", False)],
)
def test_other_scripts_are_noticed(model, text, foreign):
    assert model.run(text).foreign == foreign


def test_words_are_merged(model):
    assert model.run("图书馆今天关门").axes("encoder", words=True).keys == ["图书馆", "今天", "关门", "</s>"]
    assert model.run("30 2 100 7 cats").axes("cross", words=True).keys == [
        "30",
        "2",
        "100",
        "7",
        "cats",
        "</s>",
    ]


def test_generating_equals_forcing_the_same_output(model):
    generated = model.run("She is reading a book.")
    forced = model.run("She is reading a book.", target=generated.output)
    assert forced.target_tokens == generated.target_tokens
    assert_close(forced.attention("cross"), generated.attention("cross"))
    assert forced.logits.argmax(dim=-1).tolist() == generated.written_ids  # which were chosen step by step


def test_the_future_leaves_earlier_rows_alone(model):
    three, four = (
        model.run("一二三", target=f"one two {last}").attention("decoder") for last in ("three", "four")
    )
    assert torch.equal(three[:, :, :3], four[:, :, :3])
    assert not torch.equal(three[:, :, 3], four[:, :, 3])
    assert (three.triu(1) == 0).all()


def test_a_sentence_in_a_batch_equals_the_sentence_alone(model):
    texts = ["Good morning.", "我们明天早上坐火车去北京。", "", "Where did you put my red umbrella?"]
    assert [line.text for line in model.translate(texts)] == [
        text and model.run(text).output for text in texts
    ]
    alone = model.run(texts[0])
    padded, _ = model.together([alone, model.run(texts[3])])
    queries, keys = alone.attention("cross").shape[2:]
    assert padded.source_tokens[keys:] and set(padded.source_tokens[keys:]) == {"<pad>"}
    assert_close(padded.attention("cross")[:, :, :queries, :keys], alone.attention("cross"))


def test_no_sentence_of_a_paragraph_is_dropped(model):
    things = ["cats", "dogs", "tea", "music", "apples", "winter", "football", "coffee", "books", "rice"]
    sentences = [f"I like {thing}." for thing in things]
    [whole] = model.translate([" ".join(sentences * 8)])
    assert whole.text == "".join(model.run(sentence).output for sentence in sentences) * 8


@pytest.mark.parametrize("sentences", ["It is in Oz.|We left.|They stayed.", "Stop.|Wait.|Go.", "停。|走！"])
def test_no_sentence_of_a_short_line_is_dropped(model, sentences):
    [whole] = model.translate([sentences.replace("|", " ")])
    assert whole.text.replace(" ", "") == "".join(
        model.run(each).output for each in sentences.split("|")
    ).replace(" ", "")


@pytest.mark.parametrize("text", ["I live in the US.", "I work in IT.", "10² apples", "1½ cups"])
def test_the_model_reads_what_was_typed(model, text):
    assert model.tokenizer.decode(model.run(text, max_new_tokens=1).source_ids) == text


def test_a_paragraph_is_told_of_the_limit_that_it_broke(model):
    with pytest.raises(InputError, match="20,800 characters, and the limit is 20,000"):
        model.translate(["I like cats. " * 1600])


def test_beam_search_counts_the_probability_of_forced_tokens(model):
    run = model.run(
        "My sister bought a new bicycle yesterday.", beam=4, prefix=model.tokenizer.encode("姐姐购买")
    )
    totals = run.logits.log_softmax(-1)[range(len(run.written_ids)), run.written_ids].cumsum(0).tolist()
    on_the_way = [
        node
        for step in run.search.steps
        for node in step
        if node.tokens == run.search.best.tokens[: len(node.tokens)]
    ]
    assert [node.log_probability for node in on_the_way] == pytest.approx(totals, abs=1e-3)
    assert totals[1] < -2


def test_doubt_marks_are_the_words_below_the_thresholds(model):
    run = model.run("我很高兴。", prefix=model.tokenizer.encode("Bananas"))
    start, end, _, probability, rivals = run.unsure[0]
    assert run.output[start:end].startswith("Bananas")
    assert probability < 0.01 and rivals[0] == ("I", pytest.approx(float(run.probabilities[0].max())))
    assert (model.run("I like cats.").unsure, model.run("I like cats.").unaligned) == ([], [])
    assert model.run("I like cats and elephants.", max_new_tokens=3).unaligned == ["elephants"]


def test_only_what_is_asked_for_is_recorded(model):
    run = model.run("Hello.", record=["decoder.1.cross.scores"])
    assert [name for name in run.tensors if name.endswith(("scores", "queries"))] == [
        "decoder.1.cross.scores"
    ]
    assert torch.equal(run.attention("cross"), model.run("Hello.").attention("cross"))


def test_a_forced_token_changes_the_rest(model):
    run = model.run("我很高兴。", prefix=model.tokenizer.encode("He"))
    assert run.predicted_tokens[0] == "He"
    assert run.logits.argmax(-1).tolist()[1:] == run.predicted_ids[1:]
    assert model.run("我很高兴。", prefix=[2, 9]).predicted_tokens == ["</s>"]


def test_the_length_limit_is_reported(model):
    run = model.run("I like cats.", max_new_tokens=2)
    assert (run.output, run.stopped_at_limit) == ("我喜欢", True)


def test_a_seed_decides_the_sample(model):
    outputs = [model.run("What a nice day!", sampling=Sampling(1.5, seed=seed)).output for seed in (1, 1, 2)]
    assert outputs[0] == outputs[1] != outputs[2]


def test_visitors_with_heads_off_do_not_reach_each_other(model):
    def visit(number):
        off = [("cross", 1, head) for head in range(4)] if number % 2 else []
        return model.run("Birds can fly.", target="鸟会飞。", off=off).logits

    alone = [visit(0), visit(1)]
    assert not torch.allclose(*alone)
    with ThreadPoolExecutor(8) as pool:
        for number, logits in enumerate(pool.map(visit, range(40))):
            assert_close(logits, alone[number % 2])
    assert torch.equal(visit(0), alone[0])


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.model", "lexicon.json"])
@pytest.mark.parametrize("fault", ["missing", "cut", "flipped"])
def test_a_damaged_model_is_refused_by_name(tmp_path, name, fault):
    path = shutil.copytree(BUNDLED, tmp_path / "model") / name
    content = path.read_bytes()
    path.unlink()
    if fault != "missing":
        path.write_bytes(content[:100] if fault == "cut" else content[:-9] + b"\xff" + content[-8:])
    with pytest.raises(InputError, match=name):
        glassformer.load(path.parent)


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"glassformer_format": 2}))
    with pytest.raises(InputError, match="newer"):
        glassformer.load(tmp_path)
