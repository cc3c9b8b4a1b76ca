"""The CUDA kernel, which is built only where there is nvcc."""

from anchorkit._cpu import _Noise, _Output, _Rows, _Table

def anchor(
    table: _Table, rows: _Rows, noise: _Noise, output: _Output, device: int, stream: int, /
) -> None: ...
