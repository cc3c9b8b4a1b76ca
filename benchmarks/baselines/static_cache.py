"""A good PyTorch decoder: bf16 weights, a static cache, SDPA, and CUDA graphs for everything."""

import copy

import torch
from torch.nn import functional

from anchorkit.symbols import END, FIRST_START, PAD
from benchmarks.baselines.huggingface import close


def _heads(x, heads):
    return x.unflatten(2, (heads, -1)).transpose(1, 2)


def _attend(block, query, key, value, mask):
    mixed = functional.scaled_dot_product_attention(query, key, value, attn_mask=mask)
    return block.output(mixed.transpose(1, 2).flatten(2))


def _feed_forward(block, x, activation):
    return block.output(getattr(functional, activation)(block.expand(block.norm(x))))


def _encoder_layer(layer, x, mask, activation):
    own = layer.self_attention
    projected = (_heads(part, own.heads) for part in own.query_key_value(own.norm(x)).chunk(3, 2))
    x = x + _attend(own, *projected, mask)
    return x + _feed_forward(layer.feed_forward, x, activation)


def _decoder_layer(layer, x, position, keys, values, past, memory, visible, activation):
    own, cross = layer.self_attention, layer.cross_attention
    q, k, v = (_heads(part, own.heads) for part in own.query_key_value(own.norm(x)).chunk(3, 2))
    keys[:, :, position], values[:, :, position] = k, v
    x = x + _attend(own, q, keys, values, past)
    x = x + _attend(cross, _heads(cross.query(cross.norm(x)), own.heads), *memory, visible)
    return x + _feed_forward(layer.feed_forward, x, activation)


def _choose(model, x, bias):
    return functional.linear(model.decoder_norm(x[:, 0]), model.embedding, bias).argmax(1)


class StaticCacheDecoder:
    """Built for one batch's shape and one number of steps, so it never checks for the end."""

    @torch.no_grad()
    def __init__(self, model, source, steps, dtype=torch.bfloat16):
        self.model = model = copy.deepcopy(model).to(dtype).eval()
        self.steps, config, device = steps, model.config, model.device
        # SDPA wants masks whose rows are aligned, and would pad them at every call.
        source = close(source.to(device))
        self.source = functional.pad(source, (0, -source.shape[1] % 8), value=PAD)
        self.bias = model.output_bias[1].clone()
        self.bias[: END + 1] = -torch.inf
        room = steps + -steps % 8

        def cache(time):
            shape = len(source), config.heads, time, config.head_size
            return [[self.bias.new_zeros(shape) for _ in "kv"] for _ in range(config.layers)]

        self.cache, self.memory = cache(room), cache(self.source.shape[1])
        self.visible = self.bias.new_zeros(len(source), 1, 1, self.source.shape[1])
        self.causal = self.bias.new_full((room, room), -torch.inf).triu(1)
        self.position = self.source.new_zeros(1)
        self.tokens, self.output = (
            source.new_zeros(len(source)),
            source.new_zeros(len(source), steps),
        )

    @torch.no_grad()
    def capture(self, compiled=False):
        """Returns a function that decodes the batch. Layers are compiled once and reused."""
        parts = _encoder_layer, _decoder_layer, _choose
        if compiled:
            torch.compiler.reset()
            parts = [torch.compile(part, fullgraph=True, dynamic=False) for part in parts]
        graphs = []
        for function, arguments in ((self._encode, parts[:1]), (self._step, parts[1:])):
            function(*arguments)
            graphs.append(torch.cuda.CUDAGraph())
            with torch.cuda.graph(graphs[-1]):
                function(*arguments)

        def decode():
            graphs[0].replay()
            for _ in range(self.steps):
                graphs[1].replay()
            return self.output

        return decode

    def _encode(self, encoder_layer):
        model, time = self.model, self.source.shape[1]
        self.visible.zero_().masked_fill_((self.source == PAD)[:, None, None], -torch.inf)
        x = model.embed(self.source, torch.arange(time, device=model.device), 0)
        for layer in model.encoder_layers(0):
            x = encoder_layer(layer, x, self.visible, model.config.activation)
        x = model.encoder_norm(x)
        for layer, memory in zip(model.decoder_layers(1), self.memory, strict=True):
            for side, part in zip(
                memory, layer.cross_attention.key_value(x).chunk(2, 2), strict=True
            ):
                side.copy_(_heads(part, model.config.heads))
        self.position.zero_()
        self.tokens.fill_(FIRST_START + 1)

    def _step(self, decoder_layer, choose):
        model, position = self.model, self.position
        x, past = model.embed(self.tokens, position, 1)[:, None], self.causal[position][None, None]
        for layer, cache, memory in zip(
            model.decoder_layers(1), self.cache, self.memory, strict=True
        ):
            rest = past, memory, self.visible, model.config.activation
            x = decoder_layer(layer, x, position, *cache, *rest)
        self.tokens.copy_(choose(model, x, self.bias))
        self.output[:, position] = self.tokens[:, None]
        position += 1
