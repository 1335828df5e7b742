"""Measures which velocities a policy makes, so that it accepts only those.

For each gait, a sweep along each axis gives the network's response. Its inverse corrects commands.
A second sweep, through that inverse, shrinks the range until pure and mixed commands are followed.
"""

from pathlib import Path

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.biped import AnyRobot
from stoch_description.robot import Robot
from stoch_gait.commands import AXES, CommandRange
from stoch_gait.rotations import heading, to_world
from stoch_rl.calibration import AxisResponse, Calibration, GaitResponse
from stoch_rl.closed_loop import ClosedLoop
from stoch_rl.policy import Policy
from stoch_rl.policy_file import rewrite_policy
from stoch_rl.robot_comparison import dump_robot
from stoch_sim.conditions import Conditions, Trial

FIRST_SEED = 2000
SETTLING_TIME = 2.0
MEASURING_TIME = 3.0
"""Seconds of each sweep."""
SPEED_TOLERANCE = 0.09
"""The largest error along a command, as a fraction of it: 10%, less a margin for other seeds."""
DIRECTION_TOLERANCE = 0.15
"""The largest error across it."""
NOISE_FLOOR = 0.4
"""In deadbands, the error that is always tolerated: 0.012 m/s for Stoch 2."""
OUTLIER_FACTOR = 2.0
"""The multiple of its tolerance by which the lowest level, where noise weighs most, may err without
excluding the levels above it."""
MIN_GAIN = 0.15
"""A response omits a point whose velocity grew by less than this fraction of its command."""
MIN_SPEED = 1e-3
"""m/s, stored for a policy that makes no headway."""

DIRECTIONS = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, 0, 1)])
"""Those of `AXES`. Right is taken to mirror left, and the second sweep checks that."""
RESPONSE_LEVELS = (
    (0.12, 0.25, 0.4, 0.55, 0.7, 0.8, 0.86, 0.92, 1.0),
    (0.25, 0.5, 0.75, 1.0),
    (0.35, 0.7, 1.0),
    (0.15, 0.4, 0.7, 1.0),
)
"""For each direction, the fractions of the trained range that the first sweep commands."""
CHECK_LEVELS = (0.4, 0.75, 1.0)
"""The fractions of each axis's response that the second sweep may accept."""
ROBOT_COUNT = 24
"""Enough for either sweep."""


def calibrate_policy(source: str | Path, robot: AnyRobot, destination: Path) -> None:
    """Write the policy at `source` to `destination`, with what it makes on `robot`."""
    policy = Policy(source, robot)
    calibration = measure_policy(robot, policy) if isinstance(robot, Robot) else None
    info = policy.info.model_copy(update={"calibration": calibration, "robot": dump_robot(robot)})
    rewrite_policy(policy.content, info, destination)


def measure_policy(robot: Robot, policy: Policy) -> Calibration:
    """Return the calibration of a quadruped's policy, whatever calibration it already has."""
    if policy.abilities.fixed_speed:
        walker = _Walker(robot, policy, robot_count=3)
        commands = np.tile([policy.info.commands.forward, 0, 0], (3, 1))
        speeds = walker.measure_velocities(commands, None)[:, 0]
        return Calibration(speed=max(round(float(np.nan_to_num(speeds).max()), 3), MIN_SPEED))
    walker = _Walker(robot, policy, ROBOT_COUNT)
    gaits = {}
    for gait in policy.abilities.gaits:
        gaits[gait] = _restrict_range(walker, gait, _measure_response(walker, gait))
    return Calibration(gaits=gaits)


class _Walker:
    """A batch of robots that walks one sweep after another."""

    def __init__(self, robot: Robot, policy: Policy, robot_count: int) -> None:
        policy = policy.copy_without_calibration()
        self.deadband = policy.abilities.deadband
        # A corrected command may lie inside the deadband, and must still reach the network.
        policy.abilities = policy.abilities.model_copy(update={"deadband": (1e-6,) * 3})
        self.abilities = policy.abilities
        trials = [Trial(Conditions(), FIRST_SEED + i) for i in range(robot_count)]
        self._arguments = (robot, policy, trials, policy.info.actuator)
        self._loop = ClosedLoop(*self._arguments)

    def measure_velocities(self, commands: Floats, gait: str | None) -> Floats:
        """Return the steady (vx, vy, wz) for each of `commands`, (k, 3); NaN after a fall."""
        if self._loop.stand_up().fell.any():
            self._loop = ClosedLoop(*self._arguments)
        loop = self._loop
        scorecard = loop.stand_up()
        padded = np.pad(commands, ((0, loop.simulation.n - len(commands)), (0, 0)))
        for _ in range(round(SETTLING_TIME * loop.robot.rate)):
            loop.tick(padded, gait)
        # A Hann window keeps the trunk's sway out of a mean over a few strides.
        weights = np.hanning(round(MEASURING_TIME * loop.robot.rate))
        mean = np.zeros_like(padded)
        for weight in weights / weights.sum():
            loop.tick(padded, gait)
            trunk = loop.simulation.trunk
            planar = (trunk.velocity @ (1, 1j, 0)) * np.exp(-1j * heading(trunk.rotation))
            turning = to_world(trunk.rotation, trunk.spin)[:, 2]
            mean += weight * np.column_stack([planar.real, planar.imag, turning])
        mean[scorecard.fell] = np.nan
        return mean[: len(commands)]


