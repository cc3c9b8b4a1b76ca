"""The masked language model that pretrains an encoder: XLM on plain text, ACP on anchored."""

from dataclasses import dataclass

import torch
from torch import Tensor

from anchorkit.evaluation.criteria import Verdict
from anchorkit.kernels.cross_entropy import output_loss
from anchorkit.kernels.packing import Packed, pack
from anchorkit.kernels.tokens import padded
from anchorkit.model.transformer import Transformer
from anchorkit.symbols import BLANK, END, FIRST_PIECE, PAD, UNKNOWN
from anchorkit.training.pairs import Pairs
from anchorkit.training.texts import Text, Texts

PICKED, MASKED, RANDOM = 0.15, 0.8, 0.1  # The other tenth of the picked pieces stay as they are.
_UNPICKED = UNKNOWN  # Holds a target's place without being padding. No text has this id.
_HELD_OUT_SENTENCES = 300


@dataclass
class Masking:
    text: Text
    stream: int

    def share(self, progress: float) -> float:
        return 1

    def pairs(self, tokens: int) -> Pairs:
        return self.hide(self.text.batch(self.text.draw(tokens)))

    def hide(self, sentences: Tensor) -> Pairs:
        """Join sentences into streams. The target holds the pieces picked from the source."""
        flat, width = pack(sentences).tokens, self.stream - 1  # Each stream gets an end symbol.
        real = torch.nn.functional.pad(flat, (0, -len(flat) % width), value=PAD).view(-1, width)
        chance = torch.rand(real.shape, device=real.device).masked_fill(real <= END, 1) / PICKED
        random = torch.randint_like(real, FIRST_PIECE, len(self.text.anchorer.vocabulary))
        source = torch.where(chance < MASKED + RANDOM, random, real)
        source = source.masked_fill(chance < MASKED, BLANK)
        target = real.masked_fill((chance >= 1) & (real != PAD), _UNPICKED)
        return Pairs.of(source, target, self.text.language, self.text.language)


def masked_loss(
    model: Transformer, source: Packed, target: Packed, language: int, _: int, smoothing: float
) -> Tensor:
    """Mean cross-entropy of the picked pieces, from the encoder alone."""
    labels = target.tokens.masked_fill(target.tokens <= END, PAD)
    # Only these reach the output layer. A fixed number of them, with room to spare, suits a graph.
    room = int(1.3 * PICKED * len(labels)) + 32
    places = (labels == PAD).int().argsort(stable=True)[:room]
    hidden, labels = model.encode(source, language).index_select(0, places), labels[places]
    total = output_loss(hidden, model.embedding, model.output_bias[language], labels, smoothing)
    return total / (labels != PAD).sum().clamp(min=1)


class HeldOutPieces:
    """Judges pretraining: the chance, in percent, that it gives to a typical hidden piece."""

    def __init__(
        self, model: Transformer, texts: Texts, held_out: dict[str, list[list[int]]], stream: int
    ) -> None:
        self.model, self.batches = model, []
        for code, sentences in held_out.items():
            tokens = padded(sentences[:_HELD_OUT_SENTENCES]).to(model.device)
            for text in dict.fromkeys([texts.plain[code], texts.anchored[code]]):
                self.batches.append(Masking(text, stream).hide(text.anchor(tokens)))

    @torch.no_grad()
    def __call__(self, updates: int) -> Verdict:
        model = self.model.eval()
        losses = [
            masked_loss(model, pack(pairs.source), pack(pairs.target), pairs.source_language, 0, 0)
            for pairs in self.batches
        ]
        model.train()
        return Verdict("chance of a hidden piece", 100 * float((-torch.stack(losses).mean()).exp()))
