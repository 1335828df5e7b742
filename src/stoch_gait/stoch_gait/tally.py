"""The figures of a walk, added up as it goes."""

from typing import NamedTuple

import numpy as np

from stoch_description.arrays import Flags, Floats
from stoch_gait.rotations import heading, wrap

G = 9.81
MIN_PATH = 0.05
"""Metres. Over a shorter way the cost of transport means nothing."""
PATH_WINDOW = 0.5
"""Seconds, about a stride. The path is a sum of such chords, so the trunk's sway is left out."""
FALLEN_TILT = 1.0
"""Radians from upright past which a robot has fallen, whatever its mode."""
COLLAPSED_HEIGHT = 0.5
"""The fraction of its standing height below which a robot that should be upright has fallen."""


class Score(NamedTuple):
    """One robot's walk, up to its fall if it fell."""

    fell: bool
    sim_time: float
    distance: float
    lateral_drift: float
    """Metres along the starting heading, and to its left."""
    mean_velocity: tuple[float, float, float]
    """vx, vy and wz, in the frame of the robot's own heading."""
    cost_of_transport: float | None
    """The motors' positive work, per unit of weight and of distance travelled along the path."""


def positive_power(torque: Floats, rate: Floats) -> Floats:
    """Return the watts of the motors, (..., legs, motors), that drive rather than brake."""
    return np.maximum(torque * rate, 0).sum(axis=(-2, -1))


def compute_cost_of_transport(work: float, mass: float, path_length: float) -> float | None:
    """Return work (J) per weight and path length (m); None for a path under `MIN_PATH`."""
    return float(work / (mass * G * path_length)) if path_length > MIN_PATH else None


class PathMeter:
    """The distance that each robot has travelled, whatever its changes of direction."""

    def __init__(self, rate: float, robot_count: int = 1) -> None:
        self._window_ticks = PATH_WINDOW * rate
        self._chord_ticks = 0
        self._chord = np.zeros(robot_count, dtype=complex)
        self._completed: Floats = np.zeros(robot_count)

    @property
    def length(self) -> Floats:
        """Metres, (robot_count,)."""
        return self._completed + np.abs(self._chord)

    def add_displacement(self, displacement: np.ndarray | complex, ticks: int = 1) -> None:
        """Count a displacement over `ticks`, as forward + i × left in the heading's frame."""
        self._chord += displacement
        self._chord_ticks += ticks
        if self._chord_ticks >= self._window_ticks:
            self._completed = self.length
            self._chord[:] = 0
            self._chord_ticks = 0


class Tally:
    """Follows each robot from a pose until it falls."""

    def __init__(self, rate: float, mass: Floats, position: Floats, rotation: Floats) -> None:
        n, self._rate, self._mass = len(mass), rate, mass
        self._start = self._place = position[:, 0] + 1j * position[:, 1]
        self._start_heading = self._heading = heading(rotation)
        self._travel = np.zeros(n, dtype=complex)
        self._path = PathMeter(rate, n)
        self._turn, self._work, self._ticks = np.zeros((3, n))
        self.fell = np.zeros(n, dtype=bool)

    def add(
        self, position: Floats, rotation: Floats, power: Floats, fallen: Flags, ticks: int = 1
    ) -> None:
        """Count the ticks that have led to this pose."""
        walking, now = ~self.fell, heading(rotation)
        place = np.where(walking, position[:, 0] + 1j * position[:, 1], self._place)
        displacement = (place - self._place) * np.exp(-1j * now)
        self._travel += displacement
        self._path.add_displacement(displacement, ticks)
        self._turn += wrap(now - self._heading) * walking
        self._work += power * walking * (ticks / self._rate)
        self._ticks += walking * ticks
        self._place, self._heading = place, now
        self.fell = self.fell | fallen

    def score(self, robot: int = 0) -> Score:
        """Return one robot's figures so far."""
        seconds, travel = self._ticks[robot] / self._rate, self._travel[robot]
        moved = (self._place - self._start)[robot] * np.exp(-1j * self._start_heading[robot])
        turn = self._turn[robot]
        vx, vy, wz = np.array([travel.real, travel.imag, turn]) / max(seconds, 1 / self._rate)
        cost = compute_cost_of_transport(
            self._work[robot], self._mass[robot], self._path.length[robot]
        )
        return Score(
            fell=bool(self.fell[robot]),
            sim_time=float(seconds),
            distance=float(moved.real),
            lateral_drift=float(moved.imag),
            mean_velocity=(float(vx), float(vy), float(wz)),
            cost_of_transport=cost,
        )
