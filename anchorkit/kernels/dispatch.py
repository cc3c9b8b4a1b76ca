"""Finds the native version of a training op."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

import torch
from torch import Tensor


def native_backend(op: str, tensor: Tensor) -> ModuleType | None:
    """The module with the op's `forward` and `backward` for this tensor, if there is one."""
    if tensor.is_cuda and tensor.dtype != torch.float64 and triton_runs_on(tensor.device):
        return import_module(f"anchorkit.kernels.gpu.{op}")
    return None


@cache
def triton_runs_on(device: torch.device) -> bool:
    if device.type != "cuda" or torch.version.hip or not find_spec("triton"):
        return False
    return torch.cuda.get_device_capability(device) >= (8, 0)
