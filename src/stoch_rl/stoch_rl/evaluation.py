"""Scoring a policy without ROS: the full model, through the estimator and the graph's delay."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.biped import AnyRobot, Biped
from stoch_description.robot import Actuator
from stoch_gait.rotations import matrix, roll_pitch, to_body
from stoch_gait.tally import Score, Tally
from stoch_rl.biped_loop import BipedLoop
from stoch_rl.closed_loop import ClosedLoop
from stoch_rl.policy import Policy
from stoch_sim.conditions import Trial
from stoch_sim.gait_meter import GaitMeter, GaitQuality
from stoch_sim.world import Effort

Progress = Callable[[float], None]
"""Is told the seconds of simulated time since it was last called."""


class Evaluation(NamedTuple):
    """One robot's walk in full."""

    score: Score
    gait: GaitQuality
    fault: str
    """Why the graph would have stopped the robot, if it would."""
    attitude_error: float | None
    """Radians: the estimator's largest error in roll or pitch. The biped has no estimator."""
    estimated_distance: float | None
    """Metres from start to end according to the estimator, seen from above."""


def make_loop(
    robot: AnyRobot, policy: Policy, trials: Sequence[Trial], actuator: Actuator | None = None
) -> ClosedLoop | BipedLoop:
    """Return the control loop of this kind of robot; by default with the policy's own actuator."""
    if isinstance(robot, Biped):
        return BipedLoop(robot, policy, trials)
    return ClosedLoop(robot, policy, trials, actuator or policy.info.actuator)


def walk(
    loop: ClosedLoop | BipedLoop,
    command: Floats,
    duration: float,
    gait: str | None = None,
    progress: Progress = lambda seconds: None,
) -> list[Score]:
    """Stand the loop's robots up, walk them until all have fallen or time is up, and score each."""
    scorecard, rate = loop.stand_up(), loop.robot.rate
    for tick in range(1, round(duration * rate)):
        loop.tick(command, gait)
        if scorecard.fell.all():
            break
        if tick % round(rate) == 0:
            progress(round(rate) / rate)
    return [scorecard.score(i) for i in range(len(scorecard.fell))]


def evaluate(
    robot: AnyRobot,
    policy: Policy,
    trials: Sequence[Trial],
    command: Floats,
    duration: float,
    actuator: Actuator | None = None,
    gait: str | None = None,
    progress: Progress = lambda seconds: None,
    video: Path | None = None,
) -> list[Evaluation]:
    """Walk a robot for each trial. `command` is one for all, (3,), or one for each, (n, 3).

    `video` is an .mp4 or .gif file for a clip of the first.
    """
    loop = make_loop(robot, policy, trials, actuator)
    simulation, scorecard = loop.simulation, loop.stand_up()
    meter = GaitMeter(simulation)
    loop.watchers.append(meter.update)
    estimator = _EstimatorMeter(loop, scorecard) if isinstance(loop, ClosedLoop) else None
    with ExitStack() as stack:
        if video:
            from stoch_sim.video import filming  # It needs ffmpeg and OpenGL.

            film = stack.enter_context(filming(simulation, video))
            loop.watchers.append(lambda effort: film())
        scores = walk(loop, command, duration, gait, progress)
    faults = loop.faults.causes if isinstance(loop, ClosedLoop) else [""] * len(scores)
    return [
        Evaluation(
            score,
            meter.quality(i),
            faults[i],
            *(estimator.errors(i) if estimator else (None, None)),
        )
        for i, score in enumerate(scores)
    ]


class _EstimatorMeter:
    """Holds a loop's estimator against the truth."""

    def __init__(self, loop: ClosedLoop, scorecard: Tally) -> None:
        self._loop, self._scorecard, self._start = loop, scorecard, loop.odometry.position
        self._rotation, self._worst = loop.simulation.trunk.rotation, np.zeros(loop.simulation.n)
        loop.watchers.append(self._update)

    def errors(self, robot: int) -> tuple[float, float]:
        walked = (self._loop.odometry.position - self._start)[robot, :2]
        return float(self._worst[robot]), float(np.linalg.norm(walked))

    def _update(self, effort: Effort) -> None:
        simulation = self._loop.simulation
        true = roll_pitch(to_body(self._rotation, simulation.up))
        estimated = roll_pitch(matrix(self._loop.odometry.orientation)[:, 2])
        error = np.abs(np.subtract(true, estimated)).max(axis=0)
        self._worst = np.maximum(self._worst, error * ~self._scorecard.fell)
        self._rotation = simulation.trunk.rotation
