"""A sublayer with its dropout and residual connection, as one op."""

from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from anchorkit.kernels.attention import attention
from anchorkit.kernels.dispatch import native_backend
from anchorkit.kernels.dropout import dropout, new_seed
from anchorkit.kernels.linear import Linear, native_precision
from anchorkit.kernels.packing import Packed


@dataclass
class Attend:
    """Attention on [tokens, width]. Without `key_value`, keys and values follow each query."""

    heads: int
    queries: Packed
    keys: Packed
    causal: bool = False
    key_value: Tensor | None = None

    def __call__(self, query: Tensor) -> Tensor:
        key_value = self.key_value
        if key_value is None:
            width = query.shape[1] // 3
            query, key_value = query.split([width, 2 * width], dim=1)
        heads = query.unflatten(1, (self.heads, -1)), key_value.unflatten(1, (2, self.heads, -1))
        return attention(*heads, self.queries, self.keys, self.causal).flatten(1)


class Branch(NamedTuple):
    """The four steps that every sublayer takes."""

    norm: nn.LayerNorm
    first: nn.Linear
    mix: Callable[[Tensor], Tensor]
    second: nn.Linear

    def __call__(self, x: Tensor) -> Tensor:
        return self.second(self.mix(self.first(self.norm(x))))


def sublayer(x: Tensor, branch: Branch, rate: float) -> Tensor:
    """`x + dropout(branch(x))`. The native version doesn't call the modules, or their hooks."""
    norm, first, mix, second = branch
    backend = native_backend("sublayer", x) if _is_usual(x, branch) else None
    precision = backend and native_precision(x, first.weight)
    if not precision:
        return reference_sublayer(x, branch, rate)
    attend = mix if isinstance(mix, Attend) else None
    settings = attend, rate, new_seed() if rate else 0
    parameters = norm.weight, norm.bias, first.weight, first.bias, second.weight, second.bias
    return NativeSublayer.apply(
        backend, settings, precision, x, attend and attend.key_value, *parameters
    )


class NativeSublayer(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, backend: ModuleType, settings: Any, precision: torch.dtype, *inputs: Tensor
    ) -> Tensor:
        output, saved = backend.forward(settings, precision, *inputs)
        ctx.backend, ctx.settings = backend, settings
        ctx.save_for_backward(saved, *inputs)
        return output

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, None, *ctx.backend.backward(ctx.settings, gradient, *ctx.saved_tensors)


def reference_sublayer(x: Tensor, branch: Branch, rate: float) -> Tensor:
    return dropout(branch(x), rate, residual=x)


def _is_usual(x: Tensor, branch: Branch) -> bool:
    """A module that was wrapped or replaced, say by an adapter, has to be called."""
    norm, first, mix, second = branch
    modules = type(norm) is nn.LayerNorm and type(first) is type(second) is Linear
    known = mix is nn.functional.relu or isinstance(mix, Attend)
    return modules and known and x.dtype == torch.float32
