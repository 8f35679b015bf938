"""Each switch against an independent answer: changed weights, `transformers`, or the plain long way."""

import copy

import pytest
import torch
from torch import nn

import glassformer
from glassformer import InputError, Switches
from glassformer.core import PARTS, attention_at, attention_name
from glassformer.running.switching import shuffled_positions

TEXT = "the cat sat on the mat ."


def short(model, **options):
    return model.run(TEXT, max_new_tokens=6, **options)


def logits_of(network, run):
    return network(*(torch.tensor([ids], dtype=torch.long) for ids in (run.source_ids, run.target_ids)))[0]


def close(actual, expected):
    torch.testing.assert_close(actual, expected, atol=2e-4, rtol=1e-4)


def test_a_head_off_equals_zeroing_its_columns_and_a_uniform_one_is_even(each):
    kind = each.kinds[-1]
    run, cut = short(each, off=[(kind, 1, 2)]), copy.deepcopy(each.network)
    attention = attention_at(cut, kind, 1)
    attention.output.weight.data[:, 2 * attention.heads.size : 3 * attention.heads.size] = 0
    close(run.logits, logits_of(cut, run))

    run = short(each, switches=Switches(uniform=[(kind, 1, 2)]))
    close(run.attention(kind)[1, 2], run.mask(kind) / run.mask(kind).sum(dim=1, keepdim=True))


def test_no_feed_forward_and_no_scaling_equal_changed_weights(each):
    without = {"feed_forward", "scaling"} & set(each.removable)
    run, changed = short(each, switches=Switches(without)), copy.deepcopy(each.network)
    for name, module in changed.named_modules():
        if name.endswith("narrow"):
            for weight in module.parameters():
                weight.data.zero_()
        elif hasattr(module, "heads"):
            module.heads = module.heads._replace(scale=1.0)
    close(run.logits, logits_of(changed, run))
    assert ("scaling" in without) == (each.family != "T5")


def test_no_residuals_and_no_norms(each):
    name = attention_name(each.kinds[0], 1)
    run = short(each, switches=Switches(["residuals", "norm"]))
    assert torch.equal(run[f"{name}.sum"], run[f"{name}.output"])
    before_norm = (
        f"{name}.sum"
        if each.family in ("Glassformer", "BERT", "Marian")
        else f"{each.kinds[0]}.0.feed_forward.sum"
    )
    assert torch.equal(run[f"{name}.normed"], run[before_norm])
    norms = [part for name, part in each.network.named_modules() if name.endswith("attention.norm")]
    assert norms and not any(isinstance(part, nn.Identity) for part in norms)


def test_without_positions_an_encoder_is_blind_to_order_and_a_decoder_is_not(each):
    stack = each.kinds[0]
    options = {"max_new_tokens": int("cross" in each.kinds)}

    def change(*without):
        plain = each.run(TEXT, switches=Switches(without), **options)
        mixed = each.run(TEXT, switches=Switches([*without, "order"]), **options)
        order = shuffled_positions(plain.source_ids or plain.target_ids, each.tokenizer)
        assert order != sorted(order)
        return (plain[f"{stack}.states"][order] - mixed[f"{stack}.states"]).abs().max()

    assert change() > 1e-3
    assert (change("positions") < 1e-4) == (stack == "encoder")


@pytest.mark.parametrize("family", ["bert", "t5", "marian"])
def test_no_padding_mask_equals_transformers_given_no_mask(tiny, family):
    folder, tokenizer, theirs = tiny(family)
    run = short(glassformer.load(folder), switches=Switches(["padding_mask"]))
    assert run.source_ids[-1] == tokenizer.pad_token_id
    inputs = {"decoder_input_ids": torch.tensor([run.target_ids])} if run.target_ids else {}
    source = torch.tensor([run.source_ids])
    with torch.no_grad():
        close(run.logits, theirs(source, attention_mask=torch.ones_like(source), **inputs).logits[0])


