"""foot_targets -> joint_targets."""

from itertools import compress
from typing import Any

from sensor_msgs.msg import JointState

from stoch_description.kinematics import Kinematics
from stoch_description.robot import LEGS
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.messages import BadMessage
from stoch_gait.nodes.runtime import run
from stoch_gait.nodes.topics import FOOT_TARGETS, JOINT_TARGETS
from stoch_gait.priority import LOOP


class InverseKinematicsNode(LoopNode):
    """Solves each foot target, after clamping it to the workspace."""

    priority = LOOP

    def __init__(self, **options: Any) -> None:
        super().__init__("inverse_kinematics", **options)
        self._kinematics = Kinematics(self.robot)
        self._targets = self.publisher(JOINT_TARGETS)
        self.subscribe(FOOT_TARGETS, self._on_feet)

    def _on_feet(self, message: JointState) -> None:
        codec = self.codec
        feet = codec.read_order(message, codec.feet, "velocity")
        if feet is None:
            raise BadMessage("it holds no positions")
        angles, rates, clamped = self._kinematics.joint_targets(*feet)
        tick = codec.tick(message.header.stamp)
        self._targets.publish(
            codec.joint_state(tick, codec.joints, position=angles, velocity=rates)
        )
        self.ticks += 1
        if clamped.any():
            legs = ", ".join(compress(LEGS, clamped[0]))
            self.warn("clamped", f"clamped a foot target to the workspace: {legs}")


def main() -> None:
    """Run the node."""
    run(InverseKinematicsNode)
