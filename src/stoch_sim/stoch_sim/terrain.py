"""Endless bumpy ground, made from a tile that repeats and is moved along under the robot."""

from collections.abc import Sequence

import numpy as np

from stoch_description.arrays import Floats, Indices

PERIOD = 96
MARGIN = 24
"""In cells: the pattern's period, and how far the tile extends past it on each side."""
TRAINING_ENTROPY = 0
TRIAL_STREAM = 1
"""With a trial's seed, it gives a random stream that is never training's."""


class Terrain:
    """Random heights from 0 to 1 on a grid, so that bumps lie about a stride apart."""

    def __init__(self, leg_length: float, seeds: Sequence[int] = ()) -> None:
        """`seeds` has each robot's trial seed. Without it, all robots share training's pattern."""
        self.cell = leg_length / 4
        self.period = PERIOD * self.cell
        self.half_width = (PERIOD / 2 + MARGIN) * self.cell
        distinct = list(dict.fromkeys(seeds))
        entropies = [[TRIAL_STREAM, seed] for seed in distinct] or [[TRAINING_ENTROPY]]
        patterns = [
            np.random.default_rng(each).uniform(size=(PERIOD, PERIOD)) for each in entropies
        ]
        self.tiles = np.pad(patterns, ((0, 0), *[(MARGIN, MARGIN + 1)] * 2), mode="wrap")
        """One for each distinct seed. Rows run along y and columns along x, as in MuJoCo."""
        self.tile_indices = np.array([distinct.index(seed) for seed in seeds] or [0])
        """Each robot's tile; a single index if all share one."""

    def tile_centre(self, position: Floats, shift: Floats) -> Floats:
        """Return where the tile belongs, (..., 2), for a robot at `position`.

        `shift` moves the whole pattern, which gives each robot ground of its own.
        """
        return shift + self.period * np.round((position - shift) / self.period)

    def height(self, position: Floats, shift: Floats, tile_index: Indices) -> Floats:
        """Return the height, from 0 to 1, under points (..., 2).

        As in MuJoCo, each cell is two triangles that share the diagonal along (1, 1).
        """
        place = (position - self.tile_centre(position, shift) + self.half_width) / self.cell
        corner = place.astype(int)
        x, y = corner[..., 0], corner[..., 1]
        u, v = np.moveaxis(place - corner, -1, 0)
        first = self.tiles[tile_index, y, x]
        middle = self.tiles[tile_index, y + (v > u), x + (v <= u)]
        last = self.tiles[tile_index, y + 1, x + 1]
        return first + (middle - first) * np.maximum(u, v) + (last - middle) * np.minimum(u, v)
