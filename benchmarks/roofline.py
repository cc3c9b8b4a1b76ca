"""The least time that a greedy decode could take on this card, in a 16-bit type."""

from functools import cache

import numpy as np
import torch


@cache
def ceilings():
    """Measured bytes a second of a large copy, and FLOP a second of a large product."""
    from triton.testing import do_bench

    x = torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16)
    big = x.repeat(4, 1)
    copy, product = (do_bench(f, return_mode="min") / 1000 for f in (big.clone, lambda: x @ x))
    return 2 * big.nbytes / copy, 2 * len(x) ** 3 / product


def least_seconds(config, source_lengths, output_lengths):
    """Each step reads the weights or multiplies by them, whichever is slower, and reads the cache.

    Only live sentences and true lengths count. Launches and activations are free.
    """
    bandwidth, flops = ceilings()
    width, layers = config.width, config.layers

    def products(weights, rows):
        return max(2 * weights / bandwidth, 2 * weights * rows / flops)

    layer = 6 * width * width + 2 * width * config.feed_forward  # The same on both sides.
    sources = np.asarray(source_lengths) + 1
    seconds = products(layers * layer, sources.sum())
    for step in range(max(output_lengths)):
        live = output_lengths > step
        seconds += products(layers * layer + config.vocab_size * width, live.sum())
        seconds += (sources[live] + step).sum() * layers * 2 * width * 2 / bandwidth
    return seconds
