"""The trainer, on a language pair small enough to learn in seconds."""

from itertools import product

import pytest
import torch

import glassformer
from glassformer.core import Shape, original_transformer
from glassformer.pretrained.training import trainer
from glassformer.pretrained.training.aligner import agreed_links
from glassformer.pretrained.training.batches import Batches
from glassformer.pretrained.training.loop import Dropout, Learner
from glassformer.pretrained.training.swaps import Word, fill, find_slots

COLOURS = {"red": "rouge", "black": "noir", "green": "vert", "blue": "bleu"}
ANIMALS = {"cat": "chat", "dog": "chien", "horse": "cheval", "fish": "poisson"}
TINY = "--languages en fr --width 32 --heads 2 --hidden-width 64 --encoder-layers 1 --decoder-layers 1"
QUICK = "--vocabulary 400 --batch-tokens 256 --warm-up 10 --learning-rate 0.02"


@pytest.fixture
def pairs(tmp_path):
    rows = [f"the {c} {a},le {ANIMALS[a]} {COLOURS[c]}\r\n" for c, a in product(COLOURS, ANIMALS)]
    path = tmp_path / "pairs.csv"
    path.write_text("English,French\r\n" + "".join(rows), "utf-8-sig", newline="")
    return path


@pytest.fixture
def train(cli, pairs, tmp_path):
    return lambda *more: cli("train", pairs, "-o", tmp_path / "model", *f"{TINY} {QUICK}".split(), *more)


def test_it_learns_both_directions_of_any_two_languages(train, cli, pairs, tmp_path):
    train("--steps", 250)
    model = glassformer.load(tmp_path / "model")
    assert model.run("The green horse").output == "le cheval vert"
    assert model.run("le chien noir").output == "the black dog"
    assert model.examples["fr"][0].startswith("le ")
    assert cli("evaluate", pairs, "--model", tmp_path / "model").count("100.0") == 2  # chrF, each way
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "pairs.csv"]

    weights = (tmp_path / "model" / "model.safetensors").read_bytes()
    with pytest.raises(SystemExit, match="never overwritten"):
        train("--steps", 1)
    assert (tmp_path / "model" / "model.safetensors").read_bytes() == weights

    cli("train", pairs, "-o", tmp_path / "more", "--start-from", tmp_path / "model", "--steps", 1)
    assert glassformer.load(tmp_path / "more").run("the red cat").output == "le chat rouge"


def test_the_keys_biases_do_not_wander(train, tmp_path):
    """Softmax cannot see them, so any change would be rounding error at work."""
    train("--steps", 20)
    network = glassformer.load(tmp_path / "model").network
    torch.manual_seed(0)
    start = original_transformer(Shape(len(network.table.weight), 32, 2, 64, 1, 1), 0)
    for name, moved in (("key.bias", False), ("query.bias", True)):
        path = f"decoder.layers.0.cross.sublayer.{name}"
        assert torch.allclose(network.get_parameter(path), start.get_parameter(path), atol=2e-4) != moved


def test_a_killed_run_leaves_no_model_and_resumes(train, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    real_step, seen = Learner.step, []

    def step(learner, batch):
        state = [tensor for o in learner.optimizers for s in o.state.values() for tensor in s.values()]
        seen.append(
            (
                learner.steps_done,
                sum(float(t.sum()) for t in [*learner.network.state_dict().values(), *state]),
            )
        )
        if len(seen) == 4:
            raise KeyboardInterrupt
        return real_step(learner, batch)

    monkeypatch.setattr(Learner, "step", step)
    with pytest.raises(SystemExit):
        train("--steps", 6)
    assert not (tmp_path / "model").exists()
    with pytest.raises(SystemExit, match="other data or options"):
        train("--steps", 7)
    train("--steps", 6)
    assert [steps for steps, _ in seen] == [0, 1, 2, 3, 3, 4, 5]
    assert seen[4][1] == pytest.approx(seen[3][1])
    assert glassformer.load(tmp_path / "model").languages == ("en", "fr")


@pytest.mark.parametrize(
    "options",
    ["--heads 3", "--steps 0", "--dropout nan", "--languages en en", "--vocabulary 10", "--width 0"],
)
def test_bad_options_are_named(train, options, tmp_path):
    with pytest.raises(SystemExit, match=options.split()[0]):
        train(*options.split())
    assert not (tmp_path / "model").exists()


def test_dropout_keeps_the_mean_and_varies():
    torch.manual_seed(0)
    dropout = Dropout(0.2)
    first, second = dropout(torch.ones(100, 100)), dropout(torch.ones(100, 100))
    assert first.unique().tolist() == [0, 1.25]
    assert float(first.mean()) == pytest.approx(1, abs=0.02)
    assert not torch.equal(first, second)


def test_links_grow_from_those_that_both_directions_found():
    forward, backward = {(0, 0), (1, 1), (1, 2), (0, 3)}, {(0, 0), (1, 2)}
    left, right = agreed_links([" I", " like"], list("我喜欢啊"), forward, backward)
    assert (list(left), list(right)) == ([1] * 2 + [2] * 5, [1] * 3 + [2] * 6 + [0] * 3)


def test_a_batch_aligns_the_row_that_predicts_a_word_with_that_word(model):
    pair, tokenizer = ("cat dog", "狗猫"), model.tokenizer
    links = {pair: agreed_links([" cat", " dog"], ["狗", "猫"], {(0, 1), (1, 0)}, {(0, 1), (1, 0)})}
    batch = next(Batches([pair], links, tokenizer, seed=0).stream(64))
    found = set()
    for source, target, aligned in zip(batch.source, batch.target, batch.aligned, strict=True):
        for token, keys in zip(target[1:].tolist(), aligned, strict=True):
            found.add((tokenizer.label(token), tokenizer.decode(source[keys > 0].tolist())))
    assert found <= {("狗", "dog"), ("猫", "cat"), ("dog", "狗"), ("cat", "猫"), ("</s>", "")}
    assert len(found) > 2


def test_a_swap_keeps_the_grammar():
    cat, elephant = Word("cat", "猫", "animal"), Word("elephant", "大象", "animal")
    slots = find_slots([("A cat is here.", "猫在这里。"), ("I like cats.", "我喜欢猫。")], [cat])["animal"]
    assert [fill(slot, elephant) for slot in slots] == [
        ("An elephant is here.", "大象在这里。"),
        ("I like elephants.", "我喜欢大象。"),
    ]
