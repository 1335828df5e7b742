"""Subscribing to `cmd_vel` as `Twist` and as `TwistStamped`."""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.context import Context
from rclpy.experimental import EventsExecutor
from rclpy.node import Node
from rclpy.subscription import Subscription

from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.topics import CMD_VEL, CMD_VEL_STAMPED, Topic

DISCOVERY_PERIOD = 0.1
POLL_PERIOD = 0.02
"""Seconds between checks of the publishers' types, and between polls of the secondary node."""


class CmdVelReader:
    """Calls back with each command, of either type.

    A DDS participant can use a topic with one type only, so the type that the node does not publish
    is read by a hidden node in a context of its own. Only the types that are being published are
    subscribed to, because `ros2 topic echo` and `ros2 bag record` refuse a topic that has two.
    """

    def __init__(self, node: LoopNode, callback: Callable[[Twist | TwistStamped], None]) -> None:
        self.topic = node.cmd_vel_topic()
        """The topic with the type that the graph's own nodes publish."""
        self._node = node
        self._callback = node.guard_callback(self.topic, callback)
        self._resolved_name = node.resolve_topic_name(self.topic.name)
        self._context = Context()
        self._context.init([], domain_id=node.context.get_domain_id(), initialize_logging=False)
        self._secondary_node = Node(
            f"_{node.get_name()}_cmd_vel",
            namespace=node.get_namespace(),
            context=self._context,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._executor = EventsExecutor(context=self._context)
        self._executor.add_node(self._secondary_node)
        self._subscriptions: dict[Topic, Subscription] = {}
        self._subscribe(self.topic)
        node.every(DISCOVERY_PERIOD, self._match_publishers)
        self._poll_timer = node.every(POLL_PERIOD, lambda: self._executor.spin_once(0))
        self._poll_timer.cancel()

    def close(self) -> None:
        """Destroy the secondary node and its context."""
        self._executor.shutdown()
        self._secondary_node.destroy_node()
        self._context.shutdown()

    def _get_node(self, topic: Topic) -> Any:
        return self._node if topic is self.topic else self._secondary_node

    def _subscribe(self, topic: Topic) -> None:
        qos = topic.qos(lockstep=False, reading=True)
        self._subscriptions[topic] = self._get_node(topic).create_subscription(
            topic.type, self._resolved_name, self._callback, qos
        )

    def _match_publishers(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self._resolved_name)
        type_names = {publisher.topic_type for publisher in publishers}
        published = {
            topic
            for topic in (CMD_VEL, CMD_VEL_STAMPED)
            if f"geometry_msgs/msg/{topic.type.__name__}" in type_names
        }
        if not published or published == self._subscriptions.keys():
            return
        for topic in self._subscriptions.keys() - published:
            self._get_node(topic).destroy_subscription(self._subscriptions.pop(topic))
        for topic in published - self._subscriptions.keys():
            self._subscribe(topic)
        self._executor.spin_once(0)  # It holds a destroyed subscription until it next spins.
        if published == {self.topic}:
            self._poll_timer.cancel()
        else:
            self._poll_timer.reset()
