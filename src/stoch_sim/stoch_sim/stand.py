"""A stand, which holds the trunk with the feet in the air; and hands, which pose the legs."""

import numpy as np

from stoch_description.arrays import Floats
from stoch_gait.tally import G
from stoch_sim.conditions import Conditions, Variation
from stoch_sim.simulation import Simulation

HEAVY = 1e5
"""The trunk is made so many times heavier, and its weight is carried. The legs cannot shake it."""


class Stand:
    """Puts every robot of a simulation on a stand. Run it with `support` as the push."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, n, robot = simulation, simulation.n, simulation.robot
        heavy = [Variation(trunk_mass=HEAVY)] * n
        simulation.place(np.arange(n), robot.leg.stand, [Conditions()] * n, heavy, np.zeros((n, 2)))
        self.tilt((1.0, 0.0, 0.0, 0.0))

    @staticmethod
    def support(simulation: Simulation) -> Floats:
        """Return the force that carries the robots."""
        return G * simulation.mass[:, None] * simulation.up

    def tilt(self, orientation: tuple[float, float, float, float]) -> None:
        """Hold the trunk still, turned so."""
        batch = self._simulation.batch
        batch.qpos[:, :7] = (0, 0, 3 * self._simulation.robot.stand_height, *orientation)
        batch.qvel[:, :6] = 0.0

    def hold(self, angles: Floats) -> None:
        """Put the legs at rest at these angles, (n, 4, 3)."""
        self._simulation.pose_legs(np.arange(self._simulation.n), angles)
        self._simulation.batch.qvel[:] = 0.0
