"""The decoder's one matrix product. The norm before it and the work after it are its epilogue."""

import math

import torch
import triton
import triton.language as tl
from torch import Tensor

from anchorkit import symbols
from anchorkit.kernels.gpu.fold import Folded
from anchorkit.kernels.gpu.launch import chaining, wait_for_inputs
from anchorkit.kernels.gpu.stream import Stream
from anchorkit.kernels.gpu.tiles import choose_tile

_END = tl.constexpr(symbols.END)
_NORM_EPSILON = tl.constexpr(1e-5)


@triton.jit
def _prefetch(weight, start, stop, LINES: tl.constexpr):
    """Ask L2 for weights while the kernel before this one is still running."""
    line: tl.constexpr = 1024 // weight.dtype.element_ty.primitive_bitwidth
    at = weight + tl.minimum(start + tl.arange(0, LINES) * line, stop - 1)
    tl.inline_asm_elementwise(
        "prefetch.global.L2 [$1]; mov.u32 $0, 0;", "=r,l", [at], tl.int32, is_pure=False, pack=1
    )


@triton.jit
def _product(x_rows, weight_rows, INPUTS: tl.constexpr, DEPTH: tl.constexpr, SPLIT: tl.constexpr):
    if SPLIT == 1:
        k = tl.arange(0, DEPTH)
        a, b = x_rows[:, None] + k, weight_rows[None, :] + k[:, None]
        total = tl.zeros([x_rows.shape[0], weight_rows.shape[0]], tl.float32)
    else:
        k = tl.arange(0, SPLIT)[:, None] * (DEPTH // SPLIT) + tl.arange(0, DEPTH // SPLIT)
        a, b = x_rows[None, :, None] + k[:, None, :], weight_rows[None, None, :] + k[:, :, None]
        total = tl.zeros([SPLIT, x_rows.shape[0], weight_rows.shape[0]], tl.float32)
    for start in range(0, INPUTS, DEPTH):
        total = tl.dot(tl.load(a + start), tl.load(b + start), total, input_precision="ieee")
    return total if SPLIT == 1 else tl.sum(total, 0)


@triton.jit
def _inverse_deviation(
    moments, rows, WIDTH: tl.constexpr, PARTS: tl.constexpr, POWER: tl.constexpr
):
    part = tl.arange(0, POWER)[None, :]
    at = moments + rows[:, None] * 2 * PARTS + part
    mean = tl.sum(tl.load(at, part < PARTS, 0), 1) / WIDTH
    square = tl.sum(tl.load(at + PARTS, part < PARTS, 0), 1) / WIDTH
    return tl.rsqrt(tl.maximum(square - mean * mean, 0) + _NORM_EPSILON)


@triton.jit
def _offer_best(best, y, columns, allowed):
    """An atomic maximum of the score's bits above the inverted id, so ties go to the lowest."""
    y = tl.where(allowed, y, float("-inf"))
    top = tl.max(y, 1)
    winner = tl.min(tl.where(y == top[:, None], columns, 0x7FFFFFFF), 1)
    bits = (top + 0.0).to(tl.int32, bitcast=True)
    ordered = tl.where(bits < 0, bits ^ 0x7FFFFFFF, bits).to(tl.int64)
    tl.atomic_max(best, (ordered << 32) | (0x7FFFFFFF - winner).to(tl.int64), sem="relaxed")


@triton.jit(do_not_specialize_on_alignment=["count", "hold_end"])
def _linear(
    x, weight, bias, output, exact, moments, count, hold_end,
    OUTPUTS: tl.constexpr, INPUTS: tl.constexpr, EPILOGUE: tl.constexpr,
    PARTS: tl.constexpr, PARTS_POWER: tl.constexpr, PREFETCH_LINES: tl.constexpr,
    ROWS: tl.constexpr, COLUMNS: tl.constexpr, DEPTH: tl.constexpr, SPLIT: tl.constexpr,
    CHAINED: tl.constexpr,
):  # fmt: skip
    # Neighbouring programs share the operand that is too large for L2.
    across: tl.constexpr = (OUTPUTS + COLUMNS - 1) // COLUMNS
    if EPILOGUE == "argmax":
        down = tl.num_programs(0) // across
        row_tile, column_tile = tl.program_id(0) % down, tl.program_id(0) // down
    else:
        row_tile, column_tile = tl.program_id(0) // across, tl.program_id(0) % across
    live = row_tile * ROWS < tl.load(count)
    if CHAINED and PREFETCH_LINES > 0:  # noqa: SIM102 (one test is made at compile time)
        if live:
            _prefetch(weight, column_tile * COLUMNS * INPUTS, OUTPUTS * INPUTS, PREFETCH_LINES)
    columns = column_tile * COLUMNS + tl.arange(0, COLUMNS)
    inside = (columns < OUTPUTS)[None, :]
    shift = tl.load(bias + columns[None, :], inside, 0)
    wait_for_inputs(CHAINED)
    if not live:
        return

    rows = row_tile.to(tl.int64) * ROWS + tl.arange(0, ROWS)
    at = rows[:, None] * OUTPUTS + columns
    early: tl.constexpr = ROWS * COLUMNS <= 4096  # Small tiles have registers to hide the load in.
    if EPILOGUE != "add":
        scale = _inverse_deviation(moments, rows, INPUTS, PARTS, PARTS_POWER)
    elif early:
        before = tl.load(exact + at, inside, 0)
    weight_rows = weight + tl.minimum(columns, OUTPUTS - 1) * INPUTS
    y = _product(x + rows * INPUTS, weight_rows, INPUTS, DEPTH, SPLIT)
    if EPILOGUE == "add":
        if not early:
            before = tl.load(exact + at, inside, 0)
        y = tl.where(inside, y + shift + before, 0)
        tl.store(exact + at, y, inside)
        tl.store(moments + rows * 2 * PARTS + column_tile, tl.sum(y, 1))
        tl.store(moments + rows * 2 * PARTS + PARTS + column_tile, tl.sum(y * y, 1))
    else:
        y = y * scale[:, None] + shift
    if EPILOGUE == "relu":
        y = tl.maximum(y, 0)
    if EPILOGUE == "gelu":
        y *= 0.5 + 0.5 * tl.erf(y * 0.5**0.5)
    if EPILOGUE == "argmax":
        _offer_best(output + rows, y, columns, inside & (columns >= _END + tl.load(hold_end)))
    else:
        tl.store(output + at, y, inside)


def project(stream: Stream, layer: Folded, output: Tensor, activation: str = "none") -> None:
    """output = activation(layer(norm(stream)))"""
    _launch(stream, stream.rounded, layer, output, activation)


def add_to_stream(stream: Stream, layer: Folded, x: Tensor) -> None:
    """stream += layer(x)"""
    _launch(stream, x, layer, stream.rounded, "add")


def offer_argmax(stream: Stream, layer: Folded, best: Tensor, hold_end: Tensor) -> None:
    """Raise `best` to the packed argmax of layer(norm(stream)). No logit is written out."""
    _launch(stream, stream.rounded, layer, best, "argmax", hold_end)


def _launch(
    stream: Stream,
    x: Tensor,
    layer: Folded,
    output: Tensor,
    epilogue: str,
    hold_end: Tensor | None = None,
) -> None:
    outputs, inputs = layer.weight.shape
    tile = choose_tile(stream.rows, outputs)
    depth = math.gcd(inputs, tile.depth // 2 if x.dtype == torch.float32 else tile.depth)
    split = min(tile.split, depth // 16)
    down, across = triton.cdiv(stream.rows, tile.rows), triton.cdiv(outputs, tile.columns)
    lines = triton.next_power_of_2(tile.columns * inputs * x.element_size() // 128)
    _linear[down * across,](
        x, layer.weight, layer.bias, output, stream.exact, stream.moments, stream.count, hold_end,
        outputs, inputs, epilogue, stream.parts, triton.next_power_of_2(stream.parts),
        lines if down <= 4 and outputs < 16384 else 0, tile.rows, tile.columns, depth, split,
        num_warps=tile.warps, num_stages=tile.stages, maxnreg=tile.registers, **chaining(),
    )  # fmt: skip
