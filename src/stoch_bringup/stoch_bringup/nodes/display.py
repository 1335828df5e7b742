"""joint_states + joint_commands + odom -> display/joint_states, foot_paths, and tf."""

import os
from importlib.util import find_spec
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, TransformStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from stoch_bringup.nodes.follower import PATH_COLOURS, Follower
from stoch_description.arrays import Floats
from stoch_description.frames import Frame, Frames, compute_footprint
from stoch_description.links import BASE
from stoch_gait.nodes import topics
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.messages import BadMessage, trunk_frame
from stoch_gait.nodes.runtime import run
from stoch_gait.nodes.topics import Delivery, Topic

ALL_JOINTS = Topic("display/joint_states", JointState, Delivery.OUTSIDE)
FOOT_PATHS = Topic("foot_paths", MarkerArray, Delivery.OUTSIDE)


class DisplayNode(LoopNode):
    """Gives robot_state_publisher the passive joints too, and TF the frames that follow odom."""

    def __init__(self, **options: Any) -> None:
        super().__init__("display", **options)
        self._follower, self._frames = Follower(self, topics.ODOM), Frames(self.robot)
        self._joints, self._paths = self.publisher(ALL_JOINTS), self.publisher(FOOT_PATHS)
        self._odom_tf = self.setting("odom_tf", True, "Publish odom -> base_link on tf.")
        self._sent: dict[str, Time] = {}
        if find_spec("tf2_msgs"):
            from tf2_msgs.msg import TFMessage

            tf = self.publisher(Topic("tf", TFMessage, Delivery.OUTSIDE))
            self._send_tf = lambda transforms: tf.publish(TFMessage(transforms=transforms))
        else:
            self._send_tf = lambda transforms: None
            self.get_logger().warning("tf2_msgs is not installed, so odom is not on tf")
        self.every(1 / 50, self._publish_pose)
        self.every(1 / 10, self._publish_paths)

    def destroy_node(self) -> None:
        """Stop following."""
        self._follower.close()
        super().destroy_node()

    def _fresh(self, topic: Topic) -> Any:
        """Return the latest message once only: TF warns of a stamp that repeats."""
        message = self._follower.latest(topic)
        if message is None or self._sent.get(topic.name) == message.header.stamp:
            return None
        self._sent[topic.name] = message.header.stamp
        return message

    def _publish_pose(self) -> None:
        self._follower.catch_up()
        try:
            if state := self._fresh(topics.JOINT_STATES):
                joints = self._frames.joints(self.codec.read_angles(state)[0])
                names, angles = list(joints), list(joints.values())
                self._joints.publish(JointState(header=state.header, name=names, position=angles))
                self.ticks += 1
            if odom := self._fresh(topics.ODOM):
                self._send_tf(build_transforms(odom, self._odom_tf))
        except BadMessage as why:
            self.warn("bad_input", f"ignored a message: {why}")

    def _publish_paths(self) -> None:
        if self._paths.get_subscription_count():
            radius = self.robot.leg.foot_radius
            markers = [
                _line(kind, leg, path[::2, leg], radius / 4)
                for kind, path in self._follower.foot_paths().items()
                for leg in range(4)
            ]
            self._paths.publish(MarkerArray(markers=markers))


def build_transforms(odom: Odometry, odom_tf: bool) -> list[TransformStamped]:
    """Return `base_link` -> `base_footprint`, and with `odom_tf` also `odom` -> `base_link`."""
    trunk = trunk_frame(odom)
    frames = [trunk, compute_footprint(trunk)] if odom_tf else [compute_footprint(trunk)]
    return [_build_transform(frame, odom.header.stamp) for frame in frames]


def _build_transform(frame: Frame, stamp: Time) -> TransformStamped:
    header = Header(stamp=stamp, frame_id=frame.parent)
    message = TransformStamped(header=header, child_frame_id=frame.name)
    translation = message.transform.translation
    rotation = message.transform.rotation
    translation.x, translation.y, translation.z = frame.position
    rotation.w, rotation.x, rotation.y, rotation.z = frame.orientation
    return message


def _line(kind: str, leg: int, points: Floats, width: float) -> Marker:
    # With no stamp and a locked frame, it rides on the trunk's latest pose.
    marker = Marker(header=Header(frame_id=BASE), ns=kind, id=leg, frame_locked=True)
    marker.type = Marker.LINE_STRIP
    marker.action = Marker.ADD if len(points) > 1 else Marker.DELETE
    marker.scale.x = width
    r, g, b = PATH_COLOURS[kind]
    marker.color = ColorRGBA(r=r, g=g, b=b, a=1.0)
    marker.points = [Point(x=x, y=y, z=z) for x, y, z in points.tolist()]
    return marker


def main() -> None:
    """Run the node, giving way to the control loop."""
    os.nice(5)
    run(DisplayNode)
