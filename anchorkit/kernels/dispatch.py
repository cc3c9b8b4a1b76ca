"""Finds the native version of a training op."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

import torch
from torch import Tensor

CPU_DTYPES = (torch.float32, torch.bfloat16)
_GPU_OPS = ("attention", "cross_entropy")
_load = cache(import_module)


def native_backend(op: str, tensor: Tensor) -> ModuleType | None:
    """The module with the op's `forward` and `backward` for this tensor, if there is one."""
    if tensor.is_cpu and tensor.dtype in CPU_DTYPES:
        return _load(f"anchorkit.kernels.cpu.{op}")
    if op in _GPU_OPS and tensor.dtype != torch.float64 and triton_runs_on(tensor.device):
        return _load(f"anchorkit.kernels.gpu.{op}")
    return None


@cache
def triton_runs_on(device: torch.device) -> bool:
    if device.type != "cuda" or torch.version.hip or not find_spec("triton"):
        return False
    return torch.cuda.get_device_capability(device) >= (8, 0)
