"""BERT: an encoder with learned positions, that fills in blanks."""

from torch import nn

from glassformer.core import Learned, Output, PairEmbedding, Stack, Transformer, original_layer

from .family import Config, Family, Weights, attention_names, layer_names


def build(config: Config) -> Transformer:
    config.require(position_embedding_type="absolute", is_decoder=False)
    width, vocabulary = config["hidden_size"], config["vocab_size"]
    activation = config.activation("hidden_act")
    table = nn.Embedding(vocabulary, width)
    positions = Learned(config["max_position_embeddings"], width)
    embedding = PairEmbedding(table, positions, config["type_vocab_size"], nn.LayerNorm(width))
    layers = [
        original_layer(
            width, config["num_attention_heads"], config["intermediate_size"], activation, cross=False
        )
        for _ in range(config["num_hidden_layers"])
    ]
    before_output = nn.Sequential(nn.Linear(width, width), activation, nn.LayerNorm(width))
    output = Output(nn.Embedding(vocabulary, width), before_output)
    network = Transformer(table, Stack(embedding, layers), None, output)
    for module in network.modules():
        if isinstance(module, nn.LayerNorm):
            module.eps = config["layer_norm_eps"]
    return network


def convert(weights: Weights, config: Config) -> None:
    for name in list(weights):  # older files
        weights[name.replace(".gamma", ".weight").replace(".beta", ".bias")] = weights.pop(name)
    if "cls.predictions.transform.dense.weight" in weights:
        own = weights.get("cls.predictions.decoder.bias")
        weights["output.bias"] = weights["cls.predictions.bias"] if own is None else own


FAMILY = Family(
    name="BERT",
    defaults={"hidden_act": "gelu", "layer_norm_eps": 1e-12, "type_vocab_size": 2},
    tokenizer="BertTokenizer",
    build=build,
    convert=convert,
    names={
        "table": "embeddings.word_embeddings",
        "encoder.embedding.positions.table": "embeddings.position_embeddings",
        "encoder.embedding.segments": "embeddings.token_type_embeddings",
        "encoder.embedding.norm": "embeddings.LayerNorm",
        **layer_names(
            "encoder",
            "encoder.layer",
            {
                **attention_names("attention", "attention", "self.query self.key self.value output.dense"),
                "attention.norm": "attention.output.LayerNorm",
                "feed_forward.sublayer.widen": "intermediate.dense",
                "feed_forward.sublayer.narrow": "output.dense",
                "feed_forward.norm": "output.LayerNorm",
            },
        ),
        "output.before.0": "cls.predictions.transform.dense",
        "output.before.2": "cls.predictions.transform.LayerNorm",
        "output.table": "cls.predictions.decoder",
    },
)
