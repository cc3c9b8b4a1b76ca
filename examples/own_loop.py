"""Trains one view of anchored training in a plain PyTorch loop, on anchorkit's kernels."""

import random

import torch
from torch.nn.utils.rnn import pad_sequence

from anchorkit import (
    Anchorer,
    GreedyDecoder,
    ModelConfig,
    Noise,
    Transformer,
    Vocabulary,
    read_dictionary,
)
from anchorkit.demo import EXAMPLE


def main(steps: int = 300) -> list[float]:
    texts = [(EXAMPLE / f"mono.{code}").read_text("utf-8").splitlines() for code in ("fr", "en")]
    vocabulary = Vocabulary.from_lines(texts[0] + texts[1], size=1000)
    dictionary = read_dictionary(EXAMPLE / "dict.fr-en.tsv", "fr", "en")
    anchorers = Anchorer(dictionary, vocabulary), Anchorer({}, vocabulary)  # A(s), and plain t

    model = Transformer(ModelConfig.preset("tiny", vocab_size=len(vocabulary)))
    decoder = GreedyDecoder(model)  # It sees each update's weights by itself.
    optimiser, losses = torch.optim.Adam(model.parameters(), 1e-3), []
    for step in range(steps):
        own, other = step % 2, 1 - step % 2
        rows = [torch.tensor(vocabulary.encode(line)) for line in random.sample(texts[own], 32)]
        tokens = pad_sequence(rows, batch_first=True, padding_value=model.config.pad_id)
        real, noisy = anchorers[own](tokens), anchorers[own](tokens, Noise(), seed=step)
        generated = decoder.decode(real, own, other)
        loss = model.loss(noisy, real, own, own) + model.loss(generated, real, other, own)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


if __name__ == "__main__":
    losses = main()
    print(f"The loss fell from {losses[0]:.1f} to {losses[-1]:.1f}.")
