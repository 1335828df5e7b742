"""The robot's latest state, for a node that shows it. It decodes only what it is asked for."""

from collections import deque
from contextlib import suppress
from math import inf
from typing import Any

import numpy as np

from stoch_bringup.bags.record import decode, stamp
from stoch_bringup.nodes.mailbox import Mailbox
from stoch_description.arrays import Floats
from stoch_description.kinematics import Kinematics
from stoch_gait.nodes import topics
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.messages import NANO, BadMessage
from stoch_gait.nodes.topics import Topic

PATH_TIME = 0.6
"""Seconds of each foot's path that are kept: a little over a stride."""
PATHS = {"actual": topics.JOINT_STATES, "desired": topics.JOINT_COMMANDS}
PATH_COLOURS = {"actual": (0.1, 0.45, 0.9), "desired": (0.1, 0.7, 0.25)}


class Follower:
    """Subscribes as a reader that the loop never waits for."""

    def __init__(self, node: LoopNode, *others: Topic) -> None:
        self._codec, self._kinematics = node.codec, Kinematics(node.robot)
        length = round(PATH_TIME * node.robot.rate)
        self._mailbox = Mailbox(node)
        self._latest: dict[Topic, deque[bytes]] = {}
        self._angles: dict[Topic, dict[bytes, Floats | None]] = {}
        for topic in (*PATHS.values(), *others):
            qos = topic.qos(lockstep=False, reading=True)
            qos.depth = length if topic in PATHS.values() else 1
            self._latest[topic] = deque(maxlen=qos.depth)
            self._mailbox.open(topic, qos)

    def catch_up(self) -> None:
        """Take what has come."""
        for topic, latest in self._latest.items():
            latest.extend(data for _, data in self._mailbox.take(topic))

    def close(self) -> None:
        """Stop following."""
        self._mailbox.destroy_node()

    @property
    def time(self) -> float | None:
        """The stamp of the latest joint_states, in seconds."""
        states = self._latest[topics.JOINT_STATES]
        return stamp(states[-1]) / NANO if states else None

    def latest(self, topic: Topic, until: float = inf) -> Any:
        """Return a topic's latest message that is stamped up to this many seconds, or None."""
        kept = (data for data in reversed(self._latest[topic]) if stamp(data) / NANO <= until)
        return next((decode(topic, data) for data in kept), None)

    def foot_paths(self) -> dict[str, Floats]:
        """Return the recent places of the feet in `base_link`, (ticks, 4, 3), by kind of path."""
        paths = {}
        for kind, topic in PATHS.items():
            known = self._angles.get(topic, {})
            self._angles[topic] = known = {
                data: known[data] if data in known else self._read(topic, data)
                for data in self._latest[topic]
            }
            poses = [angles for angles in known.values() if angles is not None]
            paths[kind] = self._kinematics.feet(np.reshape(poses, (-1, 4, 3)))
        return paths

    def _read(self, topic: Topic, data: bytes) -> Floats | None:
        with suppress(BadMessage):  # A limp command has no angles.
            return self._codec.read_angles(decode(topic, data))
        return None
