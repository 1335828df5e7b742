"""A control node whose topics are function calls, so that a caller decides what comes when."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.parameter import Parameter

from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.topics import REPLAY_NAMESPACE, Topic

Receiver = Callable[[Any], None]


class _Outlet(NamedTuple):
    publish: Receiver

    def get_subscription_count(self) -> int:
        return 0


class Tapped(LoopNode):
    """It has no publishers, so nothing that it computes can reach a robot."""

    def __init__(self, name: str, outputs: dict[Topic, Receiver], **options: Any) -> None:
        self.inputs: dict[Topic, Receiver] = {}
        self._outputs = outputs
        super().__init__(name, namespace=REPLAY_NAMESPACE, enable_rosout=False, **options)

    def publisher(self, topic: Topic) -> Any:
        """Hand each message to its function in `outputs`, if it has one."""
        return _Outlet(self._outputs.get(topic, lambda message: None))

    def subscribe(self, topic: Topic, callback: Receiver) -> Any:
        """Put the callback in `inputs`."""
        self.inputs[topic] = callback

    def warn(self, kind: str, text: str) -> None:
        """Say nothing: the bag's diagnostics hold what the node said then."""


def tap(node_type: type[LoopNode], outputs: dict[Topic, Receiver], **parameters: str) -> Tapped:
    """Return a node of this type, tapped."""
    overrides = [Parameter(name, value=value) for name, value in parameters.items()]
    tapped = type(node_type.__name__, (node_type, Tapped), {})
    return tapped(outputs=outputs, parameter_overrides=overrides)