def test_filler_and_the_future_get_attention_once_unmasked(model):
    padded = model.run(TEXT, switches=Switches(["padding_mask"]))
    assert padded.source_tokens[-1] == "<pad>"
    assert padded.attention("cross")[..., -1].min() > 0
    peeking = model.run(TEXT, switches=Switches(["look_ahead"]))
    assert peeking.output == model.run(TEXT).output
    assert peeking.attention("decoder")[:, :, 0, -1].min() > 0


def test_sparse_masks_and_cut_links_on_paper(model):
    def mask(kind, **switches):
        run = model.run("I like cats", target="I like cats", switches=Switches(**switches))
        assert torch.equal(run.attention(kind).amax(dim=(0, 1)) > 0, run.mask(kind))
        return ["".join("01"[cell] for cell in row[:4]) for row in run.mask(kind).tolist()[:4]]

    assert mask("encoder", window=1) == ["1100", "1110", "0111", "0011"]
    assert mask("decoder", window=1) == ["1000", "1100", "0110", "0011"]
    assert mask("encoder", blocks=2, cut=[("encoder", 0, 1)]) == ["1000", "1100", "0011", "0011"]
    assert mask("cross", window=1, cut=[("cross", 2, 0)]) == ["1111", "1111", "0111", "1111"]
    assert mask("decoder", cut=[("decoder", 0, 0)])[0] == "0000"


def test_every_switch_writes_with_the_cache_what_it_writes_without(each):
    kind = each.kinds[-1]
    cases = [Switches([part]) for part in each.removable]
    cases += [Switches(window=1), Switches(blocks=2), Switches(cut=[(kind, 2, 1)], uniform=[(kind, 0, 0)])]
    intact = short(each).logits
    for switches in cases:
        cached = short(each, switches=switches)
        assert cached.written_ids == short(each, switches=switches, edits={"logits": torch.clone}).written_ids
        assert cached.logits.shape != intact.shape or not torch.allclose(cached.logits, intact), switches
    assert torch.equal(short(each).logits, intact)


def test_untrained_weights_know_nothing_and_are_the_same_each_time(model):
    run = model.run(TEXT, target="猫坐在垫子上。", switches=Switches(["training"]))
    assert run.probabilities.max() < 0.01
    again = glassformer.load().run(TEXT, target="猫坐在垫子上。", switches=Switches(["training"]))
    assert torch.equal(run.logits, again.logits)


def test_an_overflow_is_explained(tiny):
    model = glassformer.load(tiny("llama")[0])
    model.network.table.weight.data = model.network.table.weight * 1e12
    with pytest.raises(InputError, match="overflow"):
        model.run(TEXT, switches=Switches(["norm"]), sampling=glassformer.Sampling())


@pytest.mark.parametrize(
    ("switches", "message"),
    [
        (Switches(["postions"]), PARTS[0]),
        (Switches(uniform=[("cross", 3, 0)]), "layer"),
        (Switches(off=("cross", 1, 2)), "three parts"),
        (Switches(cut=[("encoder", 0, 40)]), "outside"),
        (Switches(window=-1), "window"),
    ],
)
def test_a_switch_that_matches_nothing_is_an_error(model, switches, message):
    with pytest.raises(InputError, match=message):
        model.run(TEXT, switches=switches)


@pytest.mark.parametrize("without", [(), ("norm",), ("training",)])
def test_logits_that_are_worked_out_later_equal_the_recorded_ones(each, without):
    options = {"max_new_tokens": 3, "switches": Switches(without=without)}
    whole, lean = each.run("birds can fly", **options), each.run("birds can fly", record=(), **options)
    assert "logits" in whole.recorded.keys() - lean.recorded.keys()
    for logits in (lean.logits, lean["logits"], lean.tensors["logits"]):
        torch.testing.assert_close(logits, whole.logits)
    assert not each.run("birds", max_new_tokens=1, record=(), edits={"logits": torch.zeros_like}).logits.any()
