"""ros2_control's commands -> step_plan: stock controllers drive this robot, under its limits."""

from importlib.util import find_spec
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist, Vector3
from sensor_msgs.msg import JointState

from stoch_description.arrays import Floats
from stoch_gait.guard import patience
from stoch_gait.nodes import topics
from stoch_gait.nodes.messages import BadMessage
from stoch_gait.nodes.runtime import run
from stoch_gait.nodes.topics import Delivery, Topic
from stoch_gait.priority import LOOP
from stoch_gait.supervisor import Mode
from stoch_hw.nodes.controller_monitor import ControllerMonitor
from stoch_hw.nodes.puppeteer import Puppeteer
from stoch_hw.ros2_control import COMMANDS_TOPIC

COMMANDS = Topic(COMMANDS_TOPIC, JointState, Delivery.OUTSIDE)


class ControlPortNode(Puppeteer):
    """The plugin repeats its last command for ever. So only one that changes starts a move."""

    priority = LOOP

    def __init__(self, **options: Any) -> None:
        super().__init__("control_port", **options)
        self._command: Floats | None = None
        self._age = 0
        self._engaged = self._obeyed = self._unset = False
        self._cmd_vel = self.publisher(topics.CMD_VEL)
        self.subscribe(COMMANDS, self._on_command)
        if find_spec("controller_manager_msgs"):
            from controller_manager_msgs.srv import ListControllers

            ControllerMonitor(self, ListControllers, on_idle=self._disengage)

    def wanted(self, seconds: float) -> Floats:
        """Return the controller's angles."""
        return self._command if self._command is not None and self._obeyed else self.stand

    def on_tick(self, ticks: int) -> None:
        """Keep the walk going, as a driver would, for as long as the commands come."""
        self._age += ticks
        if self._age > 2 * patience(self.robot) or not self.mode.upright:
            self._disengage()
        elif self._engaged:
            self._cmd_vel.publish(Twist(linear=Vector3(x=1.0)))
        if not self.mode.stepping:
            self._obeyed = self._engaged

    def _disengage(self) -> None:
        if self._engaged:
            self._engaged = False
            self._cmd_vel.publish(Twist())

    def _on_command(self, message: JointState) -> None:
        if message.position and np.isnan(message.position).all():
            self._unset = True  # The plugin sends NaN until a controller has written.
            return
        (angles,) = self.codec.read_angles(message)
        if np.abs(angles).max() > np.pi:
            raise BadMessage("it holds an angle past half a turn; angles are in radians")
        changed = self._unset if self._command is None else (angles != self._command).any()
        self._engaged |= bool(changed) and self.mode is Mode.STANDING
        if self._engaged or not self.mode.stepping:
            self._command, self._age = angles, 0


def main() -> None:
    """Run the node."""
    run(ControlPortNode)
