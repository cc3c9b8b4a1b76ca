import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import normalize

from anchorkit.embeddings import csls


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 500))
def test_blocks_give_what_the_whole_matrix_does(sources, targets, block):
    torch.manual_seed(sources)
    x, y = normalize(torch.randn(sources, 8)), normalize(torch.randn(targets, 8))
    cosines = x @ y.T
    whole = 2 * cosines - cosines.topk(min(10, sources), 0).values.mean(0)
    whole -= cosines.topk(min(10, targets), 1).values.mean(1, keepdim=True)
    rows = list(range(0, sources, 2))
    usual, csls._BLOCK_SCORES = csls._BLOCK_SCORES, block
    try:
        scores, found = csls.nearest(x, y, 3, rows)
    finally:
        csls._BLOCK_SCORES = usual
    torch.testing.assert_close(scores, whole[rows].topk(min(3, targets)).values)
    torch.testing.assert_close(scores, whole[rows].gather(1, found))
