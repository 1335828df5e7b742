"""The graph's topics -> a web page; the page's buttons -> cmd_vel and the services."""

import html
import os
import time
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from stoch_bringup.browser.controls import Controls
from stoch_bringup.browser.plots import Plots
from stoch_bringup.browser.scene import Scene
from stoch_bringup.browser.server import Server
from stoch_bringup.nodes.follower import Follower
from stoch_gait.nodes import topics
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.messages import (
    BadMessage,
    checked,
    read_abilities,
    read_odometry,
    read_twist,
    trunk_frame,
)
from stoch_gait.nodes.runtime import run
from stoch_gait.rotations import matrix, roll_pitch

FRAME_RATE, PANEL_RATE = 30, 4
STALE_TIME = 2.5
"""Seconds after which a node's last report, or the mode, no longer counts."""


class ViewerNode(LoopNode):
    """It draws only while someone looks."""

    def __init__(self, **options: Any) -> None:
        super().__init__("viewer", **options)
        self.server = Server(self.setting("port", 8080, "The first port to try; 0 for any."))
        self._follower = Follower(self, topics.ODOM, topics.MODE, topics.CMD_VEL_APPLIED)
        self._scene = Scene(self.server, self.robot)
        self._status = self.server.gui.add_html("")
        self._controls = Controls(self, self.server.gui, self._note_refusal)
        self._plots = Plots(self.server.gui)
        self._problems: dict[str, tuple[float, str]] = {}
        self._shown: float | None = None
        self._shown_at = -STALE_TIME
        self._mode = ""
        self.subscribe(topics.ABILITIES, lambda text: self._controls.offer(read_abilities(text)))
        self.subscribe(topics.DIAGNOSTICS, self._on_diagnostics)
        self.every(1 / FRAME_RATE, self._draw)
        self.every(1 / PANEL_RATE, self._draw_panel)
        self.get_logger().info(f"Open {self.server.address} in a browser.")

    def destroy_node(self) -> None:
        """Stop serving."""
        self.server.stop()
        self._follower.close()
        super().destroy_node()

    def _note_refusal(self, text: str) -> None:
        self._problems[""] = (time.monotonic() + STALE_TIME, text)

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            text = f"{status.name}: {status.message}" * (status.level != DiagnosticStatus.OK)
            self._problems[status.name] = (time.monotonic(), text)

    def _draw(self) -> None:
        self._controls.update()
        if not self.server.get_clients():
            return
        self._follower.catch_up()
        if (now := self._follower.time) is None or now == self._shown:
            return
        self._shown, self._shown_at = now, time.monotonic()
        try:
            with self.server.atomic():
                self._draw_robot(now)
        except BadMessage as why:
            self.warn("bad_input", f"ignored a message: {why}")
        self.ticks += 1

    def _draw_robot(self, now: float) -> None:
        latest = self._follower.latest
        self._scene.show_legs(self.codec.read_angles(latest(topics.JOINT_STATES))[0])
        if self.ticks % 3 == 0:
            self._scene.show_paths(self._follower.foot_paths())
        if mode := latest(topics.MODE):
            status = self.codec.read_mode(mode)
            self._mode = f"{status.mode}, {status.gait}" if status.mode.stepping else status.mode
            self._controls.show_gait(status.gait)
        if odom := latest(topics.ODOM):
            self._scene.show_trunk(trunk_frame(odom))
            _, orientation, velocity, spin = (part[0] for part in read_odometry(odom))
            applied = latest(topics.CMD_VEL_APPLIED)
            vx, _, wz = checked(read_twist(applied.twist)) if applied else np.zeros(3)
            tilt = np.degrees(roll_pitch(matrix(orientation)[2]))
            self._plots.add(now, [vx, velocity[0], wz, spin[2], *tilt])

    def _draw_panel(self) -> None:
        now = time.monotonic()
        self._problems = {n: p for n, p in self._problems.items() if now - p[0] < STALE_TIME}
        if not self.server.get_clients():
            return
        self._controls.refresh()
        self._plots.draw()
        mode = self._mode if now - self._shown_at < STALE_TIME else "no data"
        lines = [f"<b>Mode: {html.escape(mode or 'unknown')}</b>"]
        lines += [
            f'<span style="color:#c92a2a">{html.escape(text)}</span>'
            for _, text in self._problems.values()
            if text
        ]
        # A fixed height, so that no button moves from under a finger.
        style = "padding:0 0.8em;height:4.8em;overflow:auto;font-size:0.85em"
        self._status.content = f'<div style="{style}">{"<br>".join(lines)}</div>'


def main() -> None:
    """Run the node, giving way to the control loop."""
    os.nice(10)
    run(ViewerNode)
