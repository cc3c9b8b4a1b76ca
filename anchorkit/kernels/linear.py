"""A linear layer for training."""

from types import ModuleType
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear as reference_linear

from anchorkit.kernels.dispatch import CPU_DTYPES, native_backend
from anchorkit.kernels.instruction_set import AVAILABLE

# Elsewhere PyTorch may reach matrix units that our kernel doesn't use: Intel's, Apple's or Arm's.
NATIVE_IS_FASTER = "avx2" in AVAILABLE and not torch.cpu._is_amx_tile_supported()


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


def linear(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """`x @ weight.T + bias`. It follows autocast, as PyTorch's own does."""
    backend = native_backend("linear", x)
    precision = backend and native_precision(x, weight)
    if not precision:
        return reference_linear(x, weight, bias)
    return NativeLinear.apply(backend, x, weight, bias, precision)


def native_precision(x: Tensor, weight: Tensor) -> torch.dtype | None:
    """The type that our CPU kernel should multiply these in, or None if PyTorch should."""
    training = torch.is_grad_enabled() and weight.requires_grad and weight.dtype == torch.float32
    if not (NATIVE_IS_FASTER and training and x.ndim == 2 and x.numel()):
        return None
    dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else x.dtype
    return dtype if dtype in CPU_DTYPES else None


class NativeLinear(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, backend: ModuleType, x: Tensor, weight: Tensor, bias: Tensor, dtype: torch.dtype
    ) -> Tensor:
        ctx.backend = backend
        ctx.save_for_backward(x, weight)
        return backend.forward(x, weight, bias, dtype)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        return None, *ctx.backend.backward(gradient, *ctx.saved_tensors), None
