"""What a report says about a walk, gathered a stretch at a time, in memory that does not grow."""

from collections import deque
from typing import NamedTuple

import numpy as np

from stoch_description.arrays import Flags, Floats
from stoch_description.kinematics import Kinematics
from stoch_description.robot import Actuator, Robot
from stoch_gait.rotations import heading, matrix, to_world
from stoch_gait.signals import JointCommand, Joints, Odometry
from stoch_gait.supervisor import Mode
from stoch_gait.tally import PathMeter, compute_cost_of_transport, positive_power

POINTS = 600
STRETCH_TIME = 2.0
MAX_EVENTS = 40
CONTACT_HEIGHT = 0.02
"""In leg lengths. A foot this near the level of the lowest counts as on the ground."""
TIMING_EDGES = np.geomspace(1e-5, 1.0, 501)
SERIES = (
    *("vx", "vy", "wz", "vx_wanted", "vy_wanted", "wz_wanted"),
    *("power", "abduction", "hip", "knee"),
)


class Sample(NamedTuple):
    """One robot at one tick."""

    time: float
    joints: Joints
    command: JointCommand | None
    motion: Odometry | None
    wanted: Floats
    mode: Mode | None
    power: float = np.nan
    """The motors' true positive power in watts; NaN where it must come from their model."""


class Strides(NamedTuple):
    """A stretch of steady walking. Feet are in `base_link`, (ticks, 4, 3)."""

    times: Floats
    desired: Floats
    actual: Floats
    contact: Flags


class Histogram:
    """Durations in seconds, in bins 2% wide."""

    def __init__(self) -> None:
        self.counts = np.zeros(len(TIMING_EDGES) - 1, dtype=int)
        self.longest = 0.0

    def add(self, seconds: float) -> None:
        """Count a duration."""
        self.counts[TIMING_EDGES[1:-1].searchsorted(seconds)] += 1
        self.longest = max(self.longest, seconds)

    def quantile(self, part: float) -> float:
        """Return the duration that this part of all do not exceed."""
        place = np.searchsorted(self.counts.cumsum(), part * self.counts.sum())
        return min(float(TIMING_EDGES[place + 1]), self.longest)


