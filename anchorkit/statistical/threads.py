"""How many threads the statistical tools use."""

import os

from anchorkit.errors import InputError


def thread_count(wanted: int | None = None) -> int:
    """`wanted` if it is given, else OMP_NUM_THREADS, else the cores that this process may use."""
    if wanted is not None:
        if wanted < 1:
            raise InputError(f"threads is {wanted}. Give 1 or more.")
        return wanted
    if setting := os.environ.get("OMP_NUM_THREADS", "").strip():
        outermost = setting.partition(",")[0].strip()  # OpenMP allows a list, for nested loops.
        if not outermost.isdecimal() or int(outermost) < 1:
            raise InputError(f"OMP_NUM_THREADS is {setting!r}. Set it to 1 or more, or unset it.")
        return int(outermost)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
