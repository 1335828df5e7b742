"""A message as a bag holds it."""

import struct
from functools import cache
from typing import Any, NamedTuple

from rclpy.serialization import deserialize_message

from stoch_gait.nodes.messages import NANO, BadMessage
from stoch_gait.nodes.topics import Topic

FORMAT_KEY, FORMAT = "stoch_format", "1"
"""In the MCAP metadata record "stoch", and in the custom data of metadata.yaml."""
_STAMPS = (struct.Struct(">iI"), struct.Struct("<iI"))


class Record(NamedTuple):
    """Times are in nanoseconds. `topic` is relative if it lies in the robot's namespace."""

    topic: str
    time: int
    """When it was logged; in our own bags, on the plant's clock."""
    sent: int
    """When it was published, on the wall clock."""
    data: bytes


def stamp(data: bytes) -> int:
    """Return the stamp of a serialised message that begins with a header."""
    if len(data) < 12:
        raise BadMessage("it is too short to have a header")
    seconds, nanoseconds = _STAMPS[data[1] & 1].unpack_from(data, 4)
    return int(seconds * NANO + nanoseconds)


def decode(topic: Topic, data: bytes) -> Any:
    """Return a serialised message as a message."""
    try:
        return deserialize_message(data, topic.type)
    except (RuntimeError, ValueError) as error:
        raise BadMessage(f"it is not a {type_name(topic.type)}") from error


@cache
def type_name(message_type: type) -> str:
    """Return a name such as sensor_msgs/msg/Imu."""
    return f"{message_type.__module__.split('.')[0]}/msg/{message_type.__name__}"
