"""The native CPU engine. csrc/cpu/decoding/ does the work."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from anchorkit import _cpu
from anchorkit.decoding.request import Request
from anchorkit.errors import InputError
from anchorkit.kernels.instruction_set import instruction_set
from anchorkit.kernels.tokens import trim
from anchorkit.model.transformer import Transformer
from anchorkit.symbols import FIRST_START, PAD


class CpuEngine:
    """With `screen=False`, greedy search scores the whole vocabulary in the given precision."""

    def __init__(
        self, model: Transformer, precision: str, live: bool = True, screen: bool = True
    ) -> None:
        formats, config = _cpu.Format.__members__, model.config
        if precision not in formats:
            raise InputError(f"The cpu backend has {', '.join(formats)}, not {precision!r}.")
        self.model, self.live = model, live
        self._check_device()
        self.instruction_set = instruction_set()
        shape = (config.vocab_size, config.width, config.heads, config.feed_forward, config.layers)
        options = (self.instruction_set, formats[precision], live, screen)
        self.native = _cpu.Decoder(*shape, config.activation == "gelu", *options)
        self._weights: dict[tuple[int, int], list[np.ndarray]] = {}

    def greedy(self, request: Request) -> Tensor:
        output = np.full((len(request.limits), request.limits.max()), PAD, np.int64)
        start = FIRST_START + request.target_language
        threads = torch.get_num_threads()
        self.native.greedy(threads, self._job(request), start, request.limits, output)
        return trim(torch.from_numpy(output)).contiguous()

    def steps(self, request: Request, beams: int) -> "CpuSteps":
        """Good until this engine's next call."""
        self.native.start(torch.get_num_threads(), self._job(request))
        return CpuSteps(self.native)

    def _job(self, request: Request) -> tuple[Any, ...]:
        languages = request.source_language, request.target_language
        if self.live:
            self._weights.clear()  # A parameter may have been replaced, not just changed.
        if languages not in self._weights:
            self._check_device()
            self._weights[languages] = list_weights(self.model, *languages)
        weights, layer_ids = self._weights[languages], _number_layers(self.model, *languages)
        source = request.source.contiguous().numpy()
        return weights, layer_ids, source, request.lengths, request.min_length

    def _check_device(self) -> None:
        if self.model.device.type != "cpu":
            raise InputError(
                f"The cpu backend can't run a model on {self.model.device}. Call model.cpu()."
            )


class CpuSteps:
    def __init__(self, native: Any) -> None:
        self.native = native

    def advance(self, parents: Tensor, tokens: Tensor, top: int) -> tuple[Tensor, Tensor]:
        rows = parents.contiguous().numpy(), tokens.contiguous().numpy()
        scores, ids = self.native.advance(torch.get_num_threads(), *rows, top)
        return torch.from_numpy(scores), torch.from_numpy(ids)


def list_weights(model: Transformer, source: int, target: int) -> list[np.ndarray]:
    """Views of one direction's weights, in the order of csrc/cpu/decoding/weights.cpp."""
    tensors = [model.embedding, model.sinusoids, model.output_bias[target]]
    for language, modules in (
        (source, [*model.encoder_layers(source), model.encoder_norm]),
        (target, [*model.decoder_layers(target), model.decoder_norm]),
    ):
        shifts = model.language_embedding
        tensors.append(torch.zeros(model.config.width) if shifts is None else shifts[language])
        tensors += [parameter for module in modules for parameter in module.parameters()]
    return [tensor.detach().float().contiguous().numpy() for tensor in tensors]


def _number_layers(model: Transformer, source: int, target: int) -> list[int]:
    """Directions that share a layer give it the same number, and so share its packed copy."""
    layers = [
        *model.first_encoder,
        *model.shared_encoder,
        *model.shared_decoder,
        *model.last_decoder,
    ]
    return [layers.index(n) for n in (*model.encoder_layers(source), *model.decoder_layers(target))]
