import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from anchorkit.kernels.cpu import linear as backend
from anchorkit.kernels.linear import NativeLinear, linear, reference_linear
from tests.gradients import DTYPES, TOLERANCES, assert_matches, output_and_gradients


def example(rows, inputs, outputs, dtype=torch.float32):
    torch.manual_seed(0)
    return torch.randn(rows, inputs).to(dtype), torch.randn(outputs, inputs), torch.randn(outputs)


def check(inputs, precision):
    def rounded(x):  # As the kernel rounds a factor, and with a gradient that passes through.
        return x + (x.to(precision) - x).detach()

    assert_matches(
        lambda *inputs: NativeLinear.apply(backend, *inputs, precision),
        lambda x, weight, bias: reference_linear(rounded(x), rounded(weight), bias),
        inputs,
        TOLERANCES[precision],
    )


@pytest.mark.parametrize(
    "dtype, precision", [DTYPES[:1] * 2, DTYPES, DTYPES[1:] * 2], ids=["fp32", "mixed", "bf16"]
)
# The last three cut the depth or the columns of one of the three products into parts.
@pytest.mark.parametrize(
    "shape", [(1, 32, 32), (203, 96, 301), (1100, 32, 64), (9, 1056, 40), (5, 512, 2501)], ids=str
)
def test_it_matches_the_reference(instruction_set, shape, dtype, precision):
    check(example(*shape, dtype), precision)


@given(*[st.integers(1, 100)] * 3, st.sampled_from(DTYPES))
def test_any_shape_matches(rows, inputs, outputs, precision):
    check(example(rows, inputs, outputs), precision)


def test_views_match():
    x, weight, bias = example(40, 64, 64)
    check([x[::2, :32], weight.T[:, 32:], bias[:1].expand(64)], torch.float32)
    check([x[:1].expand(7, 64), weight[::2], bias[::2]], torch.bfloat16)


@pytest.mark.parametrize("lower", [None, torch.bfloat16, torch.float16])
@pytest.mark.parametrize("rows", [0, 5])
def test_it_follows_autocast(lower, rows):
    with torch.autocast("cpu", lower, enabled=lower is not None):
        results = [
            output_and_gradients(op, *example(rows, 32, 64)) for op in (linear, reference_linear)
        ]
    torch.testing.assert_close(*results, rtol=0.02, atol=0.1)


def test_a_weight_of_another_width_is_refused():
    x, weight, bias = example(4, 32, 32)
    with pytest.raises(ValueError, match="shapes"):
        NativeLinear.apply(backend, x, weight[:, :16], bias, torch.float32)
