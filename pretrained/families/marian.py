"""Marian (OPUS-MT): the original architecture, as in our own translator, only larger."""

from torch import nn

from glassformer.core import Embedding, Output, SinesFirst, Stack, Transformer, original_layer

from .family import Config, Family, Weights, attention_names, layer_names


def build(config: Config) -> Transformer:
    config.require(share_encoder_decoder_embeddings=True, static_position_embeddings=True)
    config.require(normalize_before=False, normalize_embedding=False, add_final_layer_norm=False)
    width, activation = config["d_model"], config.activation("activation_function")
    table = nn.Embedding(config["vocab_size"], width)
    embedding = Embedding(table, SinesFirst(width), scale=width**0.5 if config["scale_embedding"] else 1.0)

    def stack(name: str) -> Stack:
        heads, hidden_width = config[f"{name}_attention_heads"], config[f"{name}_ffn_dim"]
        depth, cross = config[f"{name}_layers"], name == "decoder"
        return Stack(
            embedding, [original_layer(width, heads, hidden_width, activation, cross) for _ in range(depth)]
        )

    return Transformer(
        table, stack("encoder"), stack("decoder"), Output(nn.Embedding(config["vocab_size"], width))
    )


def convert(weights: Weights, config: Config) -> None:
    if "final_logits_bias" in weights:
        weights["output.bias"] = weights["final_logits_bias"][0]


PARTS = {
    **attention_names("attention", "self_attn", "q_proj k_proj v_proj out_proj"),
    "attention.norm": "self_attn_layer_norm",
    **attention_names("cross", "encoder_attn", "q_proj k_proj v_proj out_proj"),
    "cross.norm": "encoder_attn_layer_norm",
    "feed_forward.sublayer.widen": "fc1",
    "feed_forward.sublayer.narrow": "fc2",
    "feed_forward.norm": "final_layer_norm",
}

FAMILY = Family(
    name="Marian",
    defaults={"activation_function": "gelu", "scale_embedding": False, "eos_token_id": 0},
    tokenizer="MarianTokenizer",
    build=build,
    convert=convert,
    names={
        "table": "shared",
        **layer_names("encoder", "encoder.layers", PARTS),
        **layer_names("decoder", "decoder.layers", PARTS),
        "output.table": "lm_head",
    },
)
