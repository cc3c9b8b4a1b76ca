"""What the network is asked to learn. An objective turns text into pairs."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from anchorkit.decoding.greedy import GreedyDecoder
from anchorkit.kernels.noise import Noise
from anchorkit.training.pairs import Pairs
from anchorkit.training.texts import Text


class Objective(Protocol):
    def share(self, progress: float) -> float:
        """How much of its full number of updates it gets, as progress goes from 0 to 1."""

    def pairs(self, tokens: int) -> Pairs:
        """Fresh pairs, with about `tokens` on the target side."""


@dataclass
class Denoising:
    """Restore a sentence from a noisy copy."""

    text: Text
    noise: Noise

    def share(self, progress: float) -> float:
        # The usual recipes fade the loss like this. Fading the updates saves their time too.
        return float(np.interp(progress, [0, 1 / 3, 1], [1, 0.1, 0]))

    def pairs(self, tokens: int) -> Pairs:
        sentences, language = self.text.draw(tokens), self.text.language
        noisy, clean = self.text.batch(sentences, self.noise), self.text.batch(sentences)
        return Pairs.of(noisy, clean, language, language)


@dataclass
class BackTranslation:
    """Restore a sentence from the network's own translation of it."""

    text: Text
    through: int  # The language of the translation.
    decoder: GreedyDecoder

    def share(self, progress: float) -> float:
        return 1

    def pairs(self, tokens: int) -> Pairs:
        real = self.text.batch(self.text.draw(tokens))
        generated = self.decoder.decode(real, self.text.language, self.through)
        return Pairs.of(generated, real, self.through, self.text.language)


def anchored_training(
    views: list[tuple[Text, Text]], decoder: GreedyDecoder, noise: Noise
) -> list[Objective]:
    """In each view, anchored text and the other language's plain text teach each other."""
    sides = [(own, other) for view in views for own, other in (view, view[::-1])]
    return [
        *(Denoising(own, noise) for own, _ in sides),
        *(BackTranslation(own, other.language, decoder) for own, other in sides),
    ]
