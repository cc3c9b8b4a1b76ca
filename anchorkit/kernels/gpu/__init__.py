"""Triton kernels. Loops with a run-time bound use `while`, which the interpreter can also run."""
