"""The pre-norm blocks of the Transformer. They work on packed tokens, [tokens, width]."""

from collections.abc import Callable
from typing import Any

from torch import Tensor, nn
from torch.nn import functional

from anchorkit.kernels.dropout import Dropout
from anchorkit.kernels.linear import Linear
from anchorkit.kernels.packing import Packed
from anchorkit.kernels.sublayer import Attend, Branch, sublayer
from anchorkit.model.config import ModelConfig


class Sublayer(nn.Module):
    """It names its steps in `branch`, so that `sublayer` can run them as one op."""

    branch: Callable[..., Branch]

    def forward(self, x: Tensor, *context: Any, **named: Any) -> Tensor:
        """Without dropout or the residual connection."""
        return self.branch(*context, **named)(x)


class SelfAttention(Sublayer):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.norm = nn.LayerNorm(config.width)
        self.query_key_value = Linear(config.width, 3 * config.width)
        self.output = Linear(config.width, config.width)

    def branch(self, packed: Packed, causal: bool) -> Branch:
        attend = Attend(self.heads, packed, packed, causal)
        return Branch(self.norm, self.query_key_value, attend, self.output)


class CrossAttention(Sublayer):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.norm = nn.LayerNorm(config.width)
        self.query = Linear(config.width, config.width)
        self.key_value = Linear(config.width, 2 * config.width)
        self.output = Linear(config.width, config.width)

    def branch(self, target: Packed, memory: Tensor, source: Packed) -> Branch:
        attend = Attend(self.heads, target, source, key_value=self.key_value(memory))
        return Branch(self.norm, self.query, attend, self.output)


class FeedForward(Sublayer):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.activation = getattr(functional, config.activation)
        self.norm = nn.LayerNorm(config.width)
        self.expand = Linear(config.width, config.feed_forward)
        self.output = Linear(config.feed_forward, config.width)

    def branch(self) -> Branch:
        return Branch(self.norm, self.expand, self.activation, self.output)


class EncoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.self_attention = SelfAttention(config)
        self.feed_forward = FeedForward(config)
        self.dropout = Dropout(config.dropout)

    def forward(self, x: Tensor, source: Packed) -> Tensor:
        x = sublayer(x, self.self_attention.branch(source, causal=False), self.dropout.rate)
        return sublayer(x, self.feed_forward.branch(), self.dropout.rate)


class DecoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.self_attention = SelfAttention(config)
        self.cross_attention = CrossAttention(config)
        self.feed_forward = FeedForward(config)
        self.dropout = Dropout(config.dropout)

    def forward(self, x: Tensor, target: Packed, memory: Tensor, source: Packed) -> Tensor:
        x = sublayer(x, self.self_attention.branch(target, causal=True), self.dropout.rate)
        x = sublayer(x, self.cross_attention.branch(target, memory, source), self.dropout.rate)
        return sublayer(x, self.feed_forward.branch(), self.dropout.rate)
