"""The trainer, on a language pair small enough to learn in seconds."""

import errno
from itertools import product
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F

import glassformer
from glassformer.core import Shape, original_transformer
from glassformer.pretrained.tokenizers.text import STOPS
from glassformer.training import loop, trainer
from glassformer.training.aligner import agreed_links
from glassformer.training.antecedents import marks, unmarked
from glassformer.training.batches import Batches
from glassformer.training.loop import Dropout, Learner
from glassformer.training.losses import CrossEntropy
from glassformer.training.muon import Muon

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
    batch = next(Batches([pair], links, {}, tokenizer, seed=0).stream(64))
    found = set()
    for source, target, aligned in zip(batch.source, batch.target, batch.aligned, strict=True):
        for token, keys in zip(target[1:].tolist(), aligned, strict=True):
            found.add((tokenizer.label(token), tokenizer.decode(source[keys > 0].tolist())))
    found = {(word, keys.lower()) for word, keys in found}
    assert found <= {("狗", "dog"), ("猫", "cat"), ("dog", "狗"), ("cat", "猫"), ("</s>", "")}
    assert len(found) > 2


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_the_loss_and_its_gradient_equal_torchs(smoothing):
    logits = (4 * torch.randn(9, 30, generator=torch.Generator().manual_seed(0))).requires_grad_()
    answers = torch.tensor([3, 0, 29, 7, 7, 0, 1, 2, 0])
    ours = CrossEntropy.apply(logits, answers, 0, smoothing)
    torchs = F.cross_entropy(logits, answers, ignore_index=0, label_smoothing=smoothing)
    torch.testing.assert_close(ours, torchs)
    torch.testing.assert_close(*(torch.autograd.grad(loss / 3, logits) for loss in (ours, torchs)))


@pytest.mark.parametrize("shape", [(12, 40), (40, 12)])
@pytest.mark.parametrize("precision", [torch.bfloat16, torch.float32])
def test_muon_moves_as_torchs_does(shape, precision):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, torchs = torch.nn.Parameter(start.clone()), torch.nn.Parameter(start.clone())
    optimizers = Muon([ours], 0.1, precision), torch.optim.Muon([torchs], adjust_lr_fn="match_rms_adamw")
    for gradient in torch.randn(3, *shape):
        ours.grad, torchs.grad = gradient.clone(), gradient.clone()
        for optimizer in optimizers:
            optimizer.step()
    assert (ours - torchs).norm() < 0.03 * (torchs - start).norm()


def test_nothing_is_multiplied_in_bfloat16_where_that_is_slow(train, monkeypatch):
    monkeypatch.setattr(loop, "_has_fast_bfloat16", lambda device: False)
    with torch.profiler.profile(record_shapes=True) as profile:
        train("--steps", 1)
    products = [event for event in profile.events() if event.name in ("aten::mm", "aten::addmm")]
    assert {event.input_dtypes[0] for event in products} == {"float"}


def test_a_full_disk_gets_a_message_and_the_run_goes_on_afterwards(train, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    write = Path.write_bytes

    def fill_the_disk(path, content):
        write(path, content)
        if path.name == "checkpoint.draft" and path.with_suffix(".safetensors").exists():
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", fill_the_disk)
        with pytest.raises(SystemExit, match=r"No space left.*repeat the command"):
            train("--steps", 3)
    assert not list(tmp_path.rglob("*.draft"))
    train("--steps", 3)
    assert glassformer.load(tmp_path / "model").languages == ("en", "fr")


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="only Linux lists its mapped files")
def test_a_resumed_run_holds_no_file_that_it_will_replace(train, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    real_step, mapped = Learner.step, []

    def step(learner, batch):
        mapped.append(str(tmp_path) in Path("/proc/self/maps").read_text())
        if len(mapped) == 2:
            raise KeyboardInterrupt
        return real_step(learner, batch)

    monkeypatch.setattr(Learner, "step", step)
    with pytest.raises(SystemExit):
        train("--steps", 2)
    train("--steps", 2)
    assert mapped == [False] * 3


def test_a_batch_links_a_marked_pronoun_with_its_antecedent(model):
    labelled = "The  [kitten] saw Tom ,and [it] ran.", "[小猫]看见了Tom，[它]就跑了。"
    pair = "The kitten saw Tom, and it ran.", unmarked(labelled[1])
    marked = {text: marks(label, model.languages) for text, label in zip(pair, labelled, strict=True)}
    batch, found = next(Batches([pair], {}, marked, model.tokenizer, seed=0).stream(400)), set()
    for source, wanted in zip(batch.source, batch.antecedents, strict=True):
        for row in wanted.any(dim=1).nonzero():
            assert (wanted[row[0]].nonzero() < row).all()
        ends = (source[wanted.any(dim=dim)].tolist() for dim in (1, 0))
        found.add(tuple(model.tokenizer.decode(ids).lower().rstrip(STOPS) for ids in ends))
    assert found == {("it", "kitten"), ("它", "小猫")}


def test_one_head_learns_to_find_antecedents(train, tmp_path):
    rows = [
        f"the {c} [{a}] so [it] is,le [{ANIMALS[a]}] {COLOURS[c]} donc [il] est\n"
        for c, a in product(COLOURS, ANIMALS)
    ]
    (tmp_path / "pronouns.csv").write_text("".join(rows))
    train("--steps", 80, "--pronouns", tmp_path / "pronouns.csv")
    model = glassformer.load(tmp_path / "model")
    run = model.run("the red horse so it is")
    words, weights = run.axes("encoder", words=True).keys, run.attention("encoder", words=True)
    assert weights[model.pronoun_head][words.index("it"), words.index("horse")] > 0.8

    (tmp_path / "pronouns.csv").write_text("the [cat] is,le [chat] est\n")
    with pytest.raises(SystemExit, match=r"a \[pronoun\] in"):
        train("--pronouns", tmp_path / "pronouns.csv")
