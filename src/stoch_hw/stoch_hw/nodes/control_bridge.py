"""Someone's ros2_control hardware as a plant: a forward command controller and two broadcasters."""

import time
from typing import Any

import numpy as np
from rclpy.parameter import parameter_value_to_python
from rclpy.parameter_client import AsyncParameterClient
from rclpy.task import Future
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Float64MultiArray

from stoch_description.errors import StochError
from stoch_description.robot import JOINTS
from stoch_gait.guard import patience
from stoch_gait.nodes import topics
from stoch_gait.nodes.messages import NANO, nanoseconds
from stoch_gait.nodes.runtime import run
from stoch_gait.nodes.topics import Delivery, Topic
from stoch_gait.signals import JointCommand, Joints
from stoch_hw.nodes.external_imu import ExternalImu
from stoch_hw.nodes.real_plant import RealPlant

START_WAIT = 20.0
MAX_FEEDBACK_AGE = 4
"""In ticks."""


class ControlBridgeNode(RealPlant):
    """An effort controller goes limp with zeros. A position controller cannot: it holds."""

    def __init__(self, **options: Any) -> None:
        super().__init__("control_bridge", **options)
        self._controller = self.setting("controller", "", "The forward controller's node.")
        states = self.setting("controller_states", "/joint_states", "Its joints' topic.")
        imu = self.setting("controller_imu", "/imu_sensor_broadcaster/imu", "Its IMU's topic.")
        if self.resolve_topic_name(states) == self.resolve_topic_name(topics.JOINT_STATES.name):
            raise StochError(f"{states} would be both ours and ros2_control's; use a namespace")
        self._order: list[int] = []
        self._interface = ""
        self._measured: tuple[int, Joints] | None = None
        self._state_age, self._was_powered = 0, False
        self._deadline, self._states = time.monotonic() + START_WAIT, states

        commands = Topic(f"{self._controller}/commands", Float64MultiArray, Delivery.OUTSIDE)
        self._commands = self.publisher(commands)
        self.subscribe(Topic(states, JointState, Delivery.OUTSIDE), self._on_state)
        self.external_imu = ExternalImu(self, Topic(imu, Imu, Delivery.OUTSIDE))
        self._client = AsyncParameterClient(self, self._controller)
        self._answer: Future | None = None
        self._asker = self.every(0.1, self._ask_for_joints)

    def is_ready(self) -> bool:
        """Whether the controller's joints, and their angles, are known."""
        return bool(self._order and self._measured)

    def drive(self, command: JointCommand | None, ticks: int) -> Joints:
        """Send the command in the controller's order."""
        assert self._measured
        joints = self._measured[1]
        self._state_age += ticks
        self.stale_joints = self._state_age > patience(self.robot)
        if self.stale_joints:
            self.complain(f"{self._states} is silent, or holds NaN")
        # A torque computed from old angles winds up to the stall torque.
        if self._interface == "effort" and self.stale_joints:
            self.guard.cut_power()
            command = None
        elif self._interface == "effort" and command and self._state_age > MAX_FEEDBACK_AGE:
            return joints  # The controller holds the last torque.
        if not self._commands.get_subscription_count() and command:
            self.guard.fault(f"{self._controller} has gone")
        if command or self._was_powered or (self._interface == "effort" and self.ticks % 20 == 0):
            orders = command or JointCommand(joints.position, np.zeros_like(joints.position))
            values = getattr(orders, self._interface).take(self._order)
            self._commands.publish(Float64MultiArray(data=values.tolist()))
        self._was_powered = command is not None
        return joints

    def _on_state(self, message: JointState) -> None:
        """The broadcaster gives NaN for a velocity that the hardware lacks, so we take our own."""
        now, angles = nanoseconds(message.header.stamp), self.codec.read_angles(message)
        rates = np.zeros_like(angles)
        if self._measured:
            then, before = self._measured
            if abs(now - then) < self.robot.tick * NANO / 2:
                return
            rates = (angles - before.position) * NANO / abs(now - then)
        self._measured, self._state_age = (now, Joints(angles, rates)), 0

    def _ask_for_joints(self) -> None:
        if self._answer is None and self._client.services_are_ready():
            self._answer = self._client.get_parameters(["joints", "interface_name"])
        elif self._answer and self._answer.done() and not self._order:
            values = [parameter_value_to_python(value) for value in self._answer.result().values]
            self._take_joints(*(values or (None, None)))
        if self.is_ready():
            self._asker.cancel()
        elif time.monotonic() > self._deadline:
            lacking = f"usable {self._states}" if self._order else f"answer from {self._controller}"
            raise StochError(f"no {lacking} in {START_WAIT:g} s; is the controller manager up?")

    def _take_joints(self, joints: list[str] | None, interface: str | None) -> None:
        if sorted(joints or ()) != sorted(self.robot.joint_names):
            wanted = ", ".join(self.robot.joint_names)
            raise StochError(f"{self._controller} has the joints {joints}; it must have {wanted}")
        if interface not in JointCommand._fields:
            raise StochError(f"{self._controller} commands '{interface}', not position or effort")
        self._order, self._interface = [JOINTS.index(name) for name in joints or ()], interface


def main() -> None:
    """Run the node."""
    run(ControlBridgeNode)
