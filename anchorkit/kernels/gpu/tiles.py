"""The tile shapes of the decoder's products."""

from typing import NamedTuple

MAX_TILE_ROWS = 128  # Buffers hold a multiple of this many rows, so no tile needs a row mask.


class Tile(NamedTuple):
    rows: int
    columns: int
    depth: int
    split: int  # Above 1, warps share the depth: a thin tile has too few columns for them all.
    warps: int
    stages: int
    registers: int | None = None


def choose_tile(rows: int, outputs: int) -> Tile:
    """The largest tile that still gives most multiprocessors one."""
    for tile in _TILES:
        if tile.rows <= max(16, rows) and -(-rows // tile.rows) * -(-outputs // tile.columns) >= 96:
            return tile
    return _TILES[-1]


_TILES = [
    Tile(128, 128, 64, 1, 8, 3),
    Tile(64, 128, 64, 1, 4, 4),
    Tile(64, 64, 64, 1, 4, 5),
    Tile(32, 128, 64, 1, 4, 4),
    Tile(16, 128, 64, 1, 4, 4),
    Tile(32, 32, 128, 1, 4, 5),
    Tile(16, 16, 256, 4, 4, 5),
]
