"""Holds a differentiable op to its reference."""

import torch

DTYPES = [torch.float32, torch.bfloat16]
# Of a tensor's largest value. Rounding once to bf16 moves a number by up to 2^-8 of itself.
TOLERANCES = {torch.float32: 1e-5, torch.bfloat16: 5e-3}


def output_and_gradients(op, *inputs):
    """The incoming gradient is seeded, and exact in bf16."""
    inputs = [x.detach().requires_grad_() for x in inputs]
    output = op(*inputs)
    incoming = torch.randn(output.shape, generator=torch.Generator().manual_seed(1)).bfloat16()
    return output.detach(), *torch.autograd.grad(output, inputs, incoming.to(output.dtype))


def assert_matches(op, reference, inputs, tolerance):
    """The reference runs in float64."""
    expected = output_and_gradients(reference, *(x.double() for x in inputs))
    for ours, exact in zip(output_and_gradients(op, *inputs), expected, strict=True):
        allowed = tolerance * float(exact.abs().max()) + 1e-6
        torch.testing.assert_close(ours.double(), exact.double(), rtol=0, atol=allowed)
