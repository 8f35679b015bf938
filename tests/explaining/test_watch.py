"""glassformer.watch and glassformer.show, on modules as learners type them in."""

import copy

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.testing import assert_close

import glassformer
from glassformer import InputError

TOKENS = ["one", "two", "three", "four"]
CAUSAL = torch.ones(4, 4).tril()


class TutorialAttention(nn.Module):
    def __init__(self, axis=-1, always_drop=False):
        super().__init__()
        self.qkv, self.dropout = nn.Linear(16, 48), nn.Dropout(0.5)
        self.axis, self.always_drop = axis, always_drop

    def split(self, x):
        return self.qkv(x).view(len(x), -1, 3, 4, 4).permute(2, 0, 3, 1, 4)

    def forward(self, x, mask):
        q, k, v = self.split(x)
        scores = q @ k.transpose(-2, -1) / 2
        if mask is not None:
            scores = scores.masked_fill(mask == 0, -1e9)
        weights = self.dropout(torch.softmax(scores, dim=self.axis))
        weights = F.dropout(weights, 0.5) if self.always_drop else weights
        return (weights @ v).transpose(1, 2).flatten(2)


class Tutorial(nn.Module):
    def __init__(self, **options):
        super().__init__()
        self.norm = nn.BatchNorm1d(4)
        self.layers = nn.ModuleList(TutorialAttention(**options) for _ in range(2))

    def forward(self, x, mask=None):
        self.last_input = x
        for layer in self.layers:
            x = self.norm(x + layer(x, mask))
        return x.softmax(-1)  # a classifier's, and not attention


class Calls(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *inputs):
        return self.function(*inputs)


@pytest.fixture
def x():
    torch.manual_seed(0)
    return torch.randn(1, 4, 16)


def test_a_tutorial_model_in_training_mode_is_seen_and_left_as_it_was(x):
    model = Tutorial()
    model.layers[1].eval()
    before, rng = copy.deepcopy(model), torch.get_rng_state()
    with pytest.warns(UserWarning, match="training mode"):
        first, second = (glassformer.watch(model, x, tokens=TOKENS) for _ in range(2))
    q, k, _ = model.layers[0].split(x)
    assert list(first.attention) == ["layers.*"]
    assert first.attention["layers.*"].shape == (2, 4, 4, 4)
    assert_close(first.attention["layers.*"][0], (q @ k.mT / 2).softmax(-1)[0])
    assert torch.equal(first.attention["layers.*"], second.attention["layers.*"])
    assert [part.training for part in model.modules()] == [part.training for part in before.modules()]
    assert_close(model.state_dict(), before.state_dict(), atol=0, rtol=0)
    assert not hasattr(model, "last_input") and torch.equal(rng, torch.get_rng_state())
    assert_close(first.output, before.eval()(x))


def test_a_correct_model_gets_no_notes(x):
    assert glassformer.watch(Tutorial().eval(), x, mask=CAUSAL, tokens=TOKENS).notes == []


@pytest.mark.parametrize(
    ("options", "mask", "note"),
    [
        ({"axis": -2}, None, "axis -2"),
        ({"always_drop": True}, None, "dropout stays on"),
        ({}, CAUSAL.unsqueeze(1), "broadcast over the heads"),
        ({}, CAUSAL.tril(-1), "every key masked"),
    ],
)
def test_classic_mistakes_are_pointed_out(x, options, mask, note):
    with pytest.warns(UserWarning, match=note):
        assert len(glassformer.watch(Tutorial(**options).eval(), x, mask, tokens=TOKENS).notes) == 1


