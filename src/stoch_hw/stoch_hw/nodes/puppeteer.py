"""A node in the policy's place that wants joint angles. It gets the same limits as a policy."""

from typing import Any

import numpy as np
from sensor_msgs.msg import TimeReference
from std_msgs.msg import String

from stoch_description.arrays import Floats, triples
from stoch_description.kinematics import Kinematics
from stoch_gait.commands import ONE_SPEED, Abilities
from stoch_gait.curves import Chain, to_polar
from stoch_gait.nodes import topics
from stoch_gait.nodes.inbox import TickWatch
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.posture import MOVE_TIME, PostureMove
from stoch_gait.signals import LOOKAHEAD
from stoch_gait.supervisor import Mode


class Puppeteer(LoopNode):
    """It blends from standing into `wanted` when a walk begins, and back when it ends."""

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self._kinematics = Kinematics(self.robot)
        self.stand = self._kinematics.pose(self.robot.leg.stand)
        self.mode = Mode.LIMP
        self._watch = TickWatch(self.robot.rate)
        self._chain = Chain(self._polar(self.stand), 1, self.robot.tick)
        self._blend = PostureMove(self.robot, np.zeros(1), np.ones(1))
        self._walk, self._blended, self._angles = -1, 0, self.stand
        self._plans = self.publisher(topics.STEP_PLAN)
        stop_ticks = round(MOVE_TIME * self.robot.rate) + 1
        abilities = Abilities(commands=ONE_SPEED, gaits={name: 1}, stop_ticks=stop_ticks)
        self.publisher(topics.ABILITIES).publish(String(data=abilities.model_dump_json()))
        self.subscribe(topics.MODE, self._on_mode)

    def wanted(self, seconds: float) -> Floats:
        """Return the angles, (4, 3), for this long after the walk began."""
        raise NotImplementedError

    def on_tick(self, ticks: int) -> None:
        """Do whatever else is needed, `ticks` after the last call."""

    def _on_mode(self, message: TimeReference) -> None:
        status, tick = self.codec.read_mode(message), self.codec.tick(message.header.stamp)
        self.mode = status.mode
        self._watch.is_restart(tick)
        self.on_tick(self._watch.elapsed_ticks)
        if not status.mode.stepping:
            return
        if status.since != self._walk:
            self._walk, self._blended = status.since, 0
            self._chain.restart(slice(None))
        if status.mode is Mode.WALKING:
            self._angles = self.wanted((tick - status.since) * self.robot.tick)
        step = self._watch.elapsed_ticks * (1 if status.mode is Mode.WALKING else -1)
        self._blended = min(self._blended + step, self._blend.ticks)
        part = self._blend.at(self._blended).position
        end = self._polar(self.stand + part * (self._angles - self.stand))[None]
        segment = self._chain.extend(end, (end - self._chain.end) * self.robot.rate)
        self._plans.publish(self.codec.plan(tick + LOOKAHEAD - 1, segment))
        self.ticks += 1

    def _polar(self, angles: Floats) -> Floats:
        feet = self._kinematics.feet_in_plane(angles)
        return to_polar(triples(angles[..., 0], feet.real, feet.imag))
