"""The usual back-translation step: a Python dict, transformers' `generate` and an eager update."""

import sentencepiece
import torch

from anchorkit.kernels.tokens import padded, trim
from anchorkit.symbols import PAD
from benchmarks.baselines.huggingface import close, generate, to_transformers

PART = 128


class EagerStep:
    """Does the work of workloads.BackTranslationStep, on a copy of the model.

    The copy has one direction's layers and uses them both ways, which costs the same.
    """

    def __init__(self, model, text, output_lengths, precision="bf16", smoothing=0.1, clip=5.0):
        self.peer, self.text = to_transformers(model, 1, 0).train(), text
        self.pieces = sentencepiece.SentencePieceProcessor(model_proto=text.vocabulary.serialised)
        self.limits = torch.as_tensor(output_lengths, device=model.device)
        self.longest = int(self.limits.max())
        self.lower_precision, self.smoothing, self.clip = precision == "bf16", smoothing, clip
        self.optimiser = torch.optim.Adam(self.peer.parameters(), 1e-4, (0.9, 0.98), fused=True)

    def anchor(self):
        find = self.text.dictionary.get
        lines = [" ".join(find(word, word) for word in line.split()) for line in self.text.lines]
        return padded(self.pieces.encode(lines, num_threads=1)).to(self.peer.device)

    def generate(self, anchored):
        with self._autocast():  # It casts each weight once, and keeps the copy for every step.
            tokens = generate(self.peer, anchored, self.longest, self.longest)
        positions = torch.arange(self.longest, device=tokens.device)
        return tokens.masked_fill(positions >= self.limits[:, None], PAD)

    def update(self, generated, anchored):
        self.optimiser.zero_grad()
        # A large batch goes in parts of like length, which saves padding and fits in memory.
        parts = [(generated, anchored)]
        if len(anchored) > PART:
            order = (anchored != PAD).sum(1).argsort().split(PART)
            parts = [(trim(generated[rows]), trim(anchored[rows])) for rows in order]
        for source, target in parts:
            share = (close(target) != PAD).sum() / (close(anchored) != PAD).sum()
            (self.loss(source, target) * share).backward()
        torch.nn.utils.clip_grad_norm_(self.peer.parameters(), self.clip, foreach=True)
        self.optimiser.step()

    def loss(self, source, target):
        source, labels = close(source), close(target)
        previous = self.peer.prepare_decoder_input_ids_from_labels(labels)
        with self._autocast():
            logits = self.peer(source, source != PAD, previous, use_cache=False).logits
            return torch.nn.functional.cross_entropy(
                logits.flatten(0, 1),
                labels.flatten(),
                ignore_index=PAD,
                label_smoothing=self.smoothing,
            )

    def __call__(self):
        anchored = self.anchor()
        self.update(self.generate(anchored), anchored)

    def _autocast(self):
        return torch.autocast(self.peer.device.type, torch.bfloat16, self.lower_precision)
