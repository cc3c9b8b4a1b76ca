"""Seeded top-k sampling, over any engine's cached step."""

import math

import torch
from torch import Tensor

from anchorkit.decoding.decoder import Decoder, drops_rows
from anchorkit.decoding.request import Request
from anchorkit.errors import InputError
from anchorkit.kernels.tokens import trim
from anchorkit.model.transformer import Transformer
from anchorkit.symbols import END, FIRST_START, PAD


class SamplingDecoder(Decoder):
    """Draws each token from the `top_k` likeliest. A lower `temperature` favours the first.

    Each call makes new draws. The same seed and calls give the same ones, on any device.
    """

    def __init__(
        self,
        model: Transformer,
        top_k: int = 10,
        temperature: float = 1.0,
        seed: int = 0,
        precision: str = "fp32",
        backend: str = "auto",
        live: bool = True,
    ) -> None:
        if not isinstance(top_k, int) or top_k < 1:
            raise InputError(f"top_k must be a whole number, at least 1, not {top_k!r}.")
        if not 0 < temperature < math.inf:
            raise InputError(f"The temperature must be above 0, not {temperature}.")
        super().__init__(model, precision, backend, live)
        self.top_k, self.temperature = min(top_k, model.config.vocab_size), temperature
        self.generator = torch.Generator().manual_seed(seed)

    def _search(self, request: Request) -> Tensor:
        device, shape = request.source.device, (len(request.limits), int(request.limits.max()))
        draws = torch.rand(shape, generator=self.generator).to(device)
        limits = request.source.new_tensor(request.limits)
        output = limits.new_full(shape, PAD)
        steps = self.engine.steps(request, 1)
        parents = sentences = limits.nonzero()[:, 0]
        tokens = torch.full_like(sentences, FIRST_START + request.target_language)
        going = torch.ones_like(sentences, dtype=torch.bool)
        for position in range(shape[1]):
            scores, ids = steps.advance(parents, tokens, self.top_k)
            cumulative = ((scores - scores[:, :1]) / self.temperature).exp().cumsum(1)
            drawn = draws[sentences, position, None] * cumulative[:, -1:]
            tokens = ids.gather(1, (cumulative < drawn).sum(1, keepdim=True))[:, 0]
            going &= tokens != END
            output[sentences, position] = tokens.where(going, PAD)
            going &= limits[sentences] > position + 1
            if drops_rows(position, device):
                parents = going.nonzero()[:, 0]
                sentences, tokens, going = sentences[parents], tokens[parents], going[parents]
                if not len(parents):
                    break
            else:
                parents = torch.arange(len(sentences), device=device)
        return trim(output)
