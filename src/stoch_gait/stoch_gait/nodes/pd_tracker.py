"""joint_states + joint_targets -> joint_commands. The only node on a tick's critical path."""

from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import JointState

from stoch_gait.nodes.inbox import Inbox, TickWatch
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.runtime import run
from stoch_gait.nodes.topics import INPUTS_USED, JOINT_COMMANDS, JOINT_STATES, JOINT_TARGETS
from stoch_gait.pd import PdTracker
from stoch_gait.priority import CRITICAL
from stoch_gait.signals import Joints

HOLD_TIME = 0.02
"""Seconds for which a late target is held. Then we fall silent, and the plant's watchdog acts."""


class PdTrackerNode(LoopNode):
    """Answers each tick with the PD law."""

    priority = CRITICAL

    def __init__(self, **options: Any) -> None:
        super().__init__("pd_tracker", **options)
        self._tracker, self._watch = PdTracker(self.robot), TickWatch(self.robot.rate)
        self._hold_ticks = max(1, round(HOLD_TIME * self.robot.rate))
        self._states: Inbox[Joints] = Inbox()
        self._targets: Inbox[Joints | None] = Inbox()
        self._commands, self._used = self.publisher(JOINT_COMMANDS), self.publisher(INPUTS_USED)
        self.subscribe(JOINT_TARGETS, self._on_target)
        self.subscribe(JOINT_STATES, self._on_state)

    def _on_target(self, message: JointState) -> None:
        target = self.codec.read_order(message, self.codec.joints, "velocity")
        tick = self.codec.tick(message.header.stamp)
        self._targets.put(tick, None if target is None else Joints(*target))
        self._answer()

    def _on_state(self, message: JointState) -> None:
        self._states.put(self.codec.tick(message.header.stamp), self.codec.read_joints(message))
        self._answer()

    def _answer(self) -> None:
        while self._states and (not self.lockstep or self._states.oldest() in self._targets):
            tick = self._states.oldest()
            self._track(tick, self._states.pop(tick))

    def _track(self, tick: int, measured: Joints) -> None:
        if self._watch.is_restart(tick):
            self._tracker = PdTracker(self.robot)
        age = next((i for i in range(self._hold_ticks + 1) if tick - i in self._targets), None)
        if age is None:
            return
        target = self._targets[tick - age]
        if age and target:
            target = Joints(target.position, np.zeros_like(target.velocity))
        command = self._tracker.command(measured, target, self._watch.elapsed_ticks)
        fields = command._asdict() if command else {}
        self._commands.publish(self.codec.joint_state(tick, self.codec.joints, **fields))
        self.ticks += 1
        if age:
            self.codec.stamp(held := Time(), tick - age)
            self._used.publish(self.codec.input_used(tick, JOINT_TARGETS.name, held))
        if age and target:
            self.warn("misses", "a joint target came late, and the one before was held")


def main() -> None:
    """Run the node."""
    run(PdTrackerNode)
