"""The encoder-decoder of "Attention Is All You Need" (Vaswani et al. 2017), put together.

The paper's dropout is missing on purpose: the trainer applies it through the probe. So a model
has no training mode to be left in, and the same input always gives the same picture.
"""

from dataclasses import dataclass

from torch import Tensor, nn

from .attention import Cache, CrossAttention, SelfAttention
from .embedding import SinusoidalEmbedding
from .layers import FeedForward, Layer, Memory, PostNorm, Stack
from .masks import look_ahead_mask, padding_mask
from .probe import NO_PROBE, Probe


class EncoderDecoder(nn.Module):
    def __init__(self, encoder: Stack, decoder: Stack, table: nn.Embedding, pad_id: int) -> None:
        super().__init__()
        self.table = table
        self.encoder = encoder
        self.decoder = decoder
        self.pad_id = pad_id

    def encode(self, source: Tensor, probe: Probe = NO_PROBE) -> Memory:
        """Read the whole source at once. source [batch, length]"""
        probe = probe.within("encoder")
        mask = probe("padding_mask", padding_mask(source, self.pad_id))
        return Memory(self.encoder(source, mask, None, {}, probe), mask)

    def decode(
        self, target: Tensor, memory: Memory, cache: Cache, probe: Probe = NO_PROBE, cached: int = 0
    ) -> Tensor:
        """Read the target so far, but for its first `cached` tokens. -> [batch, new tokens, width]"""
        probe = probe.within("decoder")
        padding = probe("padding_mask", padding_mask(target, self.pad_id))
        look_ahead = probe("look_ahead_mask", look_ahead_mask(target.size(1), target.device))
        mask = padding & look_ahead[:, :, cached:]
        return self.decoder(target[:, cached:], mask, memory, cache, probe)

    def predict(self, states: Tensor, probe: Probe = NO_PROBE) -> Tensor:
        """Score each token of the vocabulary by its own embedding. Softmax makes these probabilities."""
        return probe("logits", states @ self.table.weight.T)

    def forward(self, source: Tensor, target: Tensor, probe: Probe = NO_PROBE) -> Tensor:
        """Row i reads the target up to token i, and predicts the next. -> [batch, length, vocabulary]"""
        memory = self.encode(source, probe)
        return self.predict(self.decode(target, memory, {}, probe), probe)


@dataclass(frozen=True)
class Shape:
    vocabulary: int = 10_000
    width: int = 256
    heads: int = 4
    hidden_width: int = 1024
    encoder_layers: int = 3
    decoder_layers: int = 3


def original_transformer(shape: Shape, pad_id: int) -> EncoderDecoder:
    """Every choice of architecture is made here, once, so that no forward() has to ask."""
    width = shape.width
    table = nn.Embedding(shape.vocabulary, width)  # shared by the encoder, the decoder and the output
    nn.init.normal_(table.weight, std=width**-0.5)

    def layer(reads_source: bool) -> Layer:
        return Layer(
            attention=PostNorm(SelfAttention(width, shape.heads), width),
            cross=PostNorm(CrossAttention(width, shape.heads), width) if reads_source else None,
            feed_forward=PostNorm(FeedForward(width, shape.hidden_width), width),
        )

    encoder = Stack(SinusoidalEmbedding(table), (layer(False) for _ in range(shape.encoder_layers)))
    decoder = Stack(SinusoidalEmbedding(table), (layer(True) for _ in range(shape.decoder_layers)))
    return EncoderDecoder(encoder, decoder, table, pad_id)
