"""A linear layer for training."""

from types import ModuleType
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear as reference_linear

from anchorkit.kernels.dispatch import CPU_DTYPES, native_backend
from anchorkit.kernels.instruction_set import AVAILABLE

# Elsewhere PyTorch may reach matrix units that our kernel doesn't use: Intel's, Apple's or Arm's.
_NATIVE_IS_FASTER = "avx2" in AVAILABLE and not torch.cpu._is_amx_tile_supported()


def linear(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """`x @ weight.T + bias`. It follows autocast, as PyTorch's own does."""
    training = torch.is_grad_enabled() and weight.requires_grad
    usual = x.dim() == 2 and x.numel() > 0 and weight.dtype == bias.dtype == torch.float32
    if _NATIVE_IS_FASTER and training and usual and (backend := native_backend("linear", x)):
        dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else x.dtype
        if dtype in CPU_DTYPES:
            return NativeLinear.apply(backend, x, weight, bias, dtype)
    return reference_linear(x, weight, bias)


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
