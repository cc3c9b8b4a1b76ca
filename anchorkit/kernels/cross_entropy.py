"""The output layer and its label-smoothed loss."""

import torch
from torch import Tensor

from anchorkit.symbols import PAD


def output_loss(
    hidden: Tensor, weight: Tensor, bias: Tensor, labels: Tensor, smoothing: float
) -> Tensor:
    """The summed loss of `hidden @ weight.T + bias`, over the labels that aren't PAD."""
    return reference_output_loss(hidden, weight, bias, labels, smoothing)


def reference_output_loss(
    hidden: Tensor, weight: Tensor, bias: Tensor, labels: Tensor, smoothing: float
) -> Tensor:
    logits = torch.nn.functional.linear(hidden, weight, bias).float()
    return torch.nn.functional.cross_entropy(
        logits, labels, ignore_index=PAD, reduction="sum", label_smoothing=smoothing
    )
