"""step_plan + mode -> foot_targets."""

from collections import deque
from typing import Any

from sensor_msgs.msg import TimeReference
from trajectory_msgs.msg import JointTrajectory

from stoch_description.arrays import Floats
from stoch_gait.curves import to_foot_targets
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.runtime import run
from stoch_gait.nodes.topics import DEPTH, FOOT_TARGETS, MODE, STEP_PLAN
from stoch_gait.priority import LOOP
from stoch_gait.signals import LOOKAHEAD


class TrajectoryGeneratorNode(LoopNode):
    """Samples the Bézier curves of the step plan, on each tick in which the robot steps."""

    priority = LOOP

    def __init__(self, **options: Any) -> None:
        super().__init__("trajectory_generator", **options)
        self._wanted: deque[int] = deque(maxlen=DEPTH)
        # The first tick, positions and rates of each of the latest plans, newest first.
        self._plans: deque[tuple[int, Floats, Floats]] = deque(maxlen=4)
        self._feet = self.publisher(FOOT_TARGETS)
        self.subscribe(STEP_PLAN, self._on_plan)
        self.subscribe(MODE, self._on_mode)

    def _on_plan(self, message: JointTrajectory) -> None:
        samples = to_foot_targets(*self.codec.read_plan(message).each_tick(self.robot.rate))
        self._plans.appendleft((self.codec.tick(message.header.stamp) + 1, *samples))
        self._publish()

    def _on_mode(self, message: TimeReference) -> None:
        if self.codec.read_mode(message).mode.stepping:
            self._wanted.append(self.codec.tick(message.header.stamp) + LOOKAHEAD)
            self._publish()
        elif not self.lockstep:
            self._wanted.clear()

    def _publish(self) -> None:
        """Publish each wanted tick that a plan covers. Earlier ones that none did are given up."""
        for tick in list(self._wanted):
            for first, positions, rates in self._plans:
                if 0 <= (i := tick - first) < len(positions):
                    fields = {"position": positions[i], "velocity": rates[i]}
                    self._feet.publish(self.codec.joint_state(tick, self.codec.feet, **fields))
                    self.ticks += 1
                    while self._wanted and self._wanted.popleft() != tick:
                        pass
                    break


def main() -> None:
    """Run the node."""
    run(TrajectoryGeneratorNode)
