"""Chooses a device, and the precision that is fast on it."""

import torch

from anchorkit.errors import InputError
from anchorkit.kernels.instruction_set import instruction_set


def choose_device(name: str | torch.device = "auto") -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, index = str(name).partition(":")
    if kind == "cpu" and not index:
        return torch.device("cpu")
    if kind != "cuda" or (index and not index.isdecimal()):
        raise InputError(f"There is no device {str(name)!r}. Use auto, cpu, cuda or cuda:N.")
    if int(index or 0) >= torch.cuda.device_count():
        raise InputError(f"This PyTorch can't see the device {name}. Use --device cpu.")
    return torch.device("cuda", int(index) if index else torch.cuda.current_device())


def fast_precision(device: torch.device) -> str:
    """bf16 where the hardware multiplies in it. Emulated, it is slower than fp32."""
    if device.type == "cuda":
        return "bf16" if torch.cuda.get_device_capability(device) >= (8, 0) else "fp32"
    return "bf16" if instruction_set() == "avx512bf16" else "fp32"
