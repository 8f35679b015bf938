"""The hand-written Transformer, against torch's own layers and against arithmetic."""

import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.testing import assert_close

from glassformer.core import (
    NO_PROBE,
    Heads,
    Probe,
    SelfAttention,
    Shape,
    attention_weights,
    look_ahead_mask,
    original_transformer,
    sinusoids,
    zero_heads,
)
from glassformer.core.analysis.merging import merge_words
from glassformer.core.analysis.positions import similarity

SHAPE = Shape(vocabulary=50, width=32, heads=4, hidden_width=64, encoder_layers=2, decoder_layers=3)
SOURCE = torch.tensor([[5, 6, 7, 8, 9, 2], [9, 8, 2, 0, 0, 0]])
TARGET = torch.tensor([[3, 11, 12, 0, 0], [4, 13, 14, 15, 16]])


@pytest.fixture
def network():
    torch.manual_seed(0)
    network = original_transformer(SHAPE, pad_id=0).requires_grad_(False)
    for parameter in network.parameters():  # or norms of 1 and 0 would hide a mix-up
        parameter += 0.1 * torch.randn_like(parameter)
    return network


def copy_attention(ours, theirs):
    parts = [ours.query, ours.key, ours.value]
    theirs.in_proj_weight.copy_(torch.cat([part.weight for part in parts]))
    theirs.in_proj_bias.copy_(torch.cat([part.bias for part in parts]))
    theirs.out_proj.load_state_dict(ours.output.state_dict())


def torch_layer(ours):
    kind = nn.TransformerDecoderLayer if ours.cross else nn.TransformerEncoderLayer
    theirs = kind(SHAPE.width, SHAPE.heads, SHAPE.hidden_width, 0.0, batch_first=True).requires_grad_(False)
    copy_attention(ours.attention.sublayer, theirs.self_attn)
    if ours.cross:
        copy_attention(ours.cross.sublayer, theirs.multihead_attn)
    theirs.linear1.load_state_dict(ours.feed_forward.sublayer.widen.state_dict())
    theirs.linear2.load_state_dict(ours.feed_forward.sublayer.narrow.state_dict())
    for number, block in enumerate(filter(None, [ours.attention, ours.cross, ours.feed_forward]), start=1):
        getattr(theirs, f"norm{number}").load_state_dict(block.norm.state_dict())
    return theirs


def paper_positions(length, width, base=10_000):
    waves = (math.sin, math.cos)
    rows = [[waves[d % 2](p / base ** (2 * (d // 2) / width)) for d in range(width)] for p in range(length)]
    return torch.tensor(rows)


def embed(network, tokens):
    return network.table.weight[tokens] * SHAPE.width**0.5 + paper_positions(tokens.size(1), SHAPE.width)


def test_logits_match_torchs_transformer_layers(network):
    memory, x = embed(network, SOURCE), embed(network, TARGET)
    for layer in network.encoder.layers:
        memory = torch_layer(layer)(memory, src_key_padding_mask=SOURCE == 0)
    for layer in network.decoder.layers:
        x = torch_layer(layer)(
            x,
            memory,
            tgt_mask=torch.ones(5, 5, dtype=torch.bool).triu(1),
            tgt_key_padding_mask=TARGET == 0,
            memory_key_padding_mask=SOURCE == 0,
        )
    assert_close(network(SOURCE, TARGET), x @ network.table.weight.T, atol=1e-5, rtol=0)


def test_recorded_weights_match_torchs_attention(network):
    record = {}
    network(SOURCE, TARGET, Probe(record=record))
    x, memory = record["decoder.1.self.normed"], record["encoder.1.feed_forward.normed"]
    theirs = torch_layer(network.decoder.layers[1]).multihead_attn
    _, weights = theirs(x, memory, memory, key_padding_mask=SOURCE == 0, average_attn_weights=False)
    assert_close(record["decoder.1.cross.weights"], weights, atol=1e-5, rtol=0)


def test_every_recorded_tensor_is_the_one_that_is_used(network):
    record = {}
    plain = network(SOURCE, TARGET, Probe(record=record))
    for name in record:
        edited = network(SOURCE, TARGET, Probe({name: torch.zeros_like}))
        assert not torch.allclose(edited, plain), name
    assert torch.equal(network(SOURCE, TARGET), plain)


def test_a_head_off_equals_zeroing_its_columns_of_the_output_matrix(network):
    edited = network(SOURCE, TARGET, Probe({"decoder.1.cross.heads": zero_heads([2])}))
    network.decoder.layers[1].cross.sublayer.output.weight[:, 16:24] = 0
    assert_close(edited, network(SOURCE, TARGET))


def test_padding_changes_nothing(network):
    assert_close(network(SOURCE, TARGET)[1], network(SOURCE[1:, :3], TARGET[1:])[0], atol=1e-5, rtol=0)


def test_training_mode_changes_nothing(network):
    assert torch.equal(network.train()(SOURCE, TARGET), network.eval()(SOURCE, TARGET))


def test_attention_on_paper():
    block = SelfAttention(1, Heads(1, 1, 1, scale=0.5)).requires_grad_(False)
    for projection, weight, bias in [
        ("query", 0, math.log(3)),
        ("key", 1, 0),
        ("value", -2, 8),
        ("output", 1, 0),
    ]:
        getattr(block, projection).weight.fill_(weight)
        getattr(block, projection).bias.fill_(bias)
    # The keys are 2 and 0, so the scores are ln 3 and 0, and the weights 3/4 and 1/4. The values are 4 and 8.
    output = block(torch.tensor([[[2.0], [0.0]]]), torch.ones(1, 1, 1, 2, dtype=torch.bool), {}, NO_PROBE)
    assert output.flatten().tolist() == pytest.approx([5, 5])


def test_a_masked_key_loses_even_to_a_hugely_negative_score():
    scores, mask = torch.tensor([[-2e9, 5.0]] * 2), torch.tensor([[True, False], [False, False]])
    assert attention_weights(scores, mask, NO_PROBE).tolist() == [[1, 0], [0, 0]]


def test_a_square_mask_goes_by_query_and_not_by_head():
    for head in attention_weights(torch.zeros(1, 4, 4, 4), look_ahead_mask(4), NO_PROBE)[0]:
        assert_close(head, torch.ones(4, 4).tril() / torch.tensor([[1], [2], [3], [4]]))


@given(st.integers(1, 32), st.integers(2, 40), st.integers(2, 100_000))
def test_sinusoids_follow_the_formula_and_only_the_offset_matters(half_width, length, base):
    table = sinusoids(torch.arange(length), 2 * half_width, base)
    assert_close(table, paper_positions(length, 2 * half_width, base), atol=1e-5, rtol=0)
    assert_close(similarity(table)[1:, 1:], similarity(table)[:-1, :-1], atol=1e-5, rtol=0)


def test_merging_sums_keys_and_averages_queries():
    attention = torch.tensor([[0.2, 0.3, 0.5], [0.6, 0.1, 0.3], [0.0, 0.1, 0.9]])
    merged = merge_words(attention, [[0, 1], [2]], [[0, 1], [2]])
    assert_close(merged, torch.tensor([[0.6, 0.4], [0.1, 0.9]]))
