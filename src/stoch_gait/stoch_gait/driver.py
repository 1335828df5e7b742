"""The source of the velocity command: a script, or `cmd_vel`."""

import numpy as np

from stoch_description.arrays import Floats

TIMEOUT = 0.5
"""Seconds of silence on `cmd_vel` after which the robot stops."""
DEADBAND = 1e-3
"""A command below this on every axis counts as zero."""


class Driver:
    """Follows a script of commands until `cmd_vel` takes over, and stops when that falls silent."""

    def __init__(self, script: Floats, rate: int) -> None:
        """`script` has rows (seconds, vx, vy, wz), and repeats."""
        self._script = script
        self._ends = np.cumsum(np.ceil(script[:, 0] * rate - 1e-9))
        self._timeout = TIMEOUT * rate
        self._ticks_driven = 0
        self._heard: Floats = np.zeros(3)
        self._silent_ticks = 0

    def hear(self, command: Floats) -> bool:
        """Take a command from `cmd_vel`; return False if it is ignored, for not being finite."""
        if not np.isfinite(command).all():
            return False
        self._script = self._script[:0]
        self._heard = command if np.abs(command).max() >= DEADBAND else np.zeros(3)
        self._silent_ticks = 0
        return True

    def cancel(self) -> None:
        """Drop the script: after a stop that someone asked for, nothing resumes by itself."""
        self._script = self._script[:0]

    def tick(self, upright: bool, ticks: int = 1) -> Floats:
        """Return the command `ticks` after the last. The script runs once the robot is upright."""
        self._silent_ticks += ticks
        if not len(self._script):
            return self._heard if self._silent_ticks <= self._timeout else np.zeros(3)
        if not upright:
            return np.zeros(3)
        row = np.searchsorted(self._ends, self._ticks_driven % self._ends[-1], side="right")
        self._ticks_driven += ticks
        return self._script[row, 1:]
