"""What every call of a native op passes."""

import numpy as np
import torch
from torch import Tensor

from anchorkit.kernels.instruction_set import instruction_set


def machine() -> tuple[str, int]:
    return instruction_set(), torch.get_num_threads()


def array(tensor: Tensor) -> np.ndarray:
    """A view of the same memory. NumPy has no bf16, so that travels as uint16."""
    return (tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


def rows(tensor: Tensor) -> np.ndarray:
    """As a matrix whose rows are contiguous. It is a copy only if they aren't."""
    matrix = tensor.flatten(1)
    return array(matrix if matrix.stride(1) == 1 else matrix.contiguous())
