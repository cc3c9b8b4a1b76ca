"""The training ops on the CPU. csrc/cpu/training/ does the work."""
