"""Driving by keyboard, through the same topic and services as any other driver."""

from collections.abc import Callable

import numpy as np
from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient
from std_msgs.msg import String
from std_srvs.srv import Trigger

from stoch_gait.commands import Abilities
from stoch_gait.nodes import topics
from stoch_gait.nodes.helm import Helm
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.messages import read_abilities
from stoch_gait.supervisor import Status
from stoch_gait.terminal import LINK_TIMEOUT

HELP = "arrows: drive and turn   , .: sideways   space: stop   n: next gait   enter: sit or stand"
HELP += "   x: emergency stop   backspace: reset"
NUDGES = {
    "up": (1, 0, 0),
    "down": (-1, 0, 0),
    ",": (0, 1, 0),
    ".": (0, -1, 0),
    "left": (0, 0, 1),
    "right": (0, 0, -1),
}
NOTCHES = 6
"""Key presses from standing to the policy's limit."""


class Keyboard:
    """Holds a command that keys change, and keeps it alive on `cmd_vel`."""

    def __init__(self, node: LoopNode, status: Callable[[], Status]) -> None:
        self._helm, self._status = Helm(node), status
        self._notches = np.zeros(3)
        self._abilities: Abilities | None = None
        self._services = {
            n: node.create_client(Trigger, n) for n in ("stand", "sit", "estop", "reset")
        }
        self._parameters = AsyncParameterClient(node, "supervisor")
        node.subscribe(topics.ABILITIES, self._on_abilities)

    def press(self, key: str) -> None:
        """Act on a key: a character, a name as in `HELP`, or `LINK_TIMEOUT`."""
        status = self._status()
        services = {
            "enter": "sit" if status.mode.upright else "stand",
            "x": "estop",
            "backspace": "reset",
        }
        if key in NUDGES:
            self._notches = np.clip(self._notches + NUDGES[key], -NOTCHES, NOTCHES)
            self._publish()
        elif key == " " or key in services or (key == LINK_TIMEOUT and self._notches.any()):
            self._notches[:] = 0
            self._publish()
            if key in services:
                self._services[services[key]].call_async(Trigger.Request())
        elif key == "n" and self._abilities and status.gait in self._abilities.gaits:
            gaits = list(self._abilities.gaits)
            following = gaits[(gaits.index(status.gait) + 1) % len(gaits)]
            self._parameters.set_parameters([Parameter("gait", value=following)])

    def keep_alive(self) -> None:
        """Repeat a command that is not zero. At zero, `cmd_vel` is left to other drivers."""
        if self._notches.any():
            self._publish()

    def _on_abilities(self, message: String) -> None:
        self._abilities = read_abilities(message)

    def _publish(self) -> None:
        if self._abilities:
            self._helm.steer(self._notches / NOTCHES, self._abilities, self._status().gait)
