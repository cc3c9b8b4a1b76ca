from dataclasses import replace
from functools import partial

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from anchorkit.kernels.attention import attention, reference_attention
from anchorkit.kernels.packing import pack
from anchorkit.kernels.tokens import padded
from anchorkit.model.config import HEAD_SIZES
from anchorkit.symbols import FIRST_PIECE
from tests.gradients import DTYPES, TOLERANCES, assert_matches


def sentences(lengths, filler=0):
    tokens = padded([[FIRST_PIECE] * length for length in lengths])
    return pack(tokens, sum(lengths) + len(lengths) + filler)


def check(queries, keys, causal, size=16, dtype=torch.float32, spread=1):
    torch.manual_seed(0)
    query = (spread * torch.randn(len(queries.tokens), 3, 2, size)).to(dtype)[:, 0]  # Strided.
    key_value = torch.randn(len(keys.tokens), 2, 2, size).to(dtype)
    ours, reference = (
        partial(op, queries=queries, keys=keys, causal=causal)
        for op in (attention, reference_attention)
    )
    assert_matches(ours, reference, [query, key_value], spread * TOLERANCES[dtype])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("size", HEAD_SIZES)
def test_it_matches_the_reference(instruction_set, size, dtype):
    target, source = sentences([0, 15, 16, 40, 3], filler=5), sentences([7, 33, 0, 15, 2], filler=2)
    check(source, source, False, size, dtype)
    check(target, target, True, size, dtype)
    check(target, source, False, size, dtype)


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)), min_size=1, max_size=5))
def test_any_lengths_match(lengths):
    target, source = map(sentences, zip(*lengths, strict=True))
    check(target, target, True)
    check(target, source, False)


def test_the_longest_sentence_and_large_scores_match():
    check(sentences([1023]), sentences([1023]), True)
    check(sentences([20]), sentences([9]), False, spread=100)


def test_rows_that_are_left_out_give_zeros():
    packed = pack(torch.full((4, 3), FIRST_PIECE), 12, rows=torch.tensor(2))
    check(packed, packed, True)


@pytest.mark.parametrize(
    "offsets", [[0, 4, 9, 9], [0, 6, 4, 8], [-1, 4, 8, 8], [2, 4, 8, 8], [0, 8, 8], []]
)
def test_offsets_that_do_not_fit_are_refused(offsets):
    good = sentences([3, 3])
    bad = replace(good, offsets=torch.tensor(offsets, dtype=torch.int64))
    for layout in (good, bad), (bad, good):
        with pytest.raises(ValueError, match=r"offsets|same sentences"):
            attention(torch.zeros(8, 2, 16), torch.zeros(8, 2, 2, 16), *layout)


def test_keys_of_another_width_are_refused():
    with pytest.raises(ValueError, match="same heads"):
        attention(torch.zeros(4, 2, 16), torch.zeros(4, 2, 1, 16), *[sentences([3])] * 2)
