"""A bounded store of CUDA graphs."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any

import torch

MAX_GRAPHS = 96
_MAX_IDLE_BYTES = 2 << 30


class GraphCache:
    """Runs a function as it is the first time, which compiles its kernels, and then as a graph.

    The function may read and write only tensors that keep their addresses. The graphs share their
    scratch memory, so they must run on one stream.
    """

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self._graphs: OrderedDict[Hashable, torch.cuda.CUDAGraph | None] = OrderedDict()
        self._pool: Any = None
        self._stream = torch.cuda.Stream(device) if device.type == "cuda" else None

    def __len__(self) -> int:
        return sum(graph is not None for graph in self._graphs.values())

    def clear(self) -> None:
        self._graphs.clear()
        self._pool = None

    def run(self, key: Hashable, function: Callable[[], object]) -> None:
        if self._stream is None or key not in self._graphs:
            function()
            self._graphs[key] = None
            if len(self._graphs) > MAX_GRAPHS:
                self._graphs.popitem(last=False)
            return
        graph = self._graphs[key] = self._graphs[key] or self._capture(function)
        self._graphs.move_to_end(key)
        graph.replay()

    def _capture(self, function: Callable[[], object]) -> torch.cuda.CUDAGraph:
        # A capture can't use or free cached memory. torch.cuda.graph always frees it, slowly.
        if torch.cuda.memory_reserved() - torch.cuda.memory_allocated() > _MAX_IDLE_BYTES:
            torch.cuda.empty_cache()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.stream(self._stream):
            graph.capture_begin(self._pool if len(self) else None, "thread_local")
            try:
                function()
            finally:
                graph.capture_end()
        self._pool = graph.pool()
        return graph


def bucket(size: int, steps: int = 1) -> int:
    """Round up to one of `steps` evenly spaced sizes between two powers of two."""
    unit = max(1, (1 << (size - 1).bit_length()) // (2 * steps))
    return -(-size // unit) * unit