class Measures:
    """Give it each tick with `add`, and call `finish`. Totals count only upright ticks."""

    def __init__(self, robot: Robot, duration: float, actuator: Actuator, mass: float) -> None:
        self.robot, self.duration, self._actuator, self._mass = robot, duration, actuator, mass
        self._kinematics = Kinematics(robot)
        self._step = max(duration / POINTS, 0.1)
        self._sums, self._counts = np.zeros((2, int(duration / self._step) + 1, len(SERIES)))
        self._stretch: list[Sample] = []
        self._best_pace = -1.0
        self._mode: Mode | None = None
        self.strides: Strides | None = None
        self.events: deque[tuple[float, str]] = deque(maxlen=MAX_EVENTS)
        self.timings: dict[str, Histogram] = {}
        self._path = PathMeter(robot.rate)
        self.walked_time = self.work = self._squared_error = 0.0
        self.has_true_power = False

    @property
    def series(self) -> dict[str, Floats]:
        """The means over time of each of `SERIES`, and "time"; NaN where there is none."""
        means = self._sums / np.where(self._counts, self._counts, np.nan)
        times = (np.arange(len(means)) + 0.5) * self._step
        return {"time": times, **dict(zip(SERIES, means.T, strict=True))}

    @property
    def path(self) -> float:
        """The distance travelled while upright, in metres."""
        return float(self._path.length[0])

    @property
    def cost_of_transport(self) -> float | None:
        """The motors' positive work, per unit of weight and of distance travelled."""
        return compute_cost_of_transport(self.work, self._mass, self.path)

    @property
    def tracking_error(self) -> float | None:
        """The root mean square of desired less measured angles, over all motors."""
        return (self._squared_error / self.walked_time) ** 0.5 if self.walked_time else None

    def add(self, sample: Sample) -> None:
        """Take the next tick."""
        if sample.mode is not self._mode and sample.mode:
            self._mode = sample.mode
            self.events.append((sample.time, sample.mode))
        self._stretch.append(sample)
        if len(self._stretch) >= STRETCH_TIME * self.robot.rate:
            self.finish()

    def time(self, what: str, seconds: float) -> None:
        """Count a duration of the loop."""
        if what not in self.timings:
            self.timings[what] = Histogram()
        self.timings[what].add(seconds)

    def finish(self) -> None:
        """Take in the ticks that are still waiting."""
        stretch, self._stretch = self._stretch, []
        if not stretch:
            return
        times = np.array([sample.time for sample in stretch])
        angles, rates = _stack([sample.joints for sample in stretch], (4, 3), (4, 3))
        desired, effort = _stack([sample.command for sample in stretch], (4, 3), (4, 3))
        _, orientation, velocity, spin = _stack(
            [s.motion for s in stretch], *[(3,), (4,)], (3,), (3,)
        )
        rotation = matrix(orientation)
        moving = to_world(rotation, velocity)
        ahead = (moving[:, 0] + 1j * moving[:, 1]) * np.exp(-1j * heading(rotation))
        modelled_power = positive_power(self._torque(desired, effort, angles, rates), rates)
        true_power = np.array([sample.power for sample in stretch])
        power = np.where(np.isnan(true_power), modelled_power, true_power)
        self.has_true_power |= bool(np.isfinite(true_power).any())
        squares = np.square(desired - angles).mean(axis=1)
        turning = to_world(rotation, spin)[:, 2]
        wanted = np.array([sample.wanted for sample in stretch])
        self._add_series(
            times, np.column_stack([ahead.real, ahead.imag, turning, wanted, power, squares])
        )

        walking = np.array([bool(s.command and s.mode and s.mode.stepping) for s in stretch])
        pace = float(abs(np.nansum(ahead[walking]))) * self.robot.tick
        self.walked_time += walking.sum() * self.robot.tick
        upright = np.array([bool(s.mode and s.mode.upright) for s in stretch])
        for velocity_ahead in np.nan_to_num(ahead[upright]).tolist():
            self._path.add_displacement(velocity_ahead * self.robot.tick)
        self.work += float(np.nansum(power[upright])) * self.robot.tick
        motors = len(self.robot.joint_names) / 4
        self._squared_error += float(squares[walking].sum()) / motors * self.robot.tick
        # The fastest stretch that is all walking; failing that, the one with most of it.
        if walking.sum() > 10 and walking.sum() + pace > self._best_pace:
            self._best_pace = walking.sum() + pace
            self.strides = self._strides(*(a[walking] for a in (times, desired, angles, rotation)))

    def _torque(self, desired: Floats, effort: Floats, angles: Floats, rates: Floats) -> Floats:
        """A command acts in the tick after its own, and shows in the measurement after that."""
        acting = np.maximum(np.arange(len(angles)) - 2, 0)
        if self._actuator is Actuator.IDEAL:
            return effort[acting]
        return self.robot.motor.servo_torque(desired[acting] - angles, rates)

    def _add_series(self, times: Floats, values: Floats) -> None:
        places = np.clip(times / self._step, 0, len(self._sums) - 1).astype(int)
        np.add.at(self._sums, places, np.nan_to_num(values))
        np.add.at(self._counts, places, np.isfinite(values))

    def _strides(self, times: Floats, desired: Floats, angles: Floats, rotation: Floats) -> Strides:
        feet = self._kinematics.feet(angles)
        rotation = np.where(np.isnan(rotation), np.eye(3), rotation)
        # The ground's normal: the trunk's own z axis, without its rocking.
        up = rotation[:, :, 2].mean(axis=0)
        heights = feet @ rotation.swapaxes(1, 2) @ up
        heights -= np.quantile(heights, 0.25, axis=0)
        margin = CONTACT_HEIGHT * self.robot.leg.workspace.max_length
        contact = heights - heights.min(axis=1, keepdims=True) < margin
        return Strides(times, self._kinematics.feet(desired), feet, contact)


def _stack(items: list, *shapes: tuple[int, ...]) -> list[Floats]:
    """Return each field of some tuples as one array, with NaN for those that are None."""
    blank = [np.full((1, *shape), np.nan) for shape in shapes]
    return [np.concatenate(field) for field in zip(*(item or blank for item in items), strict=True)]
