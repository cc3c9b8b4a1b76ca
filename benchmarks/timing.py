"""Timing that waits for the device."""

import time
from statistics import median

import torch


def timed(function):
    """Seconds for one call, and for the work that it queued on a GPU."""
    started = time.perf_counter()
    function()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter() - started


def seconds(function, rounds=3, warm_ups=1):
    return median([timed(function) for _ in range(warm_ups + rounds)][warm_ups:])
