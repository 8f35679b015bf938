"""Llama and Qwen: a decoder with rotary positions, grouped queries, RMSNorm and a gated feed-forward."""

from dataclasses import replace

from torch import nn

from glassformer.core import (
    Embedding,
    GatedFeedForward,
    Heads,
    Layer,
    Output,
    PreNorm,
    Rotary,
    SelfAttention,
    Stack,
    Transformer,
)

from .family import Config, Family, attention_names, layer_names


def build(config: Config) -> Transformer:
    width, count, layers = config["hidden_size"], config["num_attention_heads"], config["num_hidden_layers"]
    config.require(use_sliding_window=False, layer_types=["full_attention"] * layers)
    size = config.get("head_dim") or width // count
    heads = Heads(count, size, config.get("num_key_value_heads") or count, scale=size**-0.5)
    positions = Rotary(size, _rotary_base(config))

    def norm(over: int = width) -> nn.Module:
        return nn.RMSNorm(over, config["rms_norm_eps"])

    def layer() -> Layer:
        attention = SelfAttention(width, heads, positions)
        if config["model_type"] == "qwen3":
            attention.query_norm, attention.key_norm = norm(size), norm(size)
        feed_forward = GatedFeedForward(width, config["intermediate_size"], config.activation("hidden_act"))
        return Layer(PreNorm(attention, norm()), None, PreNorm(feed_forward, norm()))

    table = nn.Embedding(config["vocab_size"], width)
    decoder = Stack(Embedding(table, positions), [layer() for _ in range(layers)], norm())
    return Transformer(table, None, decoder, Output(nn.Embedding(config["vocab_size"], width)))


def _rotary_base(config: Config) -> float:
    """Newer files gather the rotary options in rope_parameters."""
    rope = Config({**config, **(config.get("rope_scaling") or config.get("rope_parameters") or {})})
    rope.require(rope_type="default", type="default", partial_rotary_factor=1, rope_interleaved=False)
    return float(rope.get("rope_theta", 10_000))


FAMILY = Family(
    name="Llama",
    defaults={"hidden_act": "silu", "rms_norm_eps": 1e-6, "tie_word_embeddings": False},
    tokenizer="TokenizersBackend",
    build=build,
    names={
        "table": "embed_tokens",
        **layer_names(
            "decoder",
            "layers",
            {
                "attention.norm": "input_layernorm",
                **attention_names("attention", "self_attn", "q_proj k_proj v_proj o_proj"),
                "attention.sublayer.query_norm": "self_attn.q_norm",
                "attention.sublayer.key_norm": "self_attn.k_norm",
                "feed_forward.norm": "post_attention_layernorm",
                "feed_forward.sublayer.widen": "mlp.gate_proj",
                "feed_forward.sublayer.content": "mlp.up_proj",
                "feed_forward.sublayer.narrow": "mlp.down_proj",
            },
        ),
        "decoder.norm": "norm",
        "output.table": "lm_head",
    },
)
# So many Qwen2 checkpoints name the wrong tokenizer class that `transformers` never follows them.
QWEN2 = replace(FAMILY, name="Qwen2", tokenizer="Qwen2Tokenizer", follows_tokenizer_class=False)
QWEN3 = replace(
    FAMILY, name="Qwen3", tokenizer="Qwen2Tokenizer", defaults={**FAMILY.defaults, "head_dim": 128}
)
