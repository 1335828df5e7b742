"""The node graph's loop without ROS, for many robots at once: the same parts, the same timing."""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.kinematics import Kinematics
from stoch_description.robot import Actuator, Robot
from stoch_gait.curves import to_foot_targets
from stoch_gait.estimator import StateEstimator
from stoch_gait.pd import PdTracker
from stoch_gait.signals import LOOKAHEAD, JointCommand, Joints
from stoch_gait.supervisor import SETTLE_TIME, Status, Supervisor
from stoch_rl.fault_monitor import FaultMonitor
from stoch_rl.pilot import Pilot
from stoch_rl.policy import Policy
from stoch_sim.conditions import Trial
from stoch_sim.plant import SimulatedPlant
from stoch_sim.scorecard import Scorecard
from stoch_sim.world import Effort


class ClosedLoop:
    """Robots that lie on the ground, stand up, and then follow commands."""

    def __init__(
        self,
        robot: Robot,
        policy: Policy,
        trials: Sequence[Trial],
        actuator: Actuator = Actuator.SERVO,
    ) -> None:
        n = len(trials)
        self.robot, self._abilities = robot, policy.abilities
        self.plant = SimulatedPlant(robot, actuator, trials)
        self.simulation = self.plant.simulation
        self.supervisor = Supervisor(robot, policy.abilities, n)
        self.scorecard: Scorecard | None = None
        """Counts from the first tick on which the robots stand."""
        self.faults = FaultMonitor(robot, n)
        """A robot with a fault is scored as fallen."""
        self.command: JointCommand | None = None
        """What the PD tracker answered to the last tick."""
        self.watchers: list[Callable[[Effort], None]] = []
        """Called after each tick."""
        self._estimator = StateEstimator(robot, n)
        self._pilot = Pilot(robot, policy, n)
        self._kinematics = Kinematics(robot)
        self._tracker = PdTracker(robot)
        self._planned: deque[Joints] = deque()
        self._targets: deque[Joints | None] = deque([None] * LOOKAHEAD)
        self._tick = 0

    def stand_up(self) -> Scorecard:
        """Run until the robots have stood for a tick; return their scorecard."""
        while self.scorecard is None:
            self.tick(np.zeros(3))
        return self.scorecard

    def tick(self, wanted: Floats, gait: str | None = None) -> None:
        """Run one tick, with a command for all robots, (3,), or for each, (n, 3)."""
        joints, tick = self.plant.joints, self._tick
        if tick == round(SETTLE_TIME * self.robot.rate):
            self.supervisor.stand()
        self.odometry = self._estimator.update(joints, self.plant.imu)
        status = self.supervisor.tick(tick, joints.position, wanted, self._abilities.gait(gait))
        self._targets.append(self._target(status, joints))
        self.command = self._tracker.command(joints, self._targets.popleft())

        if self.scorecard is None and status.mode.upright:
            self.scorecard = Scorecard(self.simulation)
        effort = self.plant.step(pushed=self.scorecard is not None)
        self.plant.guard.hear(self.command)
        angles = joints.position
        self.faults.check_tick(
            status.mode, angles, self.odometry.orientation, self.plant.guard.set_points
        )
        if self.scorecard:
            self.scorecard.update(effort)
            self.scorecard.fell |= self.faults.faulted
        for watch in self.watchers:
            watch(effort)
        self._tick += 1

    def _target(self, status: Status, joints: Joints) -> Joints | None:
        if not status.mode.stepping:
            return self.supervisor.posture(self._tick)
        if self._pilot.is_due(self._tick, status):
            command = self.supervisor.command
            segment = self._pilot.plan(self._tick, status, self.odometry, joints, command)
            feet = to_foot_targets(*segment.each_tick(self.robot.rate))
            angles, rates, _ = self._kinematics.joint_targets(*feet)
            self._planned = deque(map(Joints, angles, rates))
        return self._planned.popleft()
