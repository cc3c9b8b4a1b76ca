"""The engine's copy of the weights for one direction. It keeps its address when refreshed."""

from dataclasses import dataclass
from itertools import pairwise

import torch

from anchorkit.kernels.gpu.fold import Folded, fold
from anchorkit.model.layers import DecoderLayer, EncoderLayer
from anchorkit.model.transformer import Transformer


@dataclass(frozen=True)
class Block:
    """Attention or feed-forward: a normed product in, and a product back onto the stream."""

    inward: Folded
    outward: Folded


class Weights:
    def __init__(self, model: Transformer, dtype: torch.dtype) -> None:
        config, width = model.config, model.config.width
        self.model = model

        def empty(outputs: int, inputs: int = width) -> Folded:
            return Folded.empty(outputs, inputs, dtype, model.device)

        def blocks(*attentions: int) -> list[Block]:
            feed_forward = Block(empty(config.feed_forward), empty(width, config.feed_forward))
            return [*(Block(empty(n * width), empty(width)) for n in attentions), feed_forward]

        self.encoder = [blocks(3) for _ in range(config.layers)]
        self.decoder = [blocks(3, 1) for _ in range(config.layers)]
        self.cross = empty(config.layers * 2 * width)  # Every layer's keys and values at once.
        self.vocabulary = empty(config.vocab_size)
        self.source_language, self.target_language = torch.zeros(2, width, device=model.device)

        step = [*_in_order(self.decoder), self.vocabulary]
        for now, then in pairwise([*_in_order(self.encoder), self.cross, *step, step[0]]):
            now.following = then.weight

    def refresh(self, source_language: int, target_language: int) -> None:
        model, width = self.model, self.model.config.width
        decoder_layers = model.decoder_layers(target_language)
        layers: list[EncoderLayer | DecoderLayer]
        layers = [*model.encoder_layers(source_language), *decoder_layers]
        for layer, blocks in zip(layers, self.encoder + self.decoder, strict=True):
            _refresh_layer(layer, blocks)
        for n, layer in enumerate(decoder_layers):
            linear, rows = (
                layer.cross_attention.key_value,
                self.cross.rows(2 * n * width, 2 * width),
            )
            fold(rows, linear.weight, linear.bias, model.encoder_norm)
        bias = model.output_bias[target_language]
        fold(self.vocabulary, model.embedding, bias, model.decoder_norm)
        if model.language_embedding is not None:
            self.source_language.copy_(model.language_embedding[source_language])
            self.target_language.copy_(model.language_embedding[target_language])


def _in_order(layers: list[list[Block]]) -> list[Folded]:
    return [part for blocks in layers for block in blocks for part in (block.inward, block.outward)]


def _refresh_layer(layer: EncoderLayer | DecoderLayer, blocks: list[Block]) -> None:
    own, last = layer.self_attention, layer.feed_forward
    parts = [(own.norm, own.query_key_value, own.output), (last.norm, last.expand, last.output)]
    if isinstance(layer, DecoderLayer):
        cross = layer.cross_attention
        parts.insert(1, (cross.norm, cross.query, cross.output))
    for (norm, inward, outward), block in zip(parts, blocks, strict=True):
        fold(block.inward, inward.weight, inward.bias, norm)
        fold(block.outward, outward.weight, outward.bias)
