"""Shoves on the trunk: horizontal, in a random direction, for a moment in every 3 to 5 s."""

from collections.abc import Sequence

import numpy as np

from stoch_description.arrays import Floats

DURATION, BIPED_DURATION = 0.2, 2.0
"""Seconds. To a biped of 33 kg, a shove as short as the quadruped's would be nothing."""
INTERVAL = (3.0, 5.0)


class Pushes:
    """The force on each of `n` robots. Each draws from a generator of its own."""

    def __init__(
        self,
        generators: Sequence[np.random.Generator],
        interval: tuple[float, float] = INTERVAL,
        duration: float = DURATION,
    ) -> None:
        self._generators, self._interval, self._duration = generators, interval, duration
        n = len(generators)
        self._newtons, self._next, self._left = np.zeros((3, n))
        self._force = np.zeros((n, 3))

    def restart(self, robot: int, newtons: float) -> None:
        """Set a robot's push. The first comes after a whole interval."""
        self._newtons[robot], self._left[robot] = newtons, 0.0
        self._next[robot] = self._generators[robot].uniform(*self._interval)

    def begin(self, robot: int, newtons: float) -> None:
        """Start a push now."""
        direction = self._generators[robot].uniform(-np.pi, np.pi)
        self._force[robot, :2] = newtons * np.cos(direction), newtons * np.sin(direction)
        self._left[robot] = self._duration

    def advance(self, dt: float) -> Floats:
        """Return the forces, (n, 3), for the next `dt` seconds."""
        for robot in np.flatnonzero(self._next <= 0).tolist():
            self.begin(robot, self._newtons[robot])
            self._next[robot] += self._generators[robot].uniform(*self._interval)
        # The part of `dt` that the push lasts keeps its impulse the same at any `dt`.
        size = np.clip(self._left / dt, 0.0, 1.0)
        self._left -= dt
        self._next -= dt
        return self._force * size[:, None]
