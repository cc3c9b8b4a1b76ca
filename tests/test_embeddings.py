import torch

from anchorkit.embeddings import ppmi_embeddings


def test_pieces_in_the_same_contexts_get_the_same_vector():
    torch.manual_seed(0)
    batch = torch.tensor([[20, 30, 21, 0], [20, 31, 21, 0], [22, 32, 23, 24]])
    vectors = ppmi_embeddings([batch], vocab_size=40, width=64)
    assert vectors[30] @ vectors[31] > 0.99 > 0.1 > abs(vectors[30] @ vectors[32])
    assert not vectors[0].any() and not vectors[39].any()
