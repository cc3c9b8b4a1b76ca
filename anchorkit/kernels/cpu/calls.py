"""What every call of a native op passes."""

import torch
from torch import Tensor

from anchorkit.kernels.instruction_set import instruction_set


def machine() -> tuple[str, int]:
    return instruction_set(), torch.get_num_threads()


def rows(tensor: Tensor) -> Tensor:
    """As a matrix whose rows are contiguous. It is a copy only if they aren't."""
    matrix = tensor if tensor.ndim == 2 else tensor.flatten(1)
    return matrix if matrix.stride(1) == 1 else matrix.contiguous()
