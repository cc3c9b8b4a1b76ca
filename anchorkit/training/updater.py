"""One update: forward, backward, clip, step. Nothing in it waits for the device."""

import math
from collections.abc import Iterable

import torch

from anchorkit.kernels.cpu.allocator import keep_freed_memory
from anchorkit.kernels.dispatch import triton_runs_on
from anchorkit.kernels.packing import Packed, pack
from anchorkit.model.transformer import Transformer
from anchorkit.training.graphed import GraphedUpdates
from anchorkit.training.pairs import Pairs

# Source, target, and the share of the update's target tokens that they hold.
Part = tuple[Packed, Packed, float]


class Updater:
    def __init__(
        self, model: Transformer, precision: str, smoothing: float = 0.1, clip: float = 5.0
    ) -> None:
        self.model, self.smoothing, self.clip = model.train(), smoothing, clip
        self.lower_precision = precision == "bf16"
        on_gpu = model.device.type == "cuda"
        if not on_gpu:
            keep_freed_memory()
        self._rate = torch.zeros((), device=model.device)
        self.optimiser = torch.optim.Adam(
            model.parameters(), self._rate, betas=(0.9, 0.98), fused=True, capturable=on_gpu
        )
        graphed = triton_runs_on(model.device)  # The reference attention waits for the device.
        self._graphs = GraphedUpdates(self._step_on_one, model.device) if graphed else None
        self._fits = math.inf  # Tokens that memory has room for, as far as is known.
        self._loss_sum, self._losses = torch.zeros((), device=model.device), 0

    def update(self, pairs: Pairs, rate: float) -> None:
        self._rate.fill_(rate)
        while not self._try(pairs):
            # Out here, the failed attempt's tensors are no longer held by its exception.
            self._fits = min(self._fits, pairs.tokens) // 2
            if self._graphs:
                self._graphs.clear()
        self._losses += 1

    def mean_loss(self) -> float:
        """Since the last call."""
        mean = float(self._loss_sum) / max(1, self._losses)
        self._loss_sum.zero_()
        self._losses = 0
        return mean

    def _try(self, pairs: Pairs) -> bool:
        try:
            if self._graphs and pairs.tokens <= self._fits:
                self._graphs.run(pairs)
            else:
                self._step(self._parts(pairs), (pairs.source_language, pairs.target_language))
        except torch.OutOfMemoryError:
            if self._fits <= pairs.lengths.max():
                raise
            return False
        return True

    def _parts(self, pairs: Pairs) -> Iterable[Part]:
        for part in [pairs] if pairs.tokens <= self._fits else pairs.cut(int(self._fits)):
            sources, targets = part.lengths.sum(1).tolist()
            share = targets / int(pairs.lengths[1].sum())
            yield pack(part.source, sources), pack(part.target, targets), share

    def _step_on_one(self, source: Packed, target: Packed, languages: tuple[int, int]) -> None:
        self._step([(source, target, 1)], languages)

    def _step(self, parts: Iterable[Part], languages: tuple[int, int]) -> None:
        self.optimiser.zero_grad()
        kind, total = self.model.device.type, torch.zeros_like(self._loss_sum)
        for source, target, share in parts:
            with torch.autocast(kind, torch.bfloat16, self.lower_precision, cache_enabled=False):
                loss = self.model.loss(source, target, *languages, self.smoothing) * share
            loss.backward()
            total += loss.detach()
        self.apply_gradients()
        self._loss_sum += total.nan_to_num(0, 0, 0)

    def apply_gradients(self) -> None:
        gradients = [p.grad for p in self.model.parameters() if p.grad is not None]
        norm = torch.nn.utils.get_total_norm(gradients)
        # Fused Adam reads these two, as it does for GradScaler. So clipping takes no pass of its
        # own, and a non-finite gradient is skipped on the device.
        vars(self.optimiser).update(
            grad_scale=(norm / self.clip).clamp(min=1), found_inf=(~norm.isfinite()).float()
        )
        self.optimiser.step()
