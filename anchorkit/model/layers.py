"""The pre-norm blocks of the Transformer. They work on packed tokens, [tokens, width]."""

from torch import Tensor, nn
from torch.nn import functional

from anchorkit.kernels.attention import attention
from anchorkit.kernels.packing import Packed
from anchorkit.model.config import ModelConfig


class SelfAttention(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.norm = nn.LayerNorm(config.width)
        self.query_key_value = nn.Linear(config.width, 3 * config.width)
        self.output = nn.Linear(config.width, config.width)

    def forward(self, x: Tensor, packed: Packed, causal: bool) -> Tensor:
        projected = self.query_key_value(self.norm(x)).unflatten(1, (3, self.heads, -1))
        query, key_value = projected.split([1, 2], dim=1)
        return self.output(
            attention(query.squeeze(1), key_value, packed, packed, causal).flatten(1)
        )


class CrossAttention(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.norm = nn.LayerNorm(config.width)
        self.query = nn.Linear(config.width, config.width)
        self.key_value = nn.Linear(config.width, 2 * config.width)
        self.output = nn.Linear(config.width, config.width)

    def forward(self, x: Tensor, target: Packed, memory: Tensor, source: Packed) -> Tensor:
        query = self.query(self.norm(x)).unflatten(1, (self.heads, -1))
        key_value = self.key_value(memory).unflatten(1, (2, self.heads, -1))
        return self.output(attention(query, key_value, target, source).flatten(1))


class FeedForward(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.activation = getattr(functional, config.activation)
        self.norm = nn.LayerNorm(config.width)
        self.expand = nn.Linear(config.width, config.feed_forward)
        self.output = nn.Linear(config.feed_forward, config.width)

    def forward(self, x: Tensor) -> Tensor:
        return self.output(self.activation(self.expand(self.norm(x))))


class EncoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.self_attention = SelfAttention(config)
        self.feed_forward = FeedForward(config)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, x: Tensor, source: Packed) -> Tensor:
        x = x + self.dropout(self.self_attention(x, source, causal=False))
        return x + self.dropout(self.feed_forward(x))


class DecoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.self_attention = SelfAttention(config)
        self.cross_attention = CrossAttention(config)
        self.feed_forward = FeedForward(config)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, x: Tensor, target: Packed, memory: Tensor, source: Packed) -> Tensor:
        x = x + self.dropout(self.self_attention(x, target, causal=True))
        x = x + self.dropout(self.cross_attention(x, target, memory, source))
        return x + self.dropout(self.feed_forward(x))
