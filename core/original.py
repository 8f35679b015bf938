"""The encoder-decoder of "Attention Is All You Need" (Vaswani et al. 2017), put together."""

from dataclasses import dataclass

from torch import nn

from .attention import CrossAttention, Heads, SelfAttention
from .embedding import Embedding, Output
from .layers import FeedForward, Layer, PostNorm
from .positions import Sinusoidal
from .transformer import Stack, Transformer


@dataclass(frozen=True)
class Shape:
    vocabulary: int = 10_000
    width: int = 256
    heads: int = 4
    hidden_width: int = 1024
    encoder_layers: int = 3
    decoder_layers: int = 3


def original_layer(width: int, heads: int, hidden_width: int, activation: nn.Module, cross: bool) -> Layer:
    def residual(sublayer: nn.Module) -> PostNorm:
        return PostNorm(sublayer, nn.LayerNorm(width))

    return Layer(
        attention=residual(SelfAttention(width, Heads.dividing(width, heads))),
        cross=residual(CrossAttention(width, Heads.dividing(width, heads))) if cross else None,
        feed_forward=residual(FeedForward(width, hidden_width, activation)),
    )


def original_transformer(shape: Shape, pad_id: int) -> Transformer:
    """Every choice of architecture is made here, once, so that no forward() has to ask."""
    table = nn.Embedding(shape.vocabulary, shape.width)  # shared by the encoder, the decoder and the output
    nn.init.normal_(table.weight, std=shape.width**-0.5)

    def stack(count: int, cross: bool) -> Stack:
        layers = [
            original_layer(shape.width, shape.heads, shape.hidden_width, nn.ReLU(), cross)
            for _ in range(count)
        ]
        return Stack(Embedding(table, Sinusoidal(), scale=shape.width**0.5), layers)

    encoder, decoder = stack(shape.encoder_layers, cross=False), stack(shape.decoder_layers, cross=True)
    return Transformer(table, encoder, decoder, Output(table), pad_id)
