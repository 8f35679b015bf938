"""GPT-2: a decoder with learned positions, and its norms before each sublayer."""

from torch import nn

from glassformer.core import (
    Embedding,
    FeedForward,
    Heads,
    Layer,
    Learned,
    Output,
    PreNorm,
    SelfAttention,
    Stack,
    Transformer,
)

from .family import Config, Family, Weights, attention_names, layer_names


def build(config: Config) -> Transformer:
    config.require(scale_attn_weights=True, scale_attn_by_inverse_layer_idx=False)
    width, vocabulary = config["n_embd"], config["vocab_size"]

    def norm() -> nn.Module:
        return nn.LayerNorm(width, config["layer_norm_epsilon"])

    def layer() -> Layer:
        attention = SelfAttention(width, Heads.dividing(width, config["n_head"]))
        feed_forward = FeedForward(
            width, config["n_inner"] or 4 * width, config.activation("activation_function")
        )
        return Layer(PreNorm(attention, norm()), None, PreNorm(feed_forward, norm()))

    table = nn.Embedding(vocabulary, width)
    embedding = Embedding(table, Learned(config["n_positions"], width))
    decoder = Stack(embedding, [layer() for _ in range(config["n_layer"])], norm())
    return Transformer(table, None, decoder, Output(nn.Embedding(vocabulary, width)))


def convert(weights: Weights, config: Config) -> None:
    """Its projections are stored transposed, and query, key and value as one."""
    for name in [name for name in weights if ".c_" in name]:
        weights[name] = weights[name].t()
        if "c_attn" in name:
            for part, third in zip("qkv", weights.pop(name).chunk(3), strict=True):
                weights[name.replace("c_attn", part)] = third


FAMILY = Family(
    name="GPT-2",
    defaults={"n_inner": None, "activation_function": "gelu_new", "layer_norm_epsilon": 1e-5},
    tokenizer="GPT2Tokenizer",
    build=build,
    convert=convert,
    names={
        "table": "wte",
        "decoder.embedding.positions.table": "wpe",
        **layer_names(
            "decoder",
            "h",
            {
                "attention.norm": "ln_1",
                **attention_names("attention", "attn", "q k v c_proj"),
                "feed_forward.norm": "ln_2",
                "feed_forward.sublayer.widen": "mlp.c_fc",
                "feed_forward.sublayer.narrow": "mlp.c_proj",
            },
        ),
        "decoder.norm": "ln_f",
        "output.table": "lm_head",
    },
)
