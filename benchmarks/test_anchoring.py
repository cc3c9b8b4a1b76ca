"""Anchoring a million sentences into padded batches, beside a Python dict and sentencepiece."""

import pytest
import sentencepiece
import torch

from anchorkit import Anchorer, Corpus, DeviceCorpus
from anchorkit.kernels.tokens import padded
from benchmarks.workloads import made_up_text, news_lengths

SENTENCES, BATCH = 1_000_000, 4000


@pytest.mark.parametrize("source", ["stored ids", "raw text"])
def test_anchoring(compare, tmp_path, source):
    # A tenth of the sentences, ten times over: the peer keeps nothing between them, and neither
    # does the kernel. Our tokeniser's cache of words is full long before the first tenth ends.
    text = made_up_text((news_lengths(SENTENCES // 10)[0] * 0.5 + 1).astype(int), words=30_000)
    vocabulary, find = text.vocabulary, text.dictionary.get
    batches = [text.lines[n : n + BATCH] for n in range(0, len(text.lines), BATCH)]
    anchorer = Anchorer(text.dictionary, vocabulary)
    pieces = sentencepiece.SentencePieceProcessor(model_proto=vocabulary.serialised)
    stored = Corpus.store(
        (vocabulary.encode(line, False) for line in text.lines), tmp_path / "text"
    )
    corpus, numbers = DeviceCorpus.of(stored), torch.arange(len(stored)).split(BATCH)
    width = 2 * corpus.longest

    def peer(n):
        lines = [" ".join([find(word, word) for word in line.split()]) for line in batches[n]]
        return padded(pieces.encode(lines, num_threads=torch.get_num_threads()))

    def from_stored(n):
        return anchorer.batch(corpus, numbers[n], width)

    def from_raw(n):
        return anchorer(padded([vocabulary.encode(line, False) for line in batches[n]]))

    def over_all(function):
        return lambda: [len(function(n)) for n in 10 * list(range(len(batches)))]

    expected = peer(0)
    assert torch.equal(from_raw(0), expected)
    assert torch.equal(from_stored(0)[:, : expected.shape[1]], expected)
    ours = {"stored ids": from_stored, "raw text": from_raw}[source]
    peers = {"dict + sentencepiece": over_all(peer)}
    compare(
        f"Anchoring, from {source}", over_all(ours), peers, SENTENCES, "sentences", 1, warm_up=False
    )
