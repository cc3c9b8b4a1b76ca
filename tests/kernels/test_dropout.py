import pytest
import torch

from anchorkit.kernels.dropout import dropout, reference_dropout
from anchorkit.kernels.instruction_set import VARIABLE
from tests.gradients import DTYPES, TOLERANCES, assert_matches


def seeded(x, residual=None, rate=0.25, seed=0):
    torch.manual_seed(seed)
    return dropout(x, rate, residual)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("width", [5, 64, 70])
def test_both_passes_apply_one_mask(instruction_set, width, dtype):
    kept = seeded(torch.ones(40, width)) != 0
    x, residual = torch.randn(40, width).to(dtype), torch.randn(40, width)
    assert_matches(seeded, lambda x: x * kept / 0.75, [x], TOLERANCES[dtype])
    assert_matches(seeded, lambda x, r: r + x * kept / 0.75, [x, residual], TOLERANCES[dtype])
    assert seeded(x, residual).dtype == reference_dropout(x, 0.25, residual).dtype


@pytest.mark.parametrize("rate", [0.02, 0.1, 0.5])
def test_numbers_are_dropped_independently_at_the_rate(rate):
    ones = torch.ones(1000, 256)
    first, second = seeded(ones, rate=rate), dropout(ones, rate)
    spread = (rate * (1 - rate)) ** 0.5
    scores, later = (((x == 0).double() - rate) / spread for x in (first, second))
    products = [scores * other for other in (later, scores.roll(1, 0), scores.roll(1, 1))]
    for values in scores, *products:
        assert values.mean().abs() * values.numel() ** 0.5 < 4  # Standard errors.
    for axis in 0, 1:
        assert (scores.mean(axis) * scores.shape[axis] ** 0.5).std() == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("rate", [0, 1])
def test_the_extreme_rates_match_the_reference(rate):
    x, residual = torch.randn(2, 50, 32)
    assert torch.equal(dropout(x, rate, residual), reference_dropout(x, rate, residual))


def test_the_seed_alone_decides_the_mask(instruction_set, monkeypatch):
    ones = torch.ones(50, 70)
    here = seeded(ones)
    monkeypatch.setenv(VARIABLE, "portable")
    assert torch.equal(here, seeded(ones))
    assert not torch.equal(here, seeded(ones, seed=1))


def test_a_residual_of_another_shape_is_refused():
    with pytest.raises(ValueError, match="shapes"):
        seeded(torch.ones(4, 32), torch.ones(3, 32))
