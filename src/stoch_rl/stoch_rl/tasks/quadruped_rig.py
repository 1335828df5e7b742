"""The quadruped as training meets it: the graph's maths and delays, a whole plan at a time."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from stoch_description.arrays import Floats, Indices
from stoch_description.kinematics import Kinematics
from stoch_description.quantities import Seconds, ZeroIfNull
from stoch_description.robot import Actuator, Robot
from stoch_gait.curves import Segment, to_foot_targets
from stoch_gait.pd import PdLaw
from stoch_gait.signals import DELAY, Joints
from stoch_rl.tasks.rig import Played, Rig
from stoch_rl.tasks.settings import TaskSettings
from stoch_sim.conditions import Conditions, Variation
from stoch_sim.pushes import DURATION
from stoch_sim.simulation import Detail, Simulation
from stoch_sim.world import Effort


class QuadrupedSettings(TaskSettings):
    """What both of the quadruped's tasks have."""

    physics_step: Annotated[float, Field(ge=0, le=0.05), Seconds, ZeroIfNull] = 0.0
    """Seconds, rounded to whole ticks that divide an action; 0 for the full model's."""
    rods: bool = True
    """Whether the rods are bodies, as in the full model, or tendons, which are quicker."""
    links_collide: bool = True
    """Whether the legs' links can touch the ground, or only the feet and the trunk."""


FULL_MODEL = {"physics_step": 0, "rods": True, "links_collide": True}


class QuadrupedRig(Rig):
    """Starts each episode standing. A play's targets are the feet's, (ticks, n, 4, 3)."""

    simulation: Simulation

    def __init__(self, robot: Robot, settings: QuadrupedSettings, n: int, ticks: int) -> None:
        """Each plan lasts `ticks`."""
        # Ideal motors need the PD law after every tick.
        most = round(settings.physics_step * robot.rate) * (settings.actuator is Actuator.SERVO)
        ticks_a_step = max(k for k in range(1, max(most, 1) + 1) if ticks % k == 0)
        roughnesses = settings.randomisation.roughnesses
        detail = Detail(ticks_a_step, settings.rods, settings.links_collide, imu=False)
        simulation = Simulation(robot, settings.actuator, n, roughnesses, detail=detail)
        super().__init__(simulation, settings, DURATION, robot.rate)
        self._robot, self._kinematics, self._law = robot, Kinematics(robot), PdLaw(robot)
        self._stand = self._kinematics.pose(robot.leg.stand)
        # The set-points and rates that are still on their way to the motors, oldest first.
        self._queue = np.zeros((2, DELAY + self._most_extra_delay, n, 4, 3))
        self._measured = Joints(*np.zeros((2, n, 4, 3)))
        self._stiffness = np.ones((n, 1, 1))

    def play(self, plan: Segment) -> Played:
        """Send a plan down the loop, and run for as long as it lasts."""
        feet, foot_rates = to_foot_targets(*plan.each_tick(self._robot.rate))
        ticks = len(feet)
        servo = self.simulation.actuator is Actuator.SERVO
        if servo:  # A servo takes no rates, so skip the Jacobian.
            angles, rates = self._kinematics.joint_angles(feet), np.zeros_like(feet)
        else:
            angles, rates, _ = self._kinematics.joint_targets(feet, foot_rates)
        last = self._queue[0, -1]
        for tick in range(ticks):
            angles[tick] = last = self._law.limit(angles[tick], last)

        line = np.concatenate([self._queue, [angles, rates]], axis=1)
        self._queue = line[:, ticks:]
        due = np.arange(ticks) + (self._most_extra_delay - self._extra_delay)[:, None]
        angles, rates = line[:, due, np.arange(len(due))[:, None]]
        angles -= self._estimator.joint_offset[:, None]
        self.push = self._pushes.advance(plan.duration)
        effort = self.simulation.run(angles, self.push) if servo else self._track(angles, rates)
        self.trunk = self.simulation.trunk
        return Played(effort, feet)

    def _place(
        self,
        robots: Indices,
        conditions: Sequence[Conditions],
        variations: Sequence[Variation],
        shifts: Floats,
    ) -> None:
        self.simulation.place(robots, self._robot.leg.stand, conditions, variations, shifts)
        self._queue[0][:, robots], self._queue[1][:, robots] = self._stand, 0.0
        self._measured.position[robots], self._measured.velocity[robots] = self._stand, 0.0
        self._stiffness[robots, 0, 0] = [variation.stiffness for variation in variations]

    def _track(self, angles: Floats, rates: Floats) -> Effort:
        """Run ideal motors. Each torque answers the measurement of the tick before."""
        efforts = []
        for tick in range(angles.shape[1]):
            # Scaling the position error is scaling Kp, for each robot.
            error = angles[:, tick] - self._measured.position
            set_point = angles[:, tick] + (self._stiffness - 1) * error
            torque = self._law.torque(self._measured, Joints(set_point, rates[:, tick]))
            now = self.simulation.joints.position  # The graph's plants have no rate sensor.
            self._measured = Joints(now, (now - self._measured.position) * self._robot.rate)
            efforts.append(self.simulation.run(torque[:, None], self.push))
        return Effort(*np.concatenate(efforts, axis=2))
