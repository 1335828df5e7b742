"""The arrays that the maths works on. Docstrings give their shapes."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Points = NDArray[np.complexfloating]
"""Points or vectors in a plane, as x + iy."""
Flags = NDArray[np.bool_]
Indices = NDArray[np.integer]


def triples(first: Floats, second: Floats, third: Floats) -> Floats:
    """Return `np.stack` along a last axis, at a third of its cost for one robot."""
    result = np.empty((*second.shape, 3))
    result[..., 0], result[..., 1], result[..., 2] = first, second, third
    return result
