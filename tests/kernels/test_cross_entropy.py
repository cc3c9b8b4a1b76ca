from functools import partial

import pytest
import torch

from anchorkit.kernels.cross_entropy import output_loss, reference_output_loss
from anchorkit.symbols import PAD
from tests.gradients import DTYPES, TOLERANCES, assert_matches


def example(vocab_size, rows=37):
    torch.manual_seed(0)
    labels = torch.randint(vocab_size, (rows,))
    labels[:3] = torch.tensor([PAD, 1, vocab_size - 1])
    return [torch.randn(rows, 32), torch.randn(vocab_size, 32) / 4, torch.randn(vocab_size)], labels


def check(inputs, labels, smoothing, tolerance, dtype=torch.float32):
    def ours(*inputs):
        with torch.autocast("cpu", enabled=dtype == torch.bfloat16):
            return output_loss(*inputs, labels, smoothing)

    reference = partial(reference_output_loss, labels=labels, smoothing=smoothing)
    assert_matches(ours, reference, inputs, tolerance)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("smoothing", [0, 0.3])
@pytest.mark.parametrize("vocab_size", [3, 64, 301])
def test_it_matches_the_reference(instruction_set, vocab_size, smoothing, dtype):
    # The factors, the logits and their gradient are each rounded.
    check(*example(vocab_size), smoothing, 3 * TOLERANCES[dtype], dtype)


def test_logits_far_from_zero_and_banned_pieces_do_no_harm():
    (hidden, weight, bias), labels = example(301)
    for shift in (-200, 200):
        check([hidden, weight, bias + shift], labels, 0.1, 1e-4)
    bias[PAD] = -torch.inf
    check([hidden, weight, bias], labels, 0, 1e-5)


def test_a_nan_reaches_the_loss_and_the_gradient(instruction_set):
    (hidden, weight, bias), labels = example(301)
    bias[5] = torch.nan
    loss = output_loss(hidden.requires_grad_(), weight, bias, labels, 0)
    loss.backward()
    assert loss.isnan() and hidden.grad.isnan().any()


@pytest.mark.parametrize("label", [-1, 64])
def test_a_label_outside_the_vocabulary_is_refused(label):
    inputs, labels = example(64)
    labels[-1] = label
    with pytest.raises(ValueError, match="labels must be 0 to 63"):
        output_loss(*inputs, labels, 0)


def test_a_second_backward_is_an_error_since_the_logits_are_gone():
    inputs, labels = example(64)
    loss = output_loss(*(x.requires_grad_() for x in inputs), labels, 0)
    loss.backward(retain_graph=True)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()