def _measure_response(walker: _Walker, gait: str) -> GaitResponse:
    """Return each axis's response, up to its greatest velocity or its first fall."""
    trained = walker.abilities.get_range(gait)
    ends = DIRECTIONS * trained.extent(DIRECTIONS)
    rays = [np.outer(levels, end) for levels, end in zip(RESPONSE_LEVELS, ends, strict=True)]
    commands = walker.abilities.fit(np.vstack([np.zeros(3), *rays]), gait)
    velocities = walker.measure_velocities(commands, gait)
    drift = float(np.nan_to_num(velocities[0, 0]))

    def trace_ray(axis: int, sign: int, origin: float) -> list[tuple[float, float]]:
        points = [(0.0, origin)]
        for i in np.flatnonzero(sign * commands[:, axis] > 0):
            gain = (velocities[i, axis] - points[-1][1]) / (commands[i, axis] - points[-1][0])
            if np.isnan(gain):
                break
            if gain >= MIN_GAIN:
                points.append((commands[i, axis], velocities[i, axis]))
        return points

    forward, backward = (np.array(trace_ray(0, sign, drift)) for sign in (1, -1))
    sideways, turning = (np.array(trace_ray(axis, 1, 0.0)) for axis in (1, 2))
    halves = ((backward, forward), (-sideways, sideways), (-turning, turning))
    x, y, yaw = (_join_halves(negative, positive) for negative, positive in halves)
    limits = (x.velocity[-1], -x.velocity[0], y.velocity[-1], yaw.velocity[-1])
    return GaitResponse(commands=_limit_range(walker, trained, np.array(limits)), axes=(x, y, yaw))


def _join_halves(negative: Floats, positive: Floats) -> AxisResponse:
    """Join rows of (command, velocity) that both start at a command of zero."""
    command, velocity = np.vstack([negative[:0:-1], positive]).round(5).T.tolist()
    return AxisResponse(command=command, velocity=velocity)


def _restrict_range(walker: _Walker, gait: str, response: GaitResponse) -> GaitResponse:
    """Shrink each axis to the largest of `CHECK_LEVELS` up to which commands are followed."""
    ends = DIRECTIONS * response.commands.extent(DIRECTIONS)
    forward, backward, sideways, turning = ends
    cases = []  # A level's index, the axis that shrinks if the command fails, and the command.
    for row, level in enumerate(CHECK_LEVELS):
        cases += [(row, 0, level * forward), (row, 1, level * backward)]
        for axis, end in ((2, sideways), (3, turning)):
            cases.append((row, axis, -level * end))
            cases.append((row, axis, np.sqrt(0.5) * (forward + level * end)))
            # Reversing is followed least well, so it shrinks and the other axis keeps its range.
            cases.append((row, 1, np.sqrt(0.5) * level * (backward + end)))
    rows, axes, commands = (np.array(column) for column in zip(*cases, strict=True))
    velocities = walker.measure_velocities(response.invert(commands), gait)
    errors = _compute_errors(commands / walker.deadband, velocities / walker.deadband)
    worst = np.zeros((len(CHECK_LEVELS), len(AXES)))
    np.maximum.at(worst, (rows, axes), errors)
    passable = np.vstack([worst[0] <= OUTLIER_FACTOR, worst[1:] <= 1])
    followed = (worst <= 1) & np.logical_and.accumulate(passable)
    factors = (followed * np.array(CHECK_LEVELS)[:, None]).max(axis=0)
    limits = np.abs(ends).max(axis=1) * factors
    return response.model_copy(update={"commands": _limit_range(walker, response.commands, limits)})


def _compute_errors(commands: Floats, velocities: Floats) -> Floats:
    """Return each error as a multiple of its tolerance. Arguments, (k, 3), are in deadbands."""
    sizes = np.linalg.norm(commands, axis=1)
    directions = commands / np.maximum(sizes, 1e-9)[:, None]
    speeds = (velocities * directions).sum(axis=1)
    along = np.abs(speeds - sizes) / np.maximum(SPEED_TOLERANCE * sizes, NOISE_FLOOR)
    across = np.linalg.norm(velocities - speeds[:, None] * directions, axis=1)
    across /= np.maximum(DIRECTION_TOLERANCE * sizes, NOISE_FLOOR)
    errors = np.nan_to_num(np.maximum(along, across), nan=np.inf)
    return np.where(sizes < 1, 0.0, errors)  # Inside the deadband, the robot stands.


def _limit_range(walker: _Walker, commands: CommandRange, limits: Floats) -> CommandRange:
    """Return `commands` with these limits for `AXES`. One inside the deadband becomes zero."""
    limits = np.where(limits >= np.abs(DIRECTIONS) @ walker.deadband, limits, 0.0)
    limits[0] = max(limits[0], MIN_SPEED)
    return commands.model_copy(update=dict(zip(AXES, limits.round(3).tolist(), strict=True)))
