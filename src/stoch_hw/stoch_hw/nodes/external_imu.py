"""An IMU that another node publishes, as a source of readings for a plant."""

from importlib.util import find_spec
from typing import Any

import numpy as np
from sensor_msgs.msg import Imu

from stoch_description.arrays import Floats
from stoch_description.links import BASE
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.messages import checked, read_imu
from stoch_gait.nodes.topics import DEPTH, Delivery, Topic
from stoch_gait.rotations import matrix
from stoch_hw.imu_alignment import StaticRotations


class ExternalImu:
    """Gives readings in `base_link`'s axes. Stamps are not read, so the IMU may use any clock."""

    def __init__(self, node: LoopNode, topic: Topic, mounting: Floats | None = None) -> None:
        """`mounting`, (3, 3), rotates the IMU's axes into `base_link`; by default, TF does."""
        self.error = ""
        """Why the latest message was ignored, if it was."""
        self._node = node
        self._mounting = mounting
        self.rotations = StaticRotations()
        self._mean: Floats = np.zeros((2, 3))
        self._frame = ""
        self._message_count = 0
        node.subscribe(topic, self._on_imu)
        if mounting is None and find_spec("tf2_msgs"):  # The ROS wheels have no tf2_msgs.
            self._subscribe_to_tf()

    def take(self) -> Floats | None:
        """Return the mean gyro and accelerometer readings since the last call, (2, 3), if any."""
        if not self._message_count:
            return None
        self._message_count = 0
        rotation = self._mounting
        if rotation is None:
            rotation = self.rotations.find_rotation(self._frame)
        if rotation is None:
            self.error = (
                f"no static transform joins the IMU's frame '{self._frame}' to {BASE};"
                f" publish one, or set frame_id to {BASE} if the axes are the same"
            )
            return None
        self.error = ""
        return self._mean @ rotation.T

    def _on_imu(self, message: Imu) -> None:
        reading = read_imu(message)[:, 0]
        self._frame = message.header.frame_id.removeprefix("/")
        self._message_count += 1
        # A running mean of equal readings is exact, so the plant still detects a frozen IMU.
        previous = self._mean if self._message_count > 1 else reading
        self._mean = previous + (reading - previous) / self._message_count

    def _subscribe_to_tf(self) -> None:
        from tf2_msgs.msg import TFMessage

        qos = Topic("tf_static", TFMessage, Delivery.LATCHED).qos(lockstep=False, reading=True)
        qos.depth = DEPTH  # Each static broadcaster latches a message of its own.
        for name in {self._node.resolve_topic_name("tf_static"), "/tf_static"}:
            callback = self._node.guard_callback(Topic(name, TFMessage), self._on_tf)
            self._node.create_subscription(TFMessage, name, callback, qos)

    def _on_tf(self, message: Any) -> None:
        for stamped in message.transforms:
            rotation = stamped.transform.rotation
            quaternion = checked([rotation.w, rotation.x, rotation.y, rotation.z])
            if norm := np.linalg.norm(quaternion):
                self.rotations.add_transform(
                    stamped.header.frame_id.removeprefix("/"),
                    stamped.child_frame_id.removeprefix("/"),
                    matrix(quaternion / norm),
                )
