"""Chooses which build of the CPU kernels runs."""

import os

from anchorkit import _cpu
from anchorkit.errors import InputError

VARIABLE = "ANCHORKIT_CPU_ISA"
AVAILABLE: list[str] = _cpu.instruction_sets()  # Fastest first.


def instruction_set() -> str:
    """The fastest that this processor runs, unless the environment names another."""
    name = os.environ.get(VARIABLE) or AVAILABLE[0]
    if name not in AVAILABLE:
        raise InputError(f"{VARIABLE} is {name!r}, but this processor runs {', '.join(AVAILABLE)}.")
    return name
