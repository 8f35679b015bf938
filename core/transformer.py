"""Stacks of layers, and the three shapes of Transformer: an encoder, a decoder, or both."""

from collections.abc import Iterable

from torch import Tensor, nn

from .attention import Cache
from .embedding import Embedding, Output
from .layers import Layer, Memory
from .masks import look_ahead_mask, padding_mask
from .probe import NO_PROBE, Probe


class Stack(nn.Module):
    """An encoder or a decoder. Whether it may look ahead is up to the mask."""

    def __init__(self, embedding: Embedding, layers: Iterable[Layer], norm: nn.Module | None = None) -> None:
        super().__init__()
        self.embedding = embedding
        self.layers = nn.ModuleList(layers)
        self.norm = norm or nn.Identity()  # pre-norm layers leave their sum un-normed

    def forward(
        self, tokens: Tensor, mask: Tensor, memory: Memory | None, cache: Cache, probe: Probe
    ) -> Tensor:
        """tokens [batch, new tokens] -> [batch, new tokens, width]. The mask spans all tokens so far."""
        x = self.embedding(tokens, mask.size(-1), probe.within("embedding"))
        x = probe.dropout(x)
        for index, layer in enumerate(self.layers):
            x = layer(x, mask, memory, cache, probe.within(index))
        x = self.norm(x)
        return probe("states", x)


class Transformer(nn.Module):
    """BERT has only the encoder, GPT only the decoder, and a translator both."""

    def __init__(
        self,
        table: nn.Embedding,
        encoder: Stack | None,
        decoder: Stack | None,
        output: Output | None,
        pad_id: int = -1,
    ) -> None:
        super().__init__()
        self.table = table
        self.encoder = encoder
        self.decoder = decoder
        self.output = output
        self.pad_id = pad_id

    def encode(self, source: Tensor, probe: Probe) -> Memory | None:
        """Read the whole source at once. source [batch, length]"""
        if not self.encoder:
            return None
        probe = probe.within("encoder")
        mask = probe("padding_mask", padding_mask(source, self.pad_id))
        return Memory(self.encoder(source, mask, None, {}, probe), mask)

    def decode(
        self, target: Tensor, memory: Memory | None, cache: Cache, probe: Probe, cached: int = 0
    ) -> Tensor:
        """Read the target so far, but for its first `cached` tokens. -> [batch, new tokens, width]"""
        assert self.decoder
        probe = probe.within("decoder")
        padding = probe("padding_mask", padding_mask(target, self.pad_id))
        look_ahead = probe("look_ahead_mask", look_ahead_mask(target.size(1), target.device))
        mask = padding & look_ahead[:, :, cached:]
        if memory:
            cross = probe("cross_mask", memory.mask.expand(-1, -1, target.size(1), -1))
            memory = Memory(memory.states, cross[:, :, cached:])
        return self.decoder(target[:, cached:], mask, memory, cache, probe)

    def predict(self, states: Tensor, probe: Probe) -> Tensor:
        """-> logits [batch, length, vocabulary]. Some encoders were published without this last step."""
        return self.output(states, probe) if self.output else states

    def states(self, memory: Memory | None, target: Tensor, probe: Probe) -> Tensor:
        """What the last stack puts out. -> [batch, length, width]"""
        return memory.states if memory and not self.decoder else self.decode(target, memory, {}, probe)

    def forward(self, source: Tensor, target: Tensor, probe: Probe = NO_PROBE) -> Tensor:
        """A decoder's row predicts the next token. A lone encoder's row guesses its own."""
        memory = self.encode(source, probe)
        return self.predict(self.states(memory, target, probe), probe)
