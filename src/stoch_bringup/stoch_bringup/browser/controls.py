"""The buttons. The robot drives only while one is held, so a page that goes away stops it."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import viser
from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient
from rclpy.task import Future
from std_srvs.srv import Trigger

from stoch_bringup.browser.connection import earliest_send_time
from stoch_gait.commands import Abilities
from stoch_gait.nodes.helm import Helm
from stoch_gait.nodes.loop_node import LoopNode

SERVICES = {
    "estop": "Emergency stop",
    "stand": "Stand",
    "sit": "Sit",
    "clear_fault": "Clear fault",
    "push": "Push",
    "reset": "Reset",
    "pause": "Pause",
    "resume": "Resume",
}
"""A button shows when its service is there: so the simulator, the robot and a replay differ."""
DIRECTIONS = {
    "Forward": (1, 0, 0),
    "Back": (-1, 0, 0),
    "Turn left": (0, 0, 1),
    "Turn right": (0, 0, -1),
    "Step left": (0, 1, 0),
    "Step right": (0, -1, 0),
}
HOLD_TIMEOUT = 0.3
"""Seconds after a held button last reported itself, which it does ten times a second."""
MAX_HOLD_AGE = 0.5
"""Seconds after a held button's report was sent, beyond which it no longer drives."""
MAX_CLICK_AGE = 1.0
"""Seconds after a click was sent, beyond which it is discarded. An emergency stop never is."""


class Hold(NamedTuple):
    """The latest report of a held button. Times are on `time.monotonic()`."""

    direction: tuple[int, int, int]
    send_time: float
    receive_time: float


class Controls:
    """The page's callbacks come on viser's thread, and only leave work for `update`."""

    def __init__(self, node: LoopNode, gui: viser.GuiApi, tell: Callable[[str], None]) -> None:
        self._helm, self._tell = Helm(node), tell
        self._orders: deque[Callable[[], None]] = deque()
        self._held: Hold | None = None
        self._abilities: Abilities | None = None
        self._gait = ""
        self._supervisor = AsyncParameterClient(node, "supervisor")
        self._clients = {name: node.create_client(Trigger, name) for name in SERVICES}
        self._buttons = {}
        for name, label in SERVICES.items():
            colour: Any = "red" if name == "estop" else "gray"
            self._buttons[name] = gui.add_button(label, color=colour, visible=False)
            self._buttons[name].on_click(self._later(partial(self._call, name)))

        self._drive = gui.add_folder("Hold to drive", visible=False)
        with self._drive:
            for label, direction in DIRECTIONS.items():
                gui.add_button(label).on_hold(self._holder(direction))
            self._speed = gui.add_slider("Speed", 0.1, 1.0, 0.05, 0.5, hint="Of the policy's range")
            self._steer = gui.add_slider("Steer", -1.0, 1.0, 0.1, 0.0, hint="Forward and back")
            self._gaits: Any = gui.add_dropdown("Gait", ["-"])
            self._gaits.on_update(self._later(self._choose_gait))

    def offer(self, abilities: Abilities) -> None:
        """Take what the policy can do."""
        self._abilities, self._gaits.options = abilities, list(abilities.gaits)

    def show_gait(self, gait: str) -> None:
        """Take the gait in use, which someone else may have changed."""
        if gait != self._gait and gait in self._gaits.options:
            self._gait = self._gaits.value = gait

    def refresh(self) -> None:
        """Show the controls that have someone to obey them."""
        for name, button in self._buttons.items():
            button.visible = self._clients[name].service_is_ready()
        self._drive.visible = self._buttons["stand"].visible

    def update(self) -> None:
        """Carry out the clicks, and send the command. Unless driving, leave `cmd_vel` to others."""
        while self._orders:
            self._orders.popleft()()
        if self._held is None or self._abilities is None:
            return
        direction, send_time, receive_time = self._held
        now = time.monotonic()
        parts = np.add(direction, (0, 0, -self._steer.value * direction[0]))
        if now - receive_time > HOLD_TIMEOUT or now - send_time > MAX_HOLD_AGE:
            self._held = None
            parts = np.zeros(3)
        self._helm.steer(parts, self._abilities, self._gait, self._speed.value)

    def _later(self, order: Callable[[float], None]) -> Any:
        async def callback(event: viser.GuiEvent) -> None:
            if event.client is not None:  # Otherwise it is our own change of a value.
                self._orders.append(partial(order, earliest_send_time.get()))

        return callback

    def _holder(self, direction: tuple[int, int, int]) -> Any:
        async def callback(event: viser.GuiEvent) -> None:
            self._orders.append(partial(self._hold_direction, direction, earliest_send_time.get()))

        return callback

    def _check_age(self, label: str, send_time: float, max_age: float) -> bool:
        """Return whether an input is recent enough to obey, and tell the operator if it is not."""
        is_recent = time.monotonic() - send_time <= max_age
        if not is_recent:
            self._tell(f"{label}: ignored, because the connection's delay exceeded {max_age:g} s")
        return is_recent

    def _hold_direction(self, direction: tuple[int, int, int], send_time: float) -> None:
        if self._check_age("drive", send_time, MAX_HOLD_AGE):
            self._held = Hold(direction, send_time, time.monotonic())

    def _call(self, name: str, send_time: float) -> None:
        def answered(future: Future) -> None:
            answer = future.result()
            self._tell("" if not answer or answer.success else f"{name}: {answer.message}")

        if name == "estop" or self._check_age(name, send_time, MAX_CLICK_AGE):
            self._clients[name].call_async(Trigger.Request()).add_done_callback(answered)

    def _choose_gait(self, send_time: float) -> None:
        if self._check_age("gait", send_time, MAX_CLICK_AGE):
            self._supervisor.set_parameters([Parameter("gait", value=self._gaits.value)])
        else:
            self._gait = ""  # `show_gait` then restores the dropdown.
