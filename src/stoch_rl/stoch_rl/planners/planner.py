"""What training and the policy node both ask of a planner."""

from typing import NamedTuple, Protocol

import numpy as np

from stoch_description.arrays import Floats, Indices
from stoch_gait.signals import Joints


class Senses(NamedTuple):
    """All that a policy may know, for `n` robots. Velocities are in the body's axes."""

    position: Floats
    """Odometry's x and y, and the height above the ground."""
    rotation: Floats
    linear_velocity: Floats
    angular_velocity: Floats
    joints: Joints
    command: Floats
    gait: Indices


class Planner[Plan](Protocol):
    """Turns senses into observations, and actions into plans: foot curves, or set-points."""

    layout: dict[str, int]
    """The parts of an observation, in order, with their sizes."""
    action_size: int
    ticks: int
    """How long one plan lasts."""
    stop_ticks: int
    """How long after the order to stop the feet are back at their standing places."""

    def restart(self, robots: np.ndarray | slice, senses: Senses) -> None:
        """Begin a new walk for these robots, from standing."""

    def observe(self, senses: Senses) -> Floats:
        """Return the observation, (n, sum of `layout`)."""

    def plan(self, action: Floats, senses: Senses, stopping: bool = False) -> Plan:
        """Return the next plan, for an action in [-1, 1]."""
