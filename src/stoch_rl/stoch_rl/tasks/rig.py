"""Randomised robots, as training meets them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from stoch_description.arrays import Floats, Indices
from stoch_rl.planners.planner import Senses
from stoch_rl.tasks.estimator_model import EstimatorModel
from stoch_rl.tasks.settings import TaskSettings
from stoch_sim.conditions import Conditions, Variation
from stoch_sim.pushes import Pushes
from stoch_sim.world import Effort, World


class Played(NamedTuple):
    """What the motors did during a plan, and what it asked for."""

    effort: Effort
    targets: Floats


class Rig(ABC):
    """Gives each episode a new world, robot and sensors."""

    def __init__(
        self, simulation: World, settings: TaskSettings, push_duration: float, delay_rate: float
    ) -> None:
        """An extra delay is a whole number of periods of `delay_rate`."""
        self.simulation, n = simulation, simulation.n
        self.rng = np.random.default_rng(settings.seed)
        self._randomisation = given = settings.randomisation
        self._pushes = Pushes([self.rng] * n, given.push_interval, push_duration)
        self._estimator = EstimatorModel(simulation, given.sensors)
        self._most_extra_delay = round(given.extra_delay * delay_rate)
        self._extra_delay = np.zeros(n, dtype=int)
        self.push: Floats = np.zeros((n, 3))
        self.friction, self.strength = np.ones((2, n))
        self.severity = np.zeros(n)
        self.trunk = simulation.trunk

    def restart(self, robots: Indices, difficulty: float, fixed: Mapping[str, float]) -> None:
        """Stand these robots in new conditions. Those in `fixed` are not drawn."""
        rng, given, k = self.rng, self._randomisation, len(robots)
        friction = self.simulation.robot.foot_friction
        drawn = [given.draw(rng, difficulty, friction, fixed) for _ in robots]
        conditions, variations, self.severity[robots] = zip(*drawn, strict=True)
        self._place(robots, conditions, variations, rng.uniform(size=(k, 2)))
        for i, (world, body, _) in zip(robots, drawn, strict=True):
            self._pushes.restart(i, world.push)
            self.friction[i], self.strength[i] = world.friction, body.strength
        self._extra_delay[robots] = rng.integers(0, self._most_extra_delay, k, endpoint=True)
        offsets = self._estimator.joint_offset
        offsets[robots] = (
            difficulty * given.joint_offset * rng.uniform(-1, 1, offsets[robots].shape)
        )
        self._estimator.set_biases(robots, rng.uniform(-1, 1, (3, k, 3)))
        self.push[robots] = 0.0
        self.trunk = self.simulation.trunk

    def sense(self, command: Floats, gait: Indices) -> Senses:
        """Return what the estimator might say."""
        noise = self.rng.standard_normal((4, self.simulation.n, 3))
        return self._estimator.sense(self.trunk, noise, command, gait)

    @abstractmethod
    def play(self, plan: Any) -> Played:
        """Run for as long as a planner's plan lasts."""

    @abstractmethod
    def _place(
        self,
        robots: Indices,
        conditions: Sequence[Conditions],
        variations: Sequence[Variation],
        shifts: Floats,
    ) -> None: ...
