"""The figures of a walk, from ground truth."""

from stoch_gait.tally import COLLAPSED_HEIGHT, Tally, positive_power
from stoch_sim.world import Effort, World


class Scorecard(Tally):
    """Follows each robot of a simulation from now until it falls."""

    def __init__(self, simulation: World) -> None:
        self._simulation, trunk = simulation, simulation.trunk
        super().__init__(simulation.robot.rate, simulation.mass, trunk.position, trunk.rotation)
        self._minimum_height = COLLAPSED_HEIGHT * simulation.robot.stand_height

    def update(self, effort: Effort, upright: bool = True) -> None:
        """Count the tick that has just run.

        `upright` is False while the robots are lowered, limp or rising on purpose: only
        overturning is a fall then, and the motors' work is not counted.
        """
        simulation = self._simulation
        trunk = simulation.trunk
        if upright:
            # Folded legs can keep the trunk of a collapsed robot off the ground.
            collapsed = simulation.height(trunk) < self._minimum_height
            fallen = simulation.fallen(trunk) | collapsed
        else:
            fallen = simulation.is_overturned(trunk)
        power = positive_power(*effort).mean(axis=1) * upright
        self.add(trunk.position, trunk.rotation, power, fallen)
