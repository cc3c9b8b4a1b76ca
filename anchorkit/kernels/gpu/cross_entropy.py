"""Label-smoothed cross-entropy, one row of logits to a program."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from anchorkit import symbols

_PAD = tl.constexpr(symbols.PAD)
_BLOCK = 4096


@triton.jit
def _forward(logits, labels, losses, log_sums, smoothing, SIZE: tl.constexpr, BLOCK: tl.constexpr):
    row = tl.program_id(0).to(tl.int64)
    logits += row * SIZE
    top, total, plain_sum = float("-inf"), 0.0, tl.zeros([BLOCK], tl.float32)
    for start in range(0, SIZE, BLOCK):
        ids = start + tl.arange(0, BLOCK)
        x = tl.load(logits + ids, ids < SIZE, float("-inf")).to(tl.float32)
        new_top = tl.maximum(top, tl.max(x))
        total = total * tl.exp(top - new_top) + tl.sum(tl.exp(x - new_top))
        plain_sum += tl.where(ids < SIZE, x, 0)
        top = new_top
    label, log_sum = tl.load(labels + row), top + tl.log(total)
    right = tl.load(logits + label, (label >= 0) & (label < SIZE), float("nan")).to(tl.float32)
    loss = log_sum - (1 - smoothing) * right - smoothing * tl.sum(plain_sum) / SIZE
    tl.store(losses + row, tl.where(label == _PAD, 0, loss))
    tl.store(log_sums + row, log_sum)


@triton.jit
def _backward(logits, labels, log_sums, scale, smoothing, SIZE: tl.constexpr, BLOCK: tl.constexpr):
    row = tl.program_id(0).to(tl.int64)
    ids = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(logits + row * SIZE + ids, ids < SIZE, 0).to(tl.float32)
    label = tl.load(labels + row)
    wanted = smoothing / SIZE + tl.where(ids == label, 1 - smoothing, 0)
    gradient = (tl.exp(x - tl.load(log_sums + row)) - wanted) * tl.load(scale)
    tl.store(logits + row * SIZE + ids, tl.where(label == _PAD, 0, gradient), ids < SIZE)


def forward(logits: Tensor, labels: Tensor, smoothing: float) -> tuple[Tensor, Tensor]:
    rows, size = logits.shape
    losses, log_sums = (logits.new_empty(rows, dtype=torch.float32) for _ in range(2))
    _forward[rows,](logits, labels, losses, log_sums, float(smoothing), size, _BLOCK, num_warps=8)
    return losses, log_sums


def backward(
    logits: Tensor, labels: Tensor, log_sums: Tensor, scale: Tensor, smoothing: float
) -> None:
    rows, size = logits.shape
    _backward[rows, triton.cdiv(size, _BLOCK)](
        logits, labels, log_sums, scale, float(smoothing), size, _BLOCK, num_warps=8
    )
