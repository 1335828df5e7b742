"""Emulated devices on the hardware file's ports; and the ground truth."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from sensor_msgs.msg import JointState

from stoch_gait.nodes import topics
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.runtime import run
from stoch_gait.priority import CRITICAL, real_time
from stoch_hw.emulators.devices import Devices
from stoch_hw.emulators.settings import Emulation
from stoch_hw.hardware_file import Hardware
from stoch_sim.nodes.trial import WORLD_FRAME, declare_trial


class EmulatorNode(LoopNode):
    """The driver knows nothing of it: they meet only on the serial ports."""

    def __init__(self, **options: Any) -> None:
        super().__init__("emulator", **options)
        hardware = Hardware.load(Path(self.setting("hardware", "", "The hardware file.")))
        emulation = Emulation.load(Path(self.setting("emulation", "", "The emulator file.")))
        self.devices = Devices(self.robot, hardware, emulation, declare_trial(self), self.lockstep)
        self._running = ExitStack()
        # A device answers in time from the moment that its port appears.
        self._running.enter_context(real_time(0 if self.lockstep else CRITICAL))
        self._running.enter_context(self.devices)
        self._truth = self.publisher(topics.GROUND_TRUTH)
        self._true_joints = self.publisher(topics.TRUE_JOINTS)
        self._stride = max(1, self.robot.rate // 50)
        self.subscribe(topics.JOINT_STATES, self._on_state)

    def stop(self) -> None:
        """Go on while the driver lowers the robot."""
        self.finish_when_quiet(lambda: self.devices.last_heard)

    def destroy_node(self) -> None:
        """Take the ports away."""
        self._running.close()
        super().destroy_node()

    def _on_state(self, message: JointState) -> None:
        tick = self.codec.tick(message.header.stamp)
        if tick % self._stride == 0:
            torque, rate = self.devices.body.effort
            joints = self.codec.joint_state(tick, self.codec.joints, velocity=rate, effort=torque)
            self._true_joints.publish(joints)
            self._truth.publish(self.codec.odometry(tick, self.devices.body.truth(), WORLD_FRAME))
        self.ticks += 1


def main() -> None:
    """Run the node. Its devices' thread must never wait long for the interpreter."""
    sys.setswitchinterval(1e-4)
    run(EmulatorNode)
