"""The pre-norm blocks of the Transformer. They work on packed tokens, [tokens, width]."""

from torch import Tensor, nn
from torch.nn import functional

from anchorkit.kernels.attention import attention
from anchorkit.kernels.dropout import dropout
from anchorkit.kernels.linear import linear
from anchorkit.kernels.packing import Packed
from anchorkit.model.config import ModelConfig


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


class Dropout(nn.Dropout):
    def forward(self, input: Tensor, residual: Tensor | None = None) -> Tensor:
        return dropout(input, self.p if self.training else 0, residual)


class SelfAttention(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.norm = nn.LayerNorm(config.width)
        self.query_key_value = Linear(config.width, 3 * config.width)
        self.output = Linear(config.width, config.width)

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
        self.query = Linear(config.width, config.width)
        self.key_value = Linear(config.width, 2 * config.width)
        self.output = Linear(config.width, config.width)

    def forward(self, x: Tensor, target: Packed, memory: Tensor, source: Packed) -> Tensor:
        query = self.query(self.norm(x)).unflatten(1, (self.heads, -1))
        key_value = self.key_value(memory).unflatten(1, (2, self.heads, -1))
        return self.output(attention(query, key_value, target, source).flatten(1))


class FeedForward(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.activation = getattr(functional, config.activation)
        self.norm = nn.LayerNorm(config.width)
        self.expand = Linear(config.width, config.feed_forward)
        self.output = Linear(config.feed_forward, config.width)

    def forward(self, x: Tensor) -> Tensor:
        return self.output(self.activation(self.expand(self.norm(x))))


class EncoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.self_attention = SelfAttention(config)
        self.feed_forward = FeedForward(config)
        self.dropout = Dropout(config.dropout)

    def forward(self, x: Tensor, source: Packed) -> Tensor:
        x = self.dropout(self.self_attention(x, source, causal=False), residual=x)
        return self.dropout(self.feed_forward(x), residual=x)


class DecoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.self_attention = SelfAttention(config)
        self.cross_attention = CrossAttention(config)
        self.feed_forward = FeedForward(config)
        self.dropout = Dropout(config.dropout)

    def forward(self, x: Tensor, target: Packed, memory: Tensor, source: Packed) -> Tensor:
        x = self.dropout(self.self_attention(x, target, causal=True), residual=x)
        x = self.dropout(self.cross_attention(x, target, memory, source), residual=x)
        return self.dropout(self.feed_forward(x), residual=x)
