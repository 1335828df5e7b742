"""A policy walking bipeds, for scoring. It has the methods of the quadruped's `ClosedLoop`."""

from collections.abc import Callable, Sequence

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.biped import Biped
from stoch_rl.planners.biped import BipedPlanner
from stoch_rl.policy import Policy
from stoch_rl.tasks.estimator_model import BIPED_ERRORS, EstimatorModel
from stoch_sim.biped_simulation import BipedSimulation
from stoch_sim.conditions import Trial, Variation
from stoch_sim.noise import Noise
from stoch_sim.pushes import BIPED_DURATION, Pushes
from stoch_sim.scorecard import Scorecard
from stoch_sim.world import Effort


class BipedLoop:
    """Each robot starts in stride, at a phase that its seed picks."""

    def __init__(self, robot: Biped, policy: Policy, trials: Sequence[Trial]) -> None:
        assert policy.info.imitation is not None
        self.robot, self._policy, self._trials, n = robot, policy, trials, len(trials)
        self._planner = planner = BipedPlanner(robot, policy.info.imitation, n)
        conditions = [trial.conditions for trial in trials]
        roughnesses = [given.roughness for given in conditions]
        rolling = any(given.rolling_friction for given in conditions)
        seeds = [trial.seed for trial in trials]
        self.simulation = BipedSimulation(
            robot, planner.stride, n, roughnesses, rolling, seeds=seeds
        )
        self.watchers: list[Callable[[Effort], None]] = []
        """Called after each tick."""

        sources, pushes = zip(*(trial.generators() for trial in trials), strict=True)
        self._noise = Noise(sources, (4, 3))
        self._pushes = Pushes(pushes, duration=BIPED_DURATION)
        for i, given in enumerate(conditions):
            self._pushes.restart(i, given.push)
        planner.row[:] = [source.integers(len(planner.stride.angles)) for source in sources]
        shifts = np.array([source.uniform(size=2) for source in sources])
        self.simulation.place(np.arange(n), planner.row, conditions, [Variation()] * n, shifts)
        self._estimator = EstimatorModel(self.simulation, BIPED_ERRORS)
        biases = np.stack([source.uniform(-1, 1, (3, 3)) for source in sources], axis=1)
        self._estimator.set_biases(np.arange(n), biases)
        self._memory, self._delay = policy.blank_memory(n), np.full(n, robot.delay)
        self.scorecard = Scorecard(self.simulation)
        self.tick(policy.standard_command)

    def stand_up(self) -> Scorecard:
        """Return the scorecard: the robots have already been up for a tick."""
        return self.scorecard

    def tick(self, wanted: Floats, gait: str | None = None) -> None:
        """Run one tick. The biped has one speed and one gait."""
        simulation, noise = self.simulation, self._noise.draw().swapaxes(0, 1)
        senses = self._estimator.sense(simulation.trunk, noise, wanted, np.zeros(1, dtype=int))
        action = self._policy.act(self._planner.observe(senses), self._memory)
        # A fallen robot lies still: kicking the ground would only slow the others' batch.
        set_points = self._planner.plan(action, senses)
        set_points[self.scorecard.fell] = simulation.joints.position[self.scorecard.fell, :, :5]
        effort = simulation.run(set_points, self._delay, self._pushes.advance(self.robot.tick))
        simulation.check(self._trials)
        self.scorecard.update(effort)
        for watch in self.watchers:
            watch(effort)
