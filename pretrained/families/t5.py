"""T5: an encoder-decoder whose positions are learnt biases on the scores."""

from torch import nn

from glassformer.core import (
    CrossAttention,
    Embedding,
    FeedForward,
    GatedFeedForward,
    Heads,
    Layer,
    Output,
    PreNorm,
    RelativePositionBias,
    SelfAttention,
    Stack,
    Transformer,
)

from .family import ACTIVATIONS, Config, Family, Weights, attention_names, layer_names


def build(config: Config) -> Transformer:
    width, count = config["d_model"], config["num_heads"]
    heads = Heads(count, config["d_kv"], count, scale=1.0)  # T5 does not divide by sqrt(d_k)
    gated, _, activation = config["feed_forward_proj"].replace("gated-gelu", "gated-gelu_new").rpartition("-")
    if activation not in ACTIVATIONS or gated not in ("", "gated"):
        raise config.unsupported("feed_forward_proj")
    feed_forward = GatedFeedForward if gated else FeedForward
    table = nn.Embedding(config["vocab_size"], width)

    def residual(sublayer: nn.Module) -> PreNorm:
        return PreNorm(sublayer, nn.RMSNorm(width, config["layer_norm_epsilon"]))

    def stack(depth: int, cross: bool) -> Stack:
        buckets, farthest = (
            config["relative_attention_num_buckets"],
            config["relative_attention_max_distance"],
        )
        positions = RelativePositionBias(buckets, count, farthest, looks_ahead=not cross)
        layers = [
            Layer(
                residual(SelfAttention(width, heads, positions)),
                residual(CrossAttention(width, heads)) if cross else None,
                residual(feed_forward(width, config["d_ff"], ACTIVATIONS[activation]())),
            )
            for _ in range(depth)
        ]
        return Stack(Embedding(table, positions), layers, nn.RMSNorm(width, config["layer_norm_epsilon"]))

    encoder = stack(config["num_layers"], cross=False)
    if config.get("architectures") == ["T5EncoderModel"]:
        return Transformer(table, encoder, None, None)
    decoder = stack(config.get("num_decoder_layers") or config["num_layers"], cross=True)
    return Transformer(table, encoder, decoder, Output(nn.Embedding(config["vocab_size"], width)))


def convert(weights: Weights, config: Config) -> None:
    for name in [name for name in weights if ".wi_0." in name]:
        weights[name.replace(".wi_0.", ".wi.")] = weights.pop(name)
    # The first T5, whose output shares the embeddings, scales the decoder's last states down.
    name = "decoder.final_layer_norm.weight"
    if name in weights and config.get("scale_decoder_outputs", config["tie_word_embeddings"]):
        weights[name] = weights[name].float() * config["d_model"] ** -0.5


def _stack_names(stack: str, last: int) -> dict[str, str]:
    parts = {
        "attention.norm": "layer.0.layer_norm",
        **attention_names("attention", "layer.0.SelfAttention", "q k v o"),
        "cross.norm": "layer.1.layer_norm",
        **attention_names("cross", "layer.1.EncDecAttention", "q k v o"),
        "feed_forward.norm": f"layer.{last}.layer_norm",
        "feed_forward.sublayer.widen": f"layer.{last}.DenseReluDense.wi",
        "feed_forward.sublayer.content": f"layer.{last}.DenseReluDense.wi_1",
        "feed_forward.sublayer.narrow": f"layer.{last}.DenseReluDense.wo",
    }
    first = f"{stack}.block.0.layer.0.SelfAttention"  # it holds the position biases that all layers share
    return {
        f"{stack}.embedding.positions.table": f"{first}.relative_attention_bias",
        **layer_names(stack, f"{stack}.block", parts),
        f"{stack}.norm": f"{stack}.final_layer_norm",
    }


FAMILY = Family(
    name="T5",
    defaults={
        "feed_forward_proj": "relu",
        "layer_norm_epsilon": 1e-6,
        "relative_attention_num_buckets": 32,
        "relative_attention_max_distance": 128,
        "decoder_start_token_id": 0,
        "eos_token_id": 1,
    },
    tokenizer="T5Tokenizer",
    build=build,
    convert=convert,
    names={
        "table": "shared",
        **_stack_names("encoder", 1),
        **_stack_names("decoder", 2),
        "output.table": "lm_head",
    },
)
