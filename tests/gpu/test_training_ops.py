"""Holds the Triton attention and loss, and their gradients, to the references."""

from importlib import import_module

import pytest
import torch

from anchorkit.kernels.attention import NativeAttention, reference_attention
from anchorkit.kernels.cross_entropy import NativeCrossEntropy, reference_output_loss
from anchorkit.kernels.packing import pack
from anchorkit.kernels.tokens import padded
from anchorkit.symbols import PAD
from tests.models import device_for

pytestmark = pytest.mark.triton
DEVICE = device_for("gpu")
# The interpreter's bf16 arithmetic is wrong, so that type is tested only on a card.
DTYPES = pytest.mark.parametrize(
    ("dtype", "tolerance"),
    [
        (torch.float32, 1e-5),
        (torch.float16, 2e-3),
        pytest.param(torch.bfloat16, 1.5e-2, marks=pytest.mark.gpu),
    ],
    ids=["fp32", "fp16", "bf16"],
)


def assert_same_with_gradients(ours, reference, inputs, tolerance):
    results = []
    for function, tensors in ((ours, inputs), (reference, [x.double() for x in inputs])):
        tensors = [x.detach().requires_grad_() for x in tensors]
        output = function(*tensors)
        weights = torch.linspace(0.5, 1.5, output.numel(), device=DEVICE).view(output.shape)
        results.append([output, *torch.autograd.grad((output * weights).sum(), tensors)])
    for got, expected in zip(*results, strict=True):
        assert (got - expected).norm() / expected.norm() < tolerance


@DTYPES
@pytest.mark.parametrize("kind", ["self", "causal", "cross"])
@pytest.mark.parametrize("size", [16, pytest.param(128, marks=pytest.mark.gpu)])
def test_attention(dtype, tolerance, kind, size):
    torch.manual_seed(0)
    queries = pack(padded([[20] * n for n in (3, 0, 40, 7)]).to(DEVICE), size=100)
    others = pack(padded([[20] * n for n in (35, 2, 1, 9)]).to(DEVICE))
    layout = queries, others if kind == "cross" else queries, kind == "causal"
    query = torch.randn(100, 3, 2, size, device=DEVICE, dtype=dtype)[:, 0]
    key_value = torch.randn(len(layout[1].tokens), 3, 2, size, device=DEVICE, dtype=dtype)[:, 1:]
    backend = import_module("anchorkit.kernels.gpu.attention")
    assert_same_with_gradients(
        lambda *x: NativeAttention.apply(backend, *x, *layout),
        lambda *x: reference_attention(*x, *layout),
        [query, key_value],
        tolerance,
    )


@DTYPES
@pytest.mark.parametrize(("size", "smoothing"), [(301, 0.0), (9000, 0.1)])
def test_cross_entropy(dtype, tolerance, size, smoothing):
    torch.manual_seed(0)
    labels = torch.tensor([size - 1, PAD, 20, 11], device=DEVICE)
    inputs = [
        torch.randn(*shape, device=DEVICE, dtype=dtype) for shape in ((4, 8), (size, 8), (size,))
    ]
    backend, linear = (
        import_module("anchorkit.kernels.gpu.cross_entropy"),
        torch.nn.functional.linear,
    )
    assert_same_with_gradients(
        lambda *x: NativeCrossEntropy.apply(backend, linear(*x), labels, smoothing),
        lambda *x: reference_output_loss(*x, labels, smoothing),
        inputs,
        2 * tolerance,
    )
