"""Stops the C library from handing an update's memory back to the system."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_MAX = -1, -4  # From glibc's malloc.h.


def keep_freed_memory() -> None:
    """From now on the process reuses what it frees, and so stays at its peak size.

    By default glibc unmaps large blocks, and each update faults all their pages in again.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_MAX, 0)
        mallopt(_TRIM_THRESHOLD, -1)
