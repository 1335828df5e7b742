"""The policy in the control loop: on the ticks that need a plan, it makes one."""

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.robot import Robot
from stoch_gait.curves import Segment
from stoch_gait.rotations import matrix
from stoch_gait.signals import Joints, Odometry
from stoch_gait.supervisor import Mode, Status
from stoch_rl.planners.planner import Senses
from stoch_rl.policy import Policy
from stoch_rl.policy_info import make_deployed_planner


class Pilot:
    """Runs a policy for `n` robots."""

    def __init__(self, robot: Robot, policy: Policy, n: int = 1) -> None:
        self._policy = policy
        self._planner = make_deployed_planner(robot, policy.info.planner, n)
        self._gaits = {name: np.full(n, i) for i, name in enumerate(policy.info.gait_reach)}
        self._memory = policy.blank_memory(n)
        self._walk: int | None = None
        self._due = 0

    def is_due(self, tick: int, status: Status) -> bool:
        """Whether a plan must be made from this tick's measurements."""
        return status.mode.stepping and (status.since != self._walk or tick >= self._due)

    def plan(
        self, tick: int, status: Status, odometry: Odometry, joints: Joints, command: Floats
    ) -> Segment:
        """Return the feet's next curves."""
        position, orientation, velocity, spin = odometry
        gait = self._gaits[status.gait]
        command = self._policy.correct_command(command, status.gait)
        senses = Senses(position, matrix(orientation), velocity, spin, joints, command, gait)
        if status.since != self._walk:
            self._walk = status.since
            self._planner.restart(slice(None), senses)
            self._memory[:] = 0.0
        self._due = tick + self._planner.ticks
        action = self._policy.act(self._planner.observe(senses), self._memory)
        return self._planner.plan(action, senses, stopping=status.mode is Mode.STOPPING)
