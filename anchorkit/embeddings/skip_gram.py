"""The paper's initial embeddings: skip-gram on the pieces of all the texts together."""

from collections.abc import Iterable

import torch
from torch import Tensor

from anchorkit.kernels.dropout import new_seed
from anchorkit.kernels.tokens import unpadded


def skip_gram_embeddings(batches: Iterable[Tensor], vocab_size: int, width: int) -> Tensor:
    """Rows have length 1, or 0 for unseen pieces. The batches are padded [sentences, time]."""
    from gensim.models import Word2Vec

    batches = list(batches)
    sentences = [ids for batch in batches for ids in unpadded(batch)]
    learnt = Word2Vec(
        [sentences[n] for n in torch.randperm(len(sentences)).tolist()],
        vector_size=width,
        sg=1,
        window=5,
        negative=10,
        epochs=10,
        min_count=1,
        workers=1,  # With more, the result differs from run to run.
        seed=new_seed() % 2**31,
    ).wv
    vectors = torch.zeros(vocab_size, width)
    vectors[learnt.index_to_key] = torch.from_numpy(learnt.get_normed_vectors())
    return vectors.to(batches[0].device)
