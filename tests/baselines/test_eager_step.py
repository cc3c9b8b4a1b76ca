"""The peer's step does the same work as ours."""

import pytest
import torch

pytest.importorskip("transformers")

from anchorkit.symbols import PAD
from benchmarks.baselines.eager_step import EagerStep
from benchmarks.workloads import BackTranslationStep, made_up_text
from tests.models import random_model

OUTPUT_LENGTHS = [4, 9, 6]


@pytest.fixture(scope="module")
def text():
    return made_up_text([5, 8, 3], words=50)


def test_it_anchors_generates_and_scores_as_ours_does(text, tmp_path):
    model = random_model(vocab_size=len(text.vocabulary), dropout=0)
    ours = BackTranslationStep(model, text, OUTPUT_LENGTHS, tmp_path, "fp32")
    peer = EagerStep(model, text, OUTPUT_LENGTHS, "fp32")
    anchored = peer.anchor()
    assert torch.equal(anchored, ours.anchor())
    generated = peer.generate(anchored)
    assert (generated != PAD).sum(1).tolist() == OUTPUT_LENGTHS
    expected = model.loss(generated, anchored, 1, 0, smoothing=0.1)
    torch.testing.assert_close(peer.loss(generated, anchored), expected)


def test_a_step_changes_every_trainable_matrix(text):
    peer = EagerStep(random_model(vocab_size=len(text.vocabulary)), text, OUTPUT_LENGTHS)
    matrices = [p for p in peer.peer.parameters() if p.requires_grad and p.dim() == 2]
    before = [p.clone() for p in matrices]
    peer()
    assert matrices and not any(map(torch.equal, matrices, before))
