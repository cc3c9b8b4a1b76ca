"""Scores the network's translations as it trains, and keeps the best one in the model folder."""

import math
from functools import cache
from pathlib import Path
from textwrap import shorten
from typing import Any

from torch import Tensor

from anchorkit.evaluation.criteria import DevBleu, FluentRoundTrip, Verdict
from anchorkit.evaluation.faults import find_fault
from anchorkit.translator import Translator


class Best:
    def __init__(
        self, translator: Translator, criterion: DevBleu | FluentRoundTrip, out: Path
    ) -> None:
        assert translator.folder.network
        self.translator, self.criterion, self.out = translator, criterion, out
        self.folder, self.model = translator.folder, translator.folder.network.model
        self.score = -math.inf
        self._weights: dict[str, Tensor] = {}

    def validate(self, updates: int) -> Verdict:
        once = cache(self.translator.translate)
        score = self.criterion(lambda lines, to: once(tuple(lines), to))
        samples, faults, languages = [], [], self.translator.languages
        for source, target in (languages, languages[::-1]):
            lines = self.criterion.lines[source]
            translations, n = once(tuple(lines), target), updates % len(lines)
            samples += [f"    {shorten(lines[n], 200)}\n    -> {shorten(translations[n], 200)}"]
            if fault := find_fault(lines, translations, self.folder.lexicons[target]):
                faults.append(f"From {source} into {target}, the model {fault}.")
        kept = score >= self.score
        if kept:
            notes = {"updates": updates, self.criterion.name: score, "faults": faults}
            self.folder.training.update(notes)
            (self.folder.save_progress if self._weights else self.folder.save)(self.out)
            self.score = score
            self._weights = {k: v.to("cpu", copy=True) for k, v in self.model.state_dict().items()}
        return Verdict(self.criterion.name, score, kept, [*samples, *faults])

    def state(self) -> dict[str, Any]:
        return {"score": self.score, "weights": self._weights, "notes": self.folder.training}

    def restore(self, state: dict[str, Any]) -> None:
        """Put the folder back as it was then. This overwrites the network's weights."""
        self.score, self._weights = state["score"], state["weights"]
        self.folder.training = state["notes"]
        if self._weights:
            self.model.load_state_dict(self._weights)
            self.folder.save(self.out)
