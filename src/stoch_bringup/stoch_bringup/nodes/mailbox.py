"""Subscriptions that are emptied now and then, not woken for each of 2000 messages a second."""

from collections.abc import Iterator

from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription

from stoch_gait.nodes.topics import Topic


class Mailbox(Node):
    """A node that no executor spins. Messages wait in DDS, as many as their QoS keeps."""

    def __init__(self, owner: Node) -> None:
        super().__init__(
            f"{owner.get_name()}_mailbox",
            namespace=owner.get_namespace(),
            start_parameter_services=False,
            enable_rosout=False,
        )
        self.slots: dict[Topic, Subscription] = {}

    def open(self, topic: Topic, qos: QoSProfile) -> None:
        """Subscribe."""
        self.slots[topic] = self.create_subscription(
            topic.type, topic.name, lambda never_called: None, qos, raw=True
        )

    def take(self, topic: Topic) -> Iterator[tuple[int, bytes]]:
        """Yield each waiting message, serialised, after the wall-clock time that it was sent."""
        with (handle := self.slots[topic].handle):
            while taken := handle.take_message(topic.type, True):
                yield taken[1]["source_timestamp"], taken[0]
