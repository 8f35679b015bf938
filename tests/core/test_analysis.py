import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

import glassformer
from glassformer import InputError, Switches, core
from glassformer.pictures.maps import read_attention
from glassformer.pictures.selection import Selection
from glassformer.pictures.wording import Wording
from glassformer.pretrained.layout import by_columns
from glassformer.running.fast_products import linear
from tests.running.test_switches import close, short


def test_the_arithmetic_reproduces_the_recorded_tensors(each):
    for kind in each.kinds:
        at, name = (kind, 1, 3), core.attention_name(kind, 1)
        unscaled = Switches({"scaling"} & set(each.removable), window=1)
        for switches in (Switches(), Switches(off=[at]), Switches(uniform=[at]), unscaled):
            run = short(each, switches=switches)
            worked = core.work_out(core.attention_at(each.network, kind, 1), run.tensors, at, 2, run.switches)
            close(worked.scores, run[f"{name}.masked_scores"][3, 2])
            close(worked.weights, run[f"{name}.weights"][3, 2])
            close(worked.output, run[f"{name}.output"][2])


def test_batched_ranking_equals_one_run_for_each_head(each):
    run = short(each)
    rows, tokens = torch.tensor(run.scored).T
    table = each.rank_heads(run)
    assert len(table) == sum(each.layers(kind) * each.heads(kind) for kind in each.kinds)
    assert table.loss.is_monotonic_decreasing
    for head in table.iloc[::3].itertuples():
        [off] = each.together([run], (), Switches(off=[(head.kind, head.layer, head.head)]))
        lost = (run.logits.log_softmax(-1) - off.logits.log_softmax(-1))[rows, tokens].mean()
        assert head.loss == pytest.approx(float(lost), abs=1e-4)


def test_ranking_over_sentences_is_their_mean_and_reports_progress(model):
    texts, reports = ["I like cats.", "今天很冷。"], []
    both = model.rank_heads(texts, lambda *report: reports.append(report)).set_index(
        ["kind", "layer", "head"]
    )
    first, second = (model.rank_heads(text).set_index(["kind", "layer", "head"]).loss for text in texts)
    assert ((first + second) / 2 - both.loss).abs().max() < 1e-5
    assert reports[-1] == (2 * len(both), 2 * len(both))
    with pytest.raises(InputError, match=r"Sentence 2.*limit"):
        model.rank_heads(["Fine.", "猫" * 5000])


def test_the_interval_is_as_wide_as_theory_says():
    samples = torch.randn(1, 400, generator=torch.Generator().manual_seed(1))
    mean, low, high = core.mean_with_interval(samples)
    assert low < mean < high
    assert float(high - low) == pytest.approx(2 * 1.96 * float(samples.std()) / 20, rel=0.1)


def test_value_norms_are_the_lengths_of_what_each_key_adds(tiny):
    model = glassformer.load(tiny("llama")[0])
    run, attention = short(model), core.attention_at(model.network, "decoder", 1)
    weights, values = run["decoder.1.self.weights"], run["decoder.1.self.values"]
    joined = torch.zeros(8, 4)
    joined[5] = weights[5, 3, 1] * values[1, 1]  # query head 5 reads key head 1
    norms = core.times_value_norms(weights, values, attention.output.weight)
    close(norms[5, 3, 1], (attention.output.weight @ joined.flatten()).norm())


@pytest.mark.parametrize("off", [[], [1, 2]])
def test_a_layers_value_norm_is_the_length_of_what_its_heads_add_together(each, off):
    kind = each.kinds[-1]
    run, name = short(each, off=[(kind, 1, head) for head in off]), core.attention_name(kind, 1)
    attention = core.attention_at(each.network, kind, 1)
    weights, values = (
        run[f"{name}.weights"],
        run[f"{name}.values"].repeat_interleave(attention.heads.group, 0),
    )
    weights[off] = 0
    added = torch.einsum("hqk,hkd->qkhd", weights, values).flatten(2) @ attention.output.weight.T
    close(attention.output(torch.zeros(attention.output.in_features)) + added.sum(1), run[f"{name}.output"])
    reading = read_attention(run, Selection(kind=kind, measure="norms"), Wording("en"))
    close(reading.means[1], F.normalize(added.norm(dim=-1), p=1, dim=-1))
    assert [head for head, shares in enumerate(reading.layers[1]) if not shares.any()] == off


def test_rollout_follows_nothing_through_a_head_that_is_off(model):
    run = short(model, off=[("encoder", layer, head) for layer in range(3) for head in range(4)])
    reading = read_attention(run, Selection(kind="encoder", measure="rollout"), Wording("en"))
    close(reading.means[2], torch.eye(len(run.source_ids)))
    run = short(model, off=[("cross", 1, 2)])
    reading = read_attention(run, Selection(kind="cross", measure="rollout"), Wording("en"))
    assert not reading.layers[1][2].any()
    close(reading.means[1].sum(-1), torch.ones(len(run.target_ids)))


