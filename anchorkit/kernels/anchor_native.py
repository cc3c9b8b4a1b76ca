"""Builds the anchor kernel's tables and calls it. csrc/common/anchor.h has their layout."""

from importlib import import_module
from importlib.util import find_spec
from itertools import chain
from types import ModuleType

import numpy as np
import torch
from torch import Tensor

from anchorkit import _cpu
from anchorkit.errors import InputError
from anchorkit.kernels.noise import Noise
from anchorkit.text.vocabulary import Vocabulary

_NO_NOISE = Noise(shuffle=0, drop=0, blank=0)
_MAX_ROW = 1 << 24
_HOST = torch.device("cpu")


class NativeAnchoring:
    def __init__(
        self, vocabulary: Vocabulary, replacements: dict[str, list[int]], prefixes: set[str]
    ) -> None:
        pieces = _cpu.anchor_pieces(vocabulary.folded_pieces(), vocabulary.starts_word)
        sizes = [len(ids) for ids in replacements.values()]
        slots = _cpu.anchor_slots(list(replacements), sizes, list(prefixes))
        flat = np.fromiter(chain.from_iterable(replacements.values()), np.int32)
        self._on_host = [torch.from_numpy(table) for table in (pieces, slots, flat)]
        self._tables: dict[torch.device, list[Tensor]] = {}

    def from_rows(
        self, tokens: Tensor, width: int, noise: Noise | None, seed: int
    ) -> tuple[Tensor, Tensor]:
        """The output, and each row's length. One above `width` says what a cut row needed."""
        rows = _address(tokens, torch.int64, tokens.device), 0, 0, 0, 0
        return self._run(tokens.device, rows, len(tokens), tokens.shape[1], width, noise, seed)

    def from_corpus(
        self,
        tokens: Tensor,
        offsets: Tensor,
        longest: int,
        sentences: Tensor,
        width: int,
        noise: Noise | None,
        seed: int,
    ) -> Tensor:
        device = tokens.device
        rows = (
            _address(tokens, torch.int32, device),
            _address(offsets, torch.int64, device),
            _address(sentences, torch.int64, device),
            offsets.numel() - 1,
            tokens.numel(),
        )
        return self._run(device, rows, sentences.numel(), longest, width, noise, seed)[0]

    def _run(
        self,
        device: torch.device,
        rows: tuple[int, int, int, int, int],
        count: int,
        longest: int,
        width: int,
        noise: Noise | None,
        seed: int,
    ) -> tuple[Tensor, Tensor]:
        module = _module(device)
        if not 0 <= min(longest, width) <= max(longest, width) <= _MAX_ROW:
            raise InputError(f"A row to anchor, and its result, may have 0 to {_MAX_ROW:,} tokens.")
        if device not in self._tables:
            self._tables[device] = [table.to(device) for table in self._on_host]
        pieces, slots, flat = self._tables[device]
        output = torch.empty(count, width, dtype=torch.int64, device=device)
        lengths = torch.empty(count, dtype=torch.int64, device=device)
        noise = noise or _NO_NOISE
        on_gpu = device.type == "cuda"
        module.anchor(
            (pieces.data_ptr(), len(pieces), slots.data_ptr(), len(slots), flat.data_ptr()),
            (*rows, count, longest),
            (noise.shuffle, *noise.thresholds, noise.whole_words, seed % 2**64),
            (output.data_ptr(), lengths.data_ptr(), width),
            *((device.index, torch.cuda.current_stream(device).cuda_stream) if on_gpu else ()),
        )
        return output, lengths


def anchoring_device(device: torch.device) -> torch.device:
    """Where to anchor for a model on `device`: on the CPU, unless the CUDA module serves it."""
    built = device.type == "cuda" and not torch.version.hip and find_spec("anchorkit._cuda")
    return device if built and torch.cuda.get_device_capability(device) >= (8, 0) else _HOST


def _address(tensor: Tensor, dtype: torch.dtype, device: torch.device) -> int:
    if tensor.dtype != dtype or tensor.device != device or not tensor.is_contiguous():
        raise InputError(f"Anchoring needs a contiguous {dtype} tensor on {device}.")
    return tensor.data_ptr()


def _module(device: torch.device) -> ModuleType:
    if device.type == "cpu":
        return _cpu
    if device.type != "cuda":
        raise InputError(f"Anchoring runs on cpu and cuda, not on {device.type}.")
    try:
        return import_module("anchorkit._cuda")
    except ModuleNotFoundError:
        raise InputError(
            "anchorkit was built without its CUDA module. Put nvcc on the PATH and install it "
            "again, or anchor tokens that are on the CPU."
        ) from None
