"""The robot's left-right symmetry, as it acts on observations and actions."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from stoch_description.arrays import Floats, Indices

POLAR = (1, -1, 1)
AXIAL = (-1, 1, -1)
"""The signs that a mirror gives to a position or velocity, and to a spin."""


class Mirror(NamedTuple):
    """The mirror image of a vector `v` is `sign * v[source]`."""

    source: Indices
    sign: Floats


def kept(signs: ArrayLike) -> Mirror:
    """Return the mirror of values that stay in their places."""
    sign = np.array(signs, dtype=float)
    return Mirror(np.arange(len(sign)), sign)


def per_leg(signs: tuple[float, ...], legs: int = 4) -> Mirror:
    """Return the mirror of a flattened (legs, k) array, in which left and right legs swap."""
    places = np.arange(legs * len(signs)).reshape(-1, 2, len(signs))
    return Mirror(places[:, ::-1].ravel(), np.tile(np.array(signs, dtype=float), legs))


def joined(mirrors: Iterable[Mirror]) -> Mirror:
    """Return the mirror of several vectors, end to end."""
    sources, signs = zip(*mirrors, strict=True)
    starts = np.cumsum([0, *map(len, sources)])
    places = [source + start for source, start in zip(sources, starts, strict=False)]
    return Mirror(np.concatenate(places), np.concatenate(signs))