def test_rollout_and_hidden_sinks_on_paper():
    swap, to_first = torch.tensor([[[0.0, 1], [1, 0]]]), torch.tensor([[[1.0, 0], [1, 0]]])
    # [[.5, .5], [.5, .5]] @ [[1, 0], [.5, .5]]
    close(list(core.rollout([to_first, swap]))[1][0], torch.tensor([[0.75, 0.25], [0.75, 0.25]]))
    rest, hidden = core.hide_sinks(torch.tensor([[[0.1, 0.3, 0.6], [0, 0, 1]]]), torch.tensor([0, 0, 1]) > 0)
    close(rest[0], torch.tensor([[0.25, 0.75, 0], [0, 0, 0]]))
    assert hidden.tolist() == pytest.approx([0.8])


@given(st.integers(1, 40), st.integers(1, 50), st.sampled_from([1.0, 30.0]))
def test_blockwise_attention_equals_torchs(length, block, size):
    inputs = (size * torch.randn(3, length, 8, generator=torch.Generator().manual_seed(length))).unbind()
    expected = F.scaled_dot_product_attention(*inputs)
    torch.testing.assert_close(core.blockwise_attention(*inputs, block), expected, atol=0.01, rtol=1e-3)


def test_memory_grows_with_the_square_and_blockwise_in_a_line():
    small, large = core.compare_costs(512), core.compare_costs(1024)
    assert (
        large.whole.peak_bytes == 4 * small.whole.peak_bytes == 2 * 1024 * 1024 * 4
    )  # two squares of floats
    assert large.blockwise.peak_bytes == 2 * small.blockwise.peak_bytes < large.whole.peak_bytes / 2
    assert large.difference < 1e-5


def test_the_norms_equal_torchs():
    x = torch.randn(7, 5, generator=torch.Generator().manual_seed(0))
    close(core.layer_norm(x), F.layer_norm(x, [5]))
    close(core.batch_norm(x), F.batch_norm(x, None, None, training=True))


def test_the_lens_on_the_last_layer_is_the_output(each):
    run, stack = short(each), "decoder" if "decoder" in each.kinds else "encoder"
    last = f"{stack}.{each.layers(stack) - 1}.feed_forward"
    name = "normed" if isinstance(core.residual_at(each.network, last), core.PostNorm) else "sum"
    close(core.logit_lens(each.network, run[f"{last}.{name}"]), run.probabilities)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_storing_by_columns_keeps_every_value(dtype):
    stored = torch.arange(12, dtype=dtype).view(3, 4)
    for weight in (stored, stored.T, stored.T[1:3]):
        laid = by_columns(weight)
        assert (laid.tolist(), laid.dtype, laid.stride()) == (
            weight.tolist(),
            torch.float32,
            (1, len(weight)),
        )


def test_nearest_tokens_go_by_direction():
    table = torch.tensor([[1.0, 0], [50, 50], [3, 4], [-1, 0]])
    cosines, tokens = core.nearest_tokens(table, torch.tensor([0]), 2)
    assert (tokens.tolist(), cosines.tolist()) == ([[1, 2]], [pytest.approx([0.5**0.5, 0.6])])


@pytest.mark.parametrize("shape", [(1, 1, 600), (3, 5, 600), (7, 600)])
def test_the_fast_linear_equals_torchs_on_any_layout(shape):
    rng = torch.Generator().manual_seed(0)
    x, stored = torch.randn(shape, generator=rng), torch.randn(600, 1200, generator=rng) / 25
    with torch.inference_mode():
        narrow = by_columns(stored[:7, :600])
        for weight in (stored[:, :600].contiguous(), stored.T, stored.T[600:], narrow):
            for bias in (None, weight[:, 0].clone()):
                close(linear(x, weight, bias), F.linear(x, weight, bias))
                close(
                    linear(x[..., :1, :].expand(shape), weight, bias),
                    F.linear(x[..., :1, :].expand(shape), weight, bias),
                )


@pytest.mark.parametrize("inputs", [1, 7, 24, 64])
def test_one_row_is_multiplied_rightly_however_its_width_divides(inputs):
    weight = by_columns(torch.arange(3.0)[:, None].expand(3, inputs))
    with torch.inference_mode():
        y = linear(torch.arange(1.0, inputs + 1)[None], weight)
    total = inputs * (inputs + 1) / 2
    assert y.tolist() == [[0, total, 2 * total]]
