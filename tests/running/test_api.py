"""The Python API as docs/api.md shows it, called as a user would: with gradients on, and with any types."""

import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from torch.testing import assert_close

import glassformer
from glassformer import InputError, Sampling, Switches, core
from glassformer.pictures.exports.files import FORMATS
from tests.running.test_switches import short

MANUAL = (Path(__file__).parents[2] / "docs" / "api.md").read_text("utf-8")


def names_in_table(heading):
    """What stands in code spans in the first column."""
    rows = MANUAL.partition(f"| {heading} |")[2].partition("\n\n")[0].splitlines()[2:]
    assert rows
    return [name for row in rows for name in re.findall(r"`([^`]+)`", row.split("|")[1])]


def test_every_example_runs(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, tokenizer, theirs = tiny("bert")
    inputs = tokenizer("the cat sat", return_tensors="pt")
    names = {
        "glassformer": glassformer,
        "torch": torch,
        "outputs": theirs(**inputs, output_attentions=True),
        "tokens": tokenizer.convert_ids_to_tokens(inputs["input_ids"][0]),
    }
    examples = re.findall(r"```python\n(.*?)```", MANUAL, re.S)
    for example in examples:
        exec(example.replace("distilbert/distilgpt2", tiny("gpt2")[0].as_posix()), names)
        names["model"] = glassformer.load()
    assert len(examples) >= 5 and (tmp_path / "figure.svg").exists()


def test_every_option_and_part_of_a_run_works(model, tiny):
    others = {"pair": glassformer.load(tiny("bert")[0]), "chat": glassformer.load(tiny("llama")[0])}
    names = {"glassformer": glassformer, "name": "logits", "function": torch.neg, "kind": "cross"}
    for option in names_in_table("Option"):
        example = option.replace("(…)", "()").replace("[…]", "[9]")
        run = eval(f"model.run('the cat', {example})", names | {"model": others.get(option[:4], model)})
        assert run.attention(run.kinds[0]).isfinite().all()
    run = model.run("I like cats.", beam=2)
    for part in names_in_table("The run has"):
        assert eval(part if part.startswith("run[") else f"run.{part}", names | {"run": run}) is not None
    for field in names_in_table("Field"):
        switches = eval(f"glassformer.Switches({field.replace('…', repr('norm'))})", names)
        assert not torch.equal(
            model.run("I like cats.", target=run.output, switches=switches).logits, run.logits
        )
    assert set(names_in_table("Part")) == set(model.removable)


def test_every_analysis_takes_a_runs_tensors(model):
    run, network = model.run("I like cats."), model.network
    tensors, attention = run.tensors, core.attention_at(network, "cross", 1)
    weights, values, states = (
        tensors[f"decoder.{name}"] for name in ("1.cross.weights", "1.cross.values", "states")
    )
    ids = [torch.tensor([each]) for each in (run.source_ids, run.target_ids)]
    results = {
        "work_out": core.work_out(attention, tensors, ("cross", 1, 0), 0, run.switches).output,
        "times_value_norms": core.times_value_norms(weights, values, attention.output.weight),
        "layer_value_norms": core.layer_value_norms(weights, values, attention.output.weight),
        "rollout": next(core.rollout(run.attention("encoder"))),
        "hide_sinks": core.hide_sinks(weights, torch.arange(5) == 4)[0],
        "head_losses": next(core.head_losses(network, *ids, run.scored, [("cross", 1, 0)])),
        "mean_with_interval": core.mean_with_interval(weights[0])[0],
        "nearest_tokens": core.nearest_tokens(network.table.weight, ids[0][0], 3)[0],
        "logit_lens": core.logit_lens(network, states),
        "layer_norm": core.layer_norm(states),
        "batch_norm": core.batch_norm(states),
        "blockwise_attention": core.blockwise_attention(values[0], values[1], values[2]),
        "compare_costs": torch.tensor(core.compare_costs(64).difference),
    }
    assert sorted(results) == sorted(names_in_table("Function"))
    assert all(np.isfinite(result.numpy()).all() for result in results.values())


def test_a_users_own_probe_can_be_trained_on_a_tensor(model):
    probe, run = torch.nn.Linear(256, 1), model.run("I like cats.")
    probe(run["encoder.states"]).sum().backward()
    assert_close(probe.weight.grad[0], run["encoder.states"].sum(dim=0))


def test_an_edit_in_place_changes_only_the_tensor_that_it_names(model):
    def hide_a_key(mask):
        mask[..., 1] = False
        return mask

    clean = model.run("I like cats.")
    run = model.run(clean.text, edits={"encoder.0.self.mask": hide_a_key})
    assert run.attention("encoder")[:, :, :, 1].flatten(1).any(dim=1).tolist() == [False, True, True]
    assert run.mask("cross").all()
    run = model.run(clean.text, edits={"encoder.0.self.passed": torch.Tensor.zero_})
    assert not run["encoder.0.self.passed"].any()
    assert torch.equal(run["encoder.embedding.output"], clean["encoder.embedding.output"])


def test_any_tensor_can_be_patched_in_from_another_run(each):
    target = {"target": "the dog"} if "decoder" in each.kinds else {}
    clean = each.run("the cat sat", **target)
    for name in clean.tensors:
        patched = each.run("the cat sat", edits={name: lambda _, name=name: clean[name]}, **target)
        assert_close(patched[name], clean[name])
        assert_close(patched.logits, clean.logits, atol=1e-4, rtol=1e-4)


def test_patching_the_encoder_brings_its_translation_along(model):
    clean = model.run("I like cats.")
    assert (
        model.run("I like dogs.", edits={"encoder.states": lambda _: clean["encoder.states"]}).output
        == clean.output
    )
    with pytest.raises(InputError, match="target="):
        model.run("I like dogs.", edits={"decoder.states": lambda _: clean["decoder.states"]})


def test_what_pandas_and_numpy_give_is_taken(model):
    table = model.rank_heads(pd.Series(["I like cats.", "今天很冷。"], index=[7, 3]))
    top = table.iloc[0]
    expected = ((top["kind"], int(top["layer"]), int(top["head"])),)
    for off in ([tuple(top[:3])], [top], table[:1], table[:1].itertuples(), table.to_numpy()[:1, :3]):
        switches = model.run("Hi.", off=off, beam=np.int64(2), max_new_tokens=np.int32(3)).switches
        assert repr(switches.off) == repr(expected)
    lines = ["I like cats.", "今天很冷。"]
    assert model.translate(pd.Series(lines)) == model.translate(np.array(lines)) == model.translate(lines)
    assert model.run("Hi.", prefix=torch.tensor([9, 10])).written_ids[:2] == [9, 10]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("model.run('Hi', sampling=0.7)", "sampling must be"),
        ("model.run('Hi', sampling=Sampling('hot'))", "temperature must be"),
        ("model.run('Hi', switches=None)", "switches must be"),
        ("model.run('Hi', switches=Switches(without=None))", "without must be"),
        ("model.run('Hi', off=None)", "off must be"),
        ("model.run('Hi', off=('cross', 1, 2))", "three parts"),
        ("model.run('Hi', prefix='我')", "prefix must be"),
        ("model.run('Hi', record=None)", "record must be"),
        ("model.run('Hi', to=['zh'])", "to must be"),
        ("model.run('Hi', on_token='print')", "on_token must be"),
        ("model.run('Hi', edits=[torch.neg])", "edits must be"),
        ("model.run('Hi', edits={'logits': 0})", "must be a function"),
        ("model.run('Hi', edits={'logits': lambda x: None})", "must be a tensor, not NoneType"),
        ("model.run('Hi', edits={'encoder.states': lambda x: x[..., :7]})", "the shape"),
        ("model.run('Hi', edits={'encoder.0.self.mask': lambda x: 1.0 * x})", "booleans"),
        ("model.run(['Hi'])", "must be a str"),
        ("model.together([])", "at least one"),
        ("model.together(['Hi'])", "model.run"),
        ("model.translate(pd.DataFrame({'text': ['Hi']}))", "not DataFrame"),
        ("model.translate(['Hi', None])", "Line 2"),
        ("model.rank_heads(None)", "texts must be"),
        ("glassformer.export('Hi', 'run.png')", "model.run"),
        ("glassformer.load(7)", "not int"),
    ],
)
def test_a_wrong_type_is_an_input_error(model, call, message):
    with pytest.raises(InputError, match=message):
        eval(call, globals() | {"model": model, "Sampling": Sampling})


