"""What a trial is scored on. No reward weight enters, and a higher score is always better."""

from collections.abc import Sequence

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.biped import AnyRobot
from stoch_description.robot import Actuator
from stoch_description.settings import Choice
from stoch_gait.tally import Score
from stoch_rl.evaluation import make_loop, walk
from stoch_rl.policy import Policy
from stoch_sim.conditions import Conditions, Trial

TOUR = np.array(
    [(0.5, 0, 0), (0.8, 0, 0), (-0.7, 0, 0), (0, 0.6, 0), (0, 0, 0.6), (0.5, 0.3, -0.4)]
)
"""The commands that a steerable policy is scored on, as parts of its range."""


class Measure(Choice):
    """Each counts the time after a fall as worth nothing."""

    SPEED = "speed"
    """m/s along the starting heading."""
    TRACKING = "tracking"
    """1 less the error in mean velocity, as a part of the standard command."""
    FALLS = "falls"
    """The part of the time before a fall."""
    COST_OF_TRANSPORT = "cost_of_transport"
    """Its inverse: the way walked for a unit of work per weight."""


def score(
    measure: Measure,
    robot: AnyRobot,
    policy: Policy,
    actuator: Actuator,
    conditions: Sequence[Conditions],
    seeds: Sequence[int],
    duration: float,
) -> float:
    """Return the mean over a walk for each condition, seed and, if it steers, command."""
    commands = policy.standard_command[None]
    scale = commands[0, 0] * np.array([1, 1, 1 / robot.stand_height])
    if measure is Measure.TRACKING and policy.info.steering:
        commands = TOUR * policy.info.commands.extent(TOUR)
    trials = [Trial(given, seed) for _ in commands for given in conditions for seed in seeds]
    commands = commands.repeat(len(trials) // len(commands), axis=0)
    walks = walk(make_loop(robot, policy, trials, actuator), commands, duration)
    errors = np.linalg.norm((commands - [each.mean_velocity for each in walks]) / scale, axis=1)
    upright = np.minimum([each.sim_time / duration for each in walks], 1)
    return float(np.mean(upright * _worth(measure, walks, errors)))


def _worth(measure: Measure, walks: list[Score], errors: Floats) -> Floats:
    match measure:
        case Measure.SPEED:
            return np.array([each.distance / each.sim_time for each in walks])
        case Measure.TRACKING:
            return np.maximum(1 - errors, 0)
        case Measure.FALLS:
            return np.ones(len(walks))
        case Measure.COST_OF_TRANSPORT:
            return np.array([1 / (each.cost_of_transport or np.inf) for each in walks])
