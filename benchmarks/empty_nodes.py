"""The baseline of the graph's rows: nodes that pass its messages and compute nothing.

`python -m benchmarks.empty_nodes NAME` runs one, on rclpy's default executor. Each message is built
once, and has the size and QoS of the real one. The nodes have the real ones' priorities, and offer
no services, which would slow them.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import rclpy
from rclpy.node import Node

from stoch_description.robot import load_robot
from stoch_gait.curves import Segment
from stoch_gait.nodes import topics as t
from stoch_gait.nodes.messages import Codec
from stoch_gait.priority import CRITICAL, LOOP, real_time
from stoch_gait.supervisor import Mode, Status

Sends = dict[t.Topic, int]
"""What a node publishes, each on every so many ticks."""
WIRING: dict[str, dict[t.Topic | None, Sends]] = {
    "plant": {None: {t.IMU_RAW: 2, t.JOINT_STATES: 1}, t.JOINT_COMMANDS: {}, t.MODE: {}},
    "pd_tracker": {t.JOINT_STATES: {t.JOINT_COMMANDS: 1}, t.JOINT_TARGETS: {}},
    "state_estimator": {t.JOINT_STATES: {t.ODOM: 1}, t.IMU_RAW: {}},
    "supervisor": {t.JOINT_STATES: {t.CMD_VEL_APPLIED: 1, t.MODE: 1}, t.ODOM: {}},
    "policy": {t.ODOM: {t.STEP_PLAN: 4}, t.JOINT_STATES: {}, t.MODE: {}, t.CMD_VEL_APPLIED: {}},
    "trajectory_generator": {t.MODE: {t.FOOT_TARGETS: 1}, t.STEP_PLAN: {}},
    "inverse_kinematics": {t.FOOT_TARGETS: {t.JOINT_TARGETS: 1}},
}
"""For each node, what it sends on each topic that it hears. None is the tick's timer."""
ROBOT = load_robot()


def message_for(topic: t.Topic) -> Any:
    """Return a message as large as the graph's."""
    codec, values = Codec(ROBOT), np.ones((1, 4, 3))
    if topic is t.STEP_PLAN:
        return codec.plan(0, Segment(values, values, values, values, 0.02))
    if topic is t.MODE:
        return codec.mode(0, Status(Mode.WALKING, 0, "trot"))
    if topic.type is t.JOINT_STATES.type:
        return codec.joint_state(0, codec.joints, position=values, velocity=values)
    return topic.type()


def relay(node: Node, sends: Sends) -> Callable[..., None]:
    """Return a callback that passes on the stamp that it hears, or else counts its own."""
    outlets = [
        (node.create_publisher(to.type, to.name, to.qos(False, False)), message_for(to), every)
        for to, every in sends.items()
    ]
    calls = 0

    def send(heard: Any = None) -> None:
        nonlocal calls
        calls += 1
        for publisher, message, every in outlets:
            if calls % every == 0:
                message.header.stamp.sec = heard.header.stamp.sec if heard else calls
                publisher.publish(message)

    return send


def main(name: str) -> None:
    """Run one node until it is killed."""
    rclpy.init()
    node = Node(name, start_parameter_services=False, enable_rosout=False)
    for topic, sends in WIRING[name].items():
        if topic is None:
            node.create_timer(ROBOT.tick, relay(node, sends))
        else:
            qos = topic.qos(lockstep=False, reading=True)
            node.create_subscription(topic.type, topic.name, relay(node, sends), qos)
    with real_time(CRITICAL if name in ("plant", "pd_tracker") else LOOP):
        rclpy.spin(node)


if __name__ == "__main__":
    main(sys.argv[1])