def test_torchs_transformer(x):
    model = nn.Transformer(16, 2, 2, 3, 32, batch_first=True).eval()
    target, padding = torch.randn(1, 3, 16), torch.tensor([[False, False, False, True]])
    masks = {"src_key_padding_mask": padding, "tgt_mask": model.generate_square_subsequent_mask(3)}
    picture = glassformer.watch(model, x, target, tokens=TOKENS, target_tokens=["a", "b", "c"], **masks)
    assert {name: tuple(weights.shape) for name, weights in picture.attention.items()} == {
        "encoder.layers.*.self_attn": (2, 2, 4, 4),
        "decoder.layers.*.self_attn": (3, 2, 3, 3),
        "decoder.layers.*.multihead_attn": (3, 2, 3, 4),
    }
    _, expected = model.encoder.layers[0].self_attn(x, x, x, padding, average_attn_weights=False)
    assert_close(picture.attention["encoder.layers.*.self_attn"][0], expected[0])
    assert_close(picture.output, model(x, target, **masks))
    axes = picture.scenes["decoder.layers.*.multihead_attn"]["axes"]
    assert (axes["queries"], axes["keys"], picture.notes) == (["a", "b", "c"], TOKENS, [])


@pytest.mark.parametrize(
    "options", [{"is_causal": True}, {"attn_mask": CAUSAL.bool()}, {"attn_mask": CAUSAL * 2, "scale": 0.1}]
)
def test_fused_attention_with_grouped_queries(x, options):
    q, k, v = torch.randn(1, 8, 4, 6), torch.randn(1, 2, 4, 6), torch.eye(4).expand(1, 2, 4, 4)
    module = Calls(lambda *inputs: F.scaled_dot_product_attention(*inputs, enable_gqa=True, **options))
    # With the identity for values, the kernel's output is its weights.
    assert_close(glassformer.watch(module, q, k, v, tokens=TOKENS).attention["Calls"], module(q, k, v))


def test_a_single_head_of_three_axes(x):
    module = Calls(lambda x: torch.bmm(F.softmax(x @ x.mT, dim=-1).float(), x).softmax(-1))
    assert_close(glassformer.watch(module, x).attention["Calls"][0], (x @ x.mT).softmax(-1))


def test_heads_folded_into_the_batch_axis():
    def attention(x):
        heads = x.view(2, 5, 3, 4).transpose(1, 2).flatten(0, 1)
        return torch.bmm(torch.bmm(heads, heads.mT).softmax(-1), heads)

    x = torch.randn(2, 5, 12)
    third = x[0, :, 8:]
    assert_close(
        glassformer.watch(Calls(attention), x).attention["Calls"][0, 2], (third @ third.T).softmax(-1)
    )


def test_a_transformers_model(tiny):
    _, tokenizer, theirs = tiny("gpt2")
    inputs = tokenizer("the cat sat", return_tensors="pt")
    picture = glassformer.watch(theirs, **inputs, tokens=inputs.tokens())
    [(name, weights)] = picture.attention.items()
    assert_close(weights, torch.cat(theirs(**inputs, output_attentions=True).attentions))
    assert (picture.scenes[name]["axes"]["keys"], picture.notes) == (["the", "cat", "sat"], [])


def test_a_failing_module_is_put_back(x):
    model = Tutorial()
    with pytest.raises(RuntimeError):
        glassformer.watch(model, x[..., :3])
    assert model.training


def test_show_takes_what_transformers_returns(tiny):
    _, tokenizer, theirs = tiny("bert")
    inputs = tokenizer("birds can fly", return_tensors="pt")
    attentions = theirs(**inputs, output_attentions=True).attentions
    assert_close(glassformer.show(attentions, inputs.tokens()).attention["attention"], torch.cat(attentions))
    assert glassformer.show([[1, 0, 0]], ["q"], "abc").attention["attention"].shape == (1, 1, 1, 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: glassformer.show(torch.eye(3), TOKENS), "3 queries"),
        (lambda: glassformer.show(None, TOKENS), "output_attentions"),
        (lambda: glassformer.show((torch.ones(2, 1, 4, 4),), TOKENS), "batch of 2"),
        (lambda: glassformer.show(torch.full((4, 4), torch.nan), TOKENS), "NaN"),
        (lambda: glassformer.watch(nn.Linear(2, 2), torch.ones(2)), "No attention"),
        (lambda: glassformer.watch(Tutorial().eval(), torch.ones(1, 4, 16), tokens=["a"]), "1 tokens"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
