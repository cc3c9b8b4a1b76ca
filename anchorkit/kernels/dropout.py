"""Dropout, and the residual connection that follows it."""

from types import ModuleType
from typing import Any

import torch
from torch import Tensor, nn

from anchorkit.kernels.dispatch import native_backend


class Dropout(nn.Dropout):
    @property
    def rate(self) -> float:
        return self.p if self.training else 0

    def forward(self, input: Tensor) -> Tensor:
        return dropout(input, self.rate)


def dropout(x: Tensor, rate: float, residual: Tensor | None = None) -> Tensor:
    """`residual + dropout(x)`, both [tokens, width]. The mask follows PyTorch's generator."""
    backend = native_backend("dropout", x) if rate else None
    if backend is None:
        return reference_dropout(x, rate, residual)
    return NativeDropout.apply(backend, x, residual, rate, new_seed())


def new_seed() -> int:
    return int(torch.randint(1 << 62, ()))


class NativeDropout(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, backend: ModuleType, x: Tensor, residual: Tensor | None, rate: float, seed: int
    ) -> Tensor:
        ctx.backend, ctx.arguments = backend, (x.dtype, rate, seed)
        return backend.forward(x, residual, rate, seed)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        for_residual = gradient if ctx.needs_input_grad[2] else None
        return None, ctx.backend.backward(gradient, *ctx.arguments), for_residual, None, None


def reference_dropout(x: Tensor, rate: float, residual: Tensor | None = None) -> Tensor:
    x = torch.nn.functional.dropout(x, rate)
    return x if residual is None else residual + x
