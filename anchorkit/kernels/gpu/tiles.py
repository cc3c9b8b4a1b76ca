"""The tile shapes of the decoder's products, from a sweep on an H100."""

from typing import NamedTuple

MAX_TILE_ROWS = 128  # Buffers hold a multiple of this many rows, so no tile needs a row mask.
_ENOUGH_TILES = 96


class Tile(NamedTuple):
    rows: int
    columns: int
    depth: int
    warps: int
    stages: int
    split: int = 1  # Above 1, warps share the depth: a thin tile has too few columns for them all.
    registers: int | None = None


# Largest first. All fit in the 99 KiB of shared memory that consumer cards have.
_FEW_ROWS = [
    Tile(32, 64, 128, 4, 5),
    Tile(16, 32, 128, 4, 8),
    Tile(16, 16, 128, 2, 5, split=2),
    Tile(16, 16, 256, 4, 5, split=4),
]
_MANY_ROWS = [
    Tile(128, 128, 64, 8, 3, registers=128),  # Two to a multiprocessor, so epilogues overlap.
    Tile(64, 128, 64, 8, 4),
    Tile(64, 64, 64, 4, 6),
    Tile(64, 32, 128, 4, 4),
    Tile(64, 16, 128, 4, 5),
]


# Exact fp32 can't use the matrix units, and holds its operands in registers.
_FP32 = [Tile(64, 64, 32, 8, 3), Tile(32, 32, 32, 4, 4), Tile(16, 16, 64, 4, 4)]


def choose_tile(rows: int, outputs: int, adds_to_stream: bool, fp32: bool) -> Tile:
    """The largest tile that still gives most multiprocessors one."""
    # Adding to the stream takes more registers than the very largest can spare.
    tiles = _FP32 if fp32 else _FEW_ROWS if rows <= 32 else _MANY_ROWS[adds_to_stream:]
    for tile in tiles:
        count = -(-rows // tile.rows) * -(-outputs // tile.columns)
        if tile.rows <= max(rows, 32) and count >= _ENOUGH_TILES:
            return tile
    return tiles[-1]
