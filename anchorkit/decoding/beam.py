"""Beam search with a length penalty, over any engine's cached step."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from anchorkit.decoding.decoder import Decoder, drops_rows
from anchorkit.decoding.request import Request, make_request
from anchorkit.errors import InputError
from anchorkit.kernels.tokens import trim
from anchorkit.model.transformer import Transformer
from anchorkit.symbols import END, FIRST_START, PAD


class Hypotheses(NamedTuple):
    tokens: Tensor  # int64 [batch, n, time]
    scores: Tensor  # [batch, n]


class BeamDecoder(Decoder):
    """Keeps each sentence's `beam` likeliest beginnings, and returns the best that it finishes.

    A translation's score is its log-probability / length ** length_penalty, its end included in
    both. One that `max_length` cuts off has no end. A higher penalty favours longer output.
    """

    def __init__(
        self,
        model: Transformer,
        beam: int = 4,
        length_penalty: float = 1.0,
        precision: str = "fp32",
        backend: str = "auto",
        live: bool = True,
    ) -> None:
        widest = model.config.vocab_size - 1
        if not isinstance(beam, int) or not 1 <= beam <= widest:
            raise InputError(f"The beam must be a whole number from 1 to {widest}, not {beam!r}.")
        if not abs(length_penalty) <= 10:
            raise InputError(f"The length penalty must be -10 to 10, not {length_penalty}.")
        super().__init__(model, precision, backend, live)
        self.beam, self.length_penalty = beam, length_penalty

    @torch.no_grad()
    def n_best(
        self,
        source: Tensor,
        source_language: int = 0,
        target_language: int = 1,
        min_length: int = 0,
        max_length: int | Tensor | None = None,
    ) -> Hypotheses:
        """As `decode`, but `beam` translations a sentence, best first, with their scores.

        Where there are fewer, the rest are empty and score -inf.
        """
        request = make_request(
            self.model, source, source_language, target_language, min_length, max_length
        )
        with self.lock:
            return self._finish_all(request)

    def _search(self, request: Request) -> Tensor:
        return trim(self._finish_all(request).tokens[:, 0])

    def _finish_all(self, request: Request) -> Hypotheses:
        limits = request.source.new_tensor(request.limits)
        shape = len(limits), self.beam, int(request.limits.max(initial=0))
        scores = torch.full(shape[:2], -math.inf, device=limits.device)
        scores[:, 0].masked_fill_(limits == 0, 0)
        finished = Hypotheses(limits.new_full(shape, PAD), scores)
        if request.limits.any():
            self._run(request, limits, finished)
        return Hypotheses(trim(finished.tokens.where(scores[..., None] > -math.inf, PAD)), scores)

    def _run(self, request: Request, limits: Tensor, finished: Hypotheses) -> None:
        beam, device = self.beam, limits.device
        top = beam + 1  # So that a row can fill the beam even if END is among its best.
        steps = self.engine.steps(request, beam)
        parents = sentences = limits.nonzero()[:, 0]
        last = torch.full_like(sentences, FIRST_START + request.target_language)
        alive = Hypotheses(
            limits.new_empty(len(sentences), 1, 0), finished.scores.new_zeros(len(sentences), 1)
        )
        for position in range(finished.tokens.shape[2]):
            count, width = alive.scores.shape
            scores, ids = steps.advance(parents.flatten(), last.flatten(), top)
            scores = (alive.scores.reshape(-1, 1) + scores).view(count, -1)
            ids = ids.reshape(count, -1)
            penalty = (position + 1) ** self.length_penalty
            cut = (limits[sentences] <= position + 1)[:, None]

            # Of the best `beam` continuations, those that end or reach the limit are finished.
            best, _ = _extend(alive.tokens, scores, ids, beam)
            ends = best.tokens[:, :, -1] == END
            best.tokens[:, :, -1].masked_fill_(ends, PAD)
            closing = (best.scores / penalty).where(ends | cut, -math.inf)
            worst = _admit(finished, sentences, Hypotheses(best.tokens, closing))

            alive, origins = _extend(alive.tokens, scores.where(ids != END, -math.inf), ids, beam)
            parents = origins + width * torch.arange(count, device=device)[:, None]
            # A sentence is done once its best beginning, scored as it stands, would be left out.
            going = (alive.scores[:, :1] / penalty > worst) & ~cut
            alive = Hypotheses(alive.tokens, alive.scores.where(going, -math.inf))
            if drops_rows(position, device):
                kept = going.nonzero()[:, 0]
                if not len(kept):
                    return
                sentences, parents = sentences[kept], parents[kept]
                alive = Hypotheses(alive.tokens[kept], alive.scores[kept])
            last = alive.tokens[:, :, -1]


def _best(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Like topk along each row, but ties go to the first."""
    values, indices = scores.sort(dim=1, descending=True, stable=True)
    return values[:, :count], indices[:, :count]


def _pick(tokens: Tensor, indices: Tensor) -> Tensor:
    return tokens.gather(1, indices[:, :, None].expand(-1, -1, tokens.shape[2]))


def _extend(tokens: Tensor, scores: Tensor, ids: Tensor, count: int) -> tuple[Hypotheses, Tensor]:
    """The best continuations, and what each one continues. `ids` has as many for each beginning."""
    scores, chosen = _best(scores, count)
    origins = chosen // (ids.shape[1] // tokens.shape[1])
    extended = torch.cat([_pick(tokens, origins), ids.gather(1, chosen)[:, :, None]], dim=2)
    return Hypotheses(extended, scores), origins


def _admit(finished: Hypotheses, sentences: Tensor, new: Hypotheses) -> Tensor:
    """Keep the best of the finished and the new. Returns each sentence's worst score."""
    beam, longest = finished.tokens.shape[1:]
    padded = functional.pad(new.tokens, (0, longest - new.tokens.shape[2]), value=PAD)
    scores, chosen = _best(torch.cat([finished.scores[sentences], new.scores], dim=1), beam)
    finished.tokens[sentences] = _pick(torch.cat([finished.tokens[sentences], padded], 1), chosen)
    finished.scores[sentences] = scores
    return scores[:, -1:]
