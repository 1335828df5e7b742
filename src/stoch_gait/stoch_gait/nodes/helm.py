"""Driving by hand: a direction, as parts of the policy's range, goes out on `cmd_vel`."""

from geometry_msgs.msg import TwistStamped

from stoch_description.arrays import Floats
from stoch_gait.commands import Abilities
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.messages import write_twist


class Helm:
    """Publishes `Twist` or `TwistStamped`, as the node is set to."""

    def __init__(self, node: LoopNode) -> None:
        topic = node.cmd_vel_topic()
        self._publisher, self._stamped = node.publisher(topic), topic.type is TwistStamped

    def steer(self, parts: Floats, abilities: Abilities, gait: str, most: float = 1.0) -> None:
        """Send a command, scaled down to no more than `most` of the gait's range."""
        known_gait = gait if gait in abilities.gaits else None
        message = TwistStamped()
        write_twist(message.twist, abilities.convert_manual_input(parts, known_gait, most))
        self._publisher.publish(message if self._stamped else message.twist)
