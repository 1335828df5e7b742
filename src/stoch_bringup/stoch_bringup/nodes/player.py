"""A bag -> its topics, all under /replay; and /clock."""

import time
from importlib import import_module
from pathlib import Path
from typing import Any

from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock

from stoch_bringup.bags.reader import Bag
from stoch_bringup.bags.storage import Channel
from stoch_gait.nodes import topics
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.messages import NANO
from stoch_gait.nodes.runtime import run

PERIOD = 0.005
LEAD_TIME = 1.5
"""Seconds for listeners to find us before the first message, and to hear the last."""
NOT_PLAYED = {"clock", "rosout", "parameter_events", "tf", "tf_static", "robot_description"}
"""The display node and robot_state_publisher make the last three again, for any bag."""


class PlayerNode(LoopNode):
    """Topic names are absolute, so that no namespace given to this node can aim it at a robot."""

    def __init__(self, **options: Any) -> None:
        super().__init__("player", **options)
        path = self.setting("bag", "", "The bag's folder or file.")
        self._bag = Bag(Path(path), self.setting("source", "", "The robot's namespace in the bag."))
        if self._bag.damage:
            self.get_logger().warning(f"{self._bag.damage}; playing what it holds.")
        self._rate = self.setting("rate", 1.0, "How many times as fast as it was recorded.")
        self._loop = self.setting("loop", False, "Begin again at the end.")
        outlets = {name: self._outlet(name, about) for name, about in self._bag.channels.items()}
        self._outlets = {name: outlet for name, outlet in outlets.items() if outlet}
        self._clocks, self._clock_message = self.publisher(topics.CLOCK), Clock()
        self._paused = False
        self.offer("pause", lambda: setattr(self, "_paused", True))
        self.offer("resume", lambda: setattr(self, "_paused", False))
        self._rewind()
        self.every(PERIOD, self._play)

    @property
    def played(self) -> float:
        """The seconds of the bag that have been played."""
        return (self._time - self._bag.start) / NANO

    def health(self) -> dict[str, str]:
        """Add the place in the bag."""
        return {"played": f"{self.played:.1f} of {self._bag.duration:.1f} s"}

    def _outlet(self, name: str, channel: Channel) -> Publisher | None:
        if name.rpartition("/")[2] in NOT_PLAYED:
            return None
        if name.startswith("/") and name[1:] in self._bag.channels:
            return None  # From outside the robot's namespace; it would mix with the robot's topic.
        qos = QoSProfile(depth=1 if channel.latched else topics.WRITER_DEPTH)
        if channel.latched:
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        try:
            package, _, kind = channel.type.partition("/msg/")
            message_type = getattr(import_module(f"{package}.msg"), kind)
        except (ImportError, AttributeError, TypeError, ValueError):
            self.get_logger().warning(f"not playing {name}: {channel.type} is not installed")
            return None
        place = f"{topics.REPLAY_NAMESPACE}/{name.lstrip('/')}"
        return self.create_publisher(message_type, place, qos)

    def _rewind(self) -> None:
        self._records = self._bag.records()
        self._next = next(self._records, None)
        self._time, self._woke = self._bag.start, time.monotonic() + LEAD_TIME

    def _play(self) -> None:
        now = time.monotonic()
        if now < self._woke:
            return
        elapsed, self._woke = now - self._woke, now
        if self._next is None and self._loop:
            self._rewind()
        elif self._next is None:
            self.finished = True
        elif not self._paused:
            self._play_until(self._time + round(elapsed * self._rate * NANO), now + PERIOD)

    def _play_until(self, goal: int, deadline: float) -> None:
        """At a rate that this machine cannot keep, the clock falls behind with the messages."""
        while self._next and self._next.time <= goal:
            if time.monotonic() > deadline:
                goal = self._next.time
                break
            if outlet := self._outlets.get(self._next.topic):
                outlet.publish(self._next.data)
            self._next = next(self._records, None)
        self._time = max(self._time, min(goal, self._bag.end))
        clock = self._clock_message.clock
        clock.sec, clock.nanosec = divmod(self._time, NANO)
        self._clocks.publish(self._clock_message)
        if self._next is None:
            self._woke += LEAD_TIME / 3


def main() -> None:
    """Run the node."""
    run(PlayerNode)
