"""Sensor noise that does not depend on which robots share a batch."""

from collections.abc import Sequence

import numpy as np

from stoch_description.arrays import Floats

BLOCK = 256


class Noise:
    """Standard normal draws of one shape, from a generator for each robot."""

    def __init__(self, generators: Sequence[np.random.Generator], shape: tuple[int, ...]) -> None:
        self._generators, self._shape = generators, shape
        self._drawn: list[Floats] = []

    def draw(self) -> Floats:
        """Return the next draws, (n, *shape)."""
        if not self._drawn:
            blocks = [source.normal(size=(BLOCK, *self._shape)) for source in self._generators]
            self._drawn = list(np.stack(blocks, axis=1))
        return self._drawn.pop()