def test_another_models_run_is_refused(model, tiny):
    run = short(glassformer.load(tiny("t5")[0]))
    for call in (model.together, model.rank_heads):
        with pytest.raises(InputError, match="other tokens"):
            call([run])


@pytest.mark.parametrize("family", ["bundled", "bert", "gpt2", "llama", "t5", "marian"])
def test_torchs_default_type_changes_nothing(family, tiny, tmp_path, request):
    name = None if family == "bundled" else tiny(family)[0]
    usual = short(glassformer.load(name))
    request.addfinalizer(lambda: torch.set_default_dtype(torch.float32))
    torch.set_default_dtype(torch.float64)
    model = glassformer.load(name)
    run = short(model)
    assert_close(run.logits, usual.logits)
    assert short(model, switches=Switches(model.removable[-1:], window=1)).logits.dtype == torch.float32
    assert model.rank_heads(run).loss.notna().all()
    for form, measure in zip(FORMATS, ["norms", "rollout"] * len(FORMATS), strict=False):
        if form not in ("pdf", "svg", "png"):
            glassformer.export(run, tmp_path / f"run.{form}", measure=measure, words=True, hide_sinks=True)


def test_a_pickled_run_is_no_larger_than_its_model():
    model = glassformer.load()
    run = model.run("Hi.", switches=Switches(["training"]), max_new_tokens=2, record=())
    stored = pickle.dumps(run)
    assert len(stored) < 1.1 * sum(weight.nbytes for weight in model.network.parameters())
    assert torch.equal(pickle.loads(stored).logits, run.logits)
