import torch

from anchorkit.embeddings import ppmi_embeddings


def test_pieces_in_the_same_contexts_get_the_same_vector():
    torch.manual_seed(0)
    batch = torch.tensor([[20, 30, 21, 0], [20, 31, 21, 0], [22, 32, 23, 24]])
    vectors = ppmi_embeddings([batch], vocab_size=40, width=64)
    assert vectors[30] @ vectors[31] > 0.99 > 0.1 > abs(vectors[30] @ vectors[32])
    assert not vectors[0].any() and not vectors[39].any()


def test_a_wider_window_sees_across_padding_and_padding_is_no_context():
    batch = torch.tensor([[20, 0, 0, 0, 30], [20, 0, 0, 0, 31], [22, 0, 0, 0, 32]])
    vectors = ppmi_embeddings([batch], vocab_size=40, width=8, window=[1, 1, 1, 0.5], spare=8)
    assert vectors[30] @ vectors[31] > 0.99 > 0.1 > abs(vectors[30] @ vectors[32])
    assert not vectors[0].any()
