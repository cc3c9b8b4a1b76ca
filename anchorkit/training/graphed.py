"""Runs updates as CUDA graphs: one for each pair of languages and bucket of tokens."""

from collections.abc import Callable

import torch

from anchorkit.kernels.graphs import GraphCache, bucket
from anchorkit.kernels.packing import Packed, pack
from anchorkit.symbols import PAD
from anchorkit.training.pairs import Pairs


class GraphedUpdates:
    def __init__(
        self, step: Callable[[Packed, Packed, tuple[int, int]], None], device: torch.device
    ) -> None:
        self.step, self.graphs = step, GraphCache(device)
        self.sides = torch.zeros(2, 0, 0, dtype=torch.int64, device=device)
        self.rows = torch.zeros((), dtype=torch.int64, device=device)

    def clear(self) -> None:
        self.graphs.clear()

    def run(self, pairs: Pairs) -> None:
        rows, width = len(pairs), int(pairs.lengths.max())
        if rows > self.sides.shape[1] or width > self.sides.shape[2]:
            # With room to spare, since growing means capturing every graph again.
            shape = max(2 * rows, self.sides.shape[1]), max(4 * width, self.sides.shape[2])
            self.sides = self.sides.new_empty(2, *shape)
            self.clear()
        self.sides.fill_(PAD)
        for side, tokens in zip(self.sides, (pairs.source, pairs.target), strict=True):
            side[:rows, : min(width, tokens.shape[1])] = tokens[:, :width]
        self.rows.fill_(rows)

        size = bucket(max(pairs.tokens, 128), steps=4)
        languages = pairs.source_language, pairs.target_language

        def update() -> None:
            source, target = (pack(side, size, self.rows) for side in self.sides)
            self.step(source, target, languages)

        with torch.cuda.device(self.rows.device):
            self.graphs.run((languages, size), update)
