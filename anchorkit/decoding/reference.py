"""The plain PyTorch engine, which the native ones are held to. It runs on any device."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor
from torch.nn import functional

from anchorkit.decoding.request import Request
from anchorkit.errors import InputError
from anchorkit.kernels.packing import pack
from anchorkit.kernels.tokens import trim
from anchorkit.model.transformer import Transformer
from anchorkit.symbols import END, FIRST_START, PAD

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def ban(logits: Tensor, position: int, min_length: int) -> Tensor:
    logits[:, : END + (position < min_length)] = -torch.inf
    return logits


class ReferenceEngine:
    def __init__(self, model: Transformer, precision: str) -> None:
        if precision not in DTYPES:
            raise InputError(f"The reference backend has {', '.join(DTYPES)}, not {precision!r}.")
        self.model, self.dtype = model, DTYPES[precision]

    def steps(self, request: Request, beams: int) -> "ReferenceSteps":
        return ReferenceSteps(self.model, self.dtype, request)

    def greedy(self, request: Request) -> Tensor:
        steps = self.steps(request, 1)
        limits = request.source.new_tensor(request.limits)
        output = limits.new_full((len(limits), int(limits.max())), PAD)
        parents = sentences = limits.nonzero()[:, 0]
        tokens = torch.full_like(sentences, FIRST_START + request.target_language)
        while len(sentences):
            tokens = steps.logits(parents, tokens).argmax(1)
            output[sentences, steps.position - 1] = tokens.masked_fill(tokens == END, PAD)
            parents = ((tokens != END) & (limits[sentences] > steps.position)).nonzero()[:, 0]
            sentences, tokens = sentences[parents], tokens[parents]
        return trim(output)


class ReferenceSteps:
    def __init__(self, model: Transformer, dtype: torch.dtype, request: Request) -> None:
        self.model, self.dtype, self.request = model, dtype, request
        self.layers = model.decoder_layers(request.target_language)
        self.position = 0
        with self._precision():
            memory, self.visible = self._encode()
            # Both hold [rows, time, 2 * width] for each layer: keys, then values.
            self.cross = [layer.cross_attention.key_value(memory) for layer in self.layers]
        self.cache = [key_value[:, :0] for key_value in self.cross]

    def advance(self, parents: Tensor, tokens: Tensor, top: int) -> tuple[Tensor, Tensor]:
        best = self.logits(parents, tokens).log_softmax(1).topk(top)
        return best.values, best.indices

    def logits(self, parents: Tensor, tokens: Tensor) -> Tensor:
        model, language, width = self.model, self.request.target_language, self.model.config.width
        self.visible = self.visible[parents]
        with self._precision():
            x = model.embed(tokens, torch.full_like(tokens, self.position), language)[:, None]
            for n, layer in enumerate(self.layers):
                own, cross = layer.self_attention, layer.cross_attention
                query, key_value = own.query_key_value(own.norm(x)).split([width, 2 * width], 2)
                self.cache[n] = torch.cat([self.cache[n][parents], key_value], dim=1)
                self.cross[n] = self.cross[n][parents]
                x = x + own.output(self._attend(query, self.cache[n], None))
                query = cross.query(cross.norm(x))
                x = x + cross.output(self._attend(query, self.cross[n], self.visible))
                x = x + layer.feed_forward(x)
            hidden = model.decoder_norm(x[:, 0])
            logits = functional.linear(hidden, model.embedding, model.output_bias[language]).float()
        self.position += 1
        return ban(logits, self.position - 1, self.request.min_length)

    def _encode(self) -> tuple[Tensor, Tensor]:
        model, language, width = self.model, self.request.source_language, self.model.config.width
        packed = pack(self.request.source)
        source = functional.pad(self.request.source, (0, 1), value=PAD)
        source[packed.sentences, packed.positions] = packed.tokens  # Now closed by END.
        visible = (source != PAD)[:, None, None, :]
        x = model.embed(source, torch.arange(source.shape[1], device=source.device), language)
        for layer in model.encoder_layers(language):
            own = layer.self_attention
            query, key_value = own.query_key_value(own.norm(x)).split([width, 2 * width], 2)
            x = x + own.output(self._attend(query, key_value, visible))
            x = x + layer.feed_forward(x)
        return model.encoder_norm(x), visible

    def _attend(self, query: Tensor, key_value: Tensor, visible: Tensor | None) -> Tensor:
        heads = self.model.config.heads
        query, key, value = (
            part.unflatten(2, (heads, -1)).transpose(1, 2)
            for part in (query, *key_value.chunk(2, dim=2))
        )
        mixed = functional.scaled_dot_product_attention(query, key, value, attn_mask=visible)
        return mixed.transpose(1, 2).flatten(2)

    @contextmanager
    def _precision(self) -> Iterator[None]:
        lower = self.dtype != torch.float32
        kind, dtype = self.model.device.type, self.dtype if lower else None
        with torch.no_grad(), torch.autocast(kind, dtype, enabled=lower, cache_enabled=False):
            yield
