"""What the GPU benchmarks share."""

import gc

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from anchorkit import ModelConfig, Transformer
from benchmarks.workloads import news_lengths


def without_cudnn(function):
    """cuDNN's attention makes a new plan for each length, which a growing cache can't afford."""

    def call():
        with sdpa_kernel(
            [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
        ):
            return function()

    return call


def fresh_model(preset):
    gc.collect()
    torch.cuda.empty_cache()
    torch.manual_seed(0)
    with torch.device("cuda"):
        return Transformer(ModelConfig.preset(preset, 60_000))


def lengths_for(kind, batch):
    return news_lengths(batch) if kind == "news" else (np.full(batch, 25), np.full(batch, 25))


def with_peak_memory(build):
    """Build a function and warm it up. Returns it, and the most memory that this added."""
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    function = build()
    function()
    function()
    return function, f"{(torch.cuda.max_memory_allocated() - before) / 1e9:.2f} GB"
