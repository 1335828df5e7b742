"""A bag of the graph: its topics, and what a viewer needs besides, the URDF and TF."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from rclpy.serialization import serialize_message
from std_msgs.msg import String

from stoch_bringup.bags.record import Record, decode, stamp, type_name
from stoch_bringup.bags.writer import TYPES, BagWriter
from stoch_description.frames import Frame, Frames, compute_footprint
from stoch_description.robot import Robot
from stoch_description.urdf import urdf
from stoch_gait.nodes import topics
from stoch_gait.nodes.messages import NANO, BadMessage, Codec, trunk_frame

TF_TYPE = "tf2_msgs/msg/TFMessage"
TF_PERIOD = NANO // 50


class Recording:
    """Takes the graph's records. It makes TF itself, so it needs no tf2 and no other node."""

    def __init__(
        self,
        folder: Path,
        robot: Robot,
        recorded: Iterable[topics.Topic],
        settings: str,
        namespace: str = "/",
    ) -> None:
        self.bag = BagWriter(folder, namespace)
        self._codec, self._frames = Codec(robot), Frames(robot)
        self._texts = {topics.ROBOT_DESCRIPTION: urdf(robot), topics.SETTINGS: settings}
        self._tf_stamps = {topics.JOINT_STATES.name: 0, topics.ODOM.name: 0}
        self._begun = False
        for topic in (*recorded, *self._texts):
            latched = topic.delivery is topics.Delivery.LATCHED
            self.bag.declare(topic.name, type_name(topic.type), latched)
        self.bag.declare("tf", TF_TYPE)
        self.bag.declare("tf_static", TF_TYPE, latched=True)

    def write(self, record: Record) -> None:
        """Add a record, and any TF that follows from it."""
        if not self._begun:
            self._begun = True
            for topic, text in self._texts.items():
                data = serialize_message(String(data=text))
                self.bag.write(record._replace(topic=topic.name, data=data))
            fixed = _tf_message(self._frames.fixed, record.time)
            self.bag.write(record._replace(topic="tf_static", data=fixed))
        self.bag.write(record)
        if record.topic in self._tf_stamps:
            with suppress(BadMessage):
                self._write_tf(record)

    def _write_tf(self, record: Record) -> None:
        time = stamp(record.data)
        if time // TF_PERIOD == self._tf_stamps[record.topic] // TF_PERIOD:
            return
        self._tf_stamps[record.topic] = time
        if record.topic == topics.ODOM.name:
            trunk = trunk_frame(decode(topics.ODOM, record.data))
            frames = [trunk, compute_footprint(trunk)]
        else:
            angles = self._codec.read_angles(decode(topics.JOINT_STATES, record.data))
            frames = self._frames.moving(angles[0])
        self.bag.write(record._replace(topic="tf", data=_tf_message(frames, time)))


def _tf_message(frames: list[Frame], time: int) -> bytes:
    def make(name: str, *fields: Any) -> Any:
        return TYPES.types[name](*fields)

    when, transforms = make("builtin_interfaces/msg/Time", *divmod(time, NANO)), []
    for name, parent, position, (w, x, y, z) in frames:
        translation = make("geometry_msgs/msg/Vector3", *position)
        rotation = make("geometry_msgs/msg/Quaternion", x, y, z, w)
        transform = make("geometry_msgs/msg/Transform", translation, rotation)
        header = make("std_msgs/msg/Header", when, parent)
        transforms.append(make("geometry_msgs/msg/TransformStamped", header, name, transform))
    return bytes(TYPES.serialize_cdr(make(TF_TYPE, transforms), TF_TYPE))
