"""One back-translation step on the CPU (anchor, refresh, generate, update), and the update."""

import numpy as np
import pytest
import torch

from anchorkit import ModelConfig, Transformer
from anchorkit.kernels.devices import fast_precision
from benchmarks.workloads import BackTranslationStep, made_up_text, news_lengths

pytest.importorskip("transformers")

from benchmarks.baselines.eager_step import EagerStep

BATCH = 32
PRECISION = fast_precision(torch.device("cpu"))
PIECES = {"tiny": 4032, "small": 4032, "base": 60_000}
ROUNDS = {"tiny": 15, "small": 9, "base": 3}


def both_steps(preset, lengths, folder):
    """Ours, the peer's, and the tokens that each generates."""
    sources, outputs = news_lengths(BATCH) if lengths == "news" else np.full((2, BATCH), lengths)
    torch.manual_seed(0)
    model = Transformer(ModelConfig.preset(preset, PIECES[preset]))
    text = made_up_text(sources, words=500, pieces=3000)  # Fits the smallest vocabulary.
    ours = BackTranslationStep(model, text, outputs, folder, PRECISION)
    return ours, EagerStep(model, text, outputs, PRECISION), outputs.sum()


@pytest.mark.parametrize(
    "preset, lengths",
    [
        ("base", 25),
        ("small", 25),
        ("small", "news"),
        pytest.param("base", "news", marks=pytest.mark.full),
    ],
)
def test_cpu_backtranslation_step(compare, tmp_path, preset, lengths):
    ours, peer, tokens = both_steps(preset, lengths, tmp_path)
    title = f"CPU back-translation step, {preset}, {PRECISION}, batch {BATCH}, length {lengths}"
    compare(title, ours, {"eager loop": peer}, tokens, rounds=ROUNDS[preset])


# With the end symbol, length 15 makes the 512 tokens of the default recipe.
@pytest.mark.parametrize("preset, length", [("base", 25), ("small", 15), ("tiny", 15)])
def test_cpu_update(compare, tmp_path, preset, length):
    ours, peer, tokens = both_steps(preset, length, tmp_path)
    anchored = ours.anchor()
    batch = ours.generate(anchored), anchored
    title = f"CPU update, {preset}, {PRECISION}, batch {BATCH}, length {length}"
    peers = {"eager loop": lambda: peer.update(*batch)}
    compare(title, lambda: ours.update(*batch), peers, tokens, rounds=ROUNDS[preset])
