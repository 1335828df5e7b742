"""joint_states + imu/data_raw -> odom, imu/data."""

import math
from collections import deque
from typing import Any

from builtin_interfaces.msg import Time
from sensor_msgs.msg import Imu, JointState

from stoch_description.arrays import Floats
from stoch_description.frames import ODOM_FRAME
from stoch_gait.estimator import StateEstimator
from stoch_gait.nodes.inbox import Inbox, TickWatch
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.messages import (
    NANO,
    nanoseconds,
    read_imu,
    write_imu_covariances,
    write_quaternion,
    write_vector,
)
from stoch_gait.nodes.runtime import run
from stoch_gait.nodes.topics import (
    DEPTH,
    FRESH_START,
    IMU,
    IMU_ALIGNED,
    IMU_RAW,
    INPUTS_USED,
    JOINT_STATES,
    ODOM,
)
from stoch_gait.priority import LOOP
from stoch_gait.signals import ImuSample, Joints, Odometry
from stoch_gait.uncertainty import OdometryUncertainty, compute_imu_variances

IMU_TIMEOUT = 0.05
"""Seconds without a sample after which there is no estimate, and so no walking."""


class StateEstimatorNode(LoopNode):
    """Estimates on each tick, from the IMU samples stamped up to it."""

    priority = LOOP

    def __init__(self, **options: Any) -> None:
        super().__init__("state_estimator", **options)
        self._estimator, self._watch = StateEstimator(self.robot), TickWatch(self.robot.rate)
        self._uncertainty = OdometryUncertainty(self.robot)
        self._estimated_tick = 0
        external = self.setting("external_imu", False, "Read imu/data_aligned, not imu/data_raw.")
        self._imu_topic = IMU_ALIGNED if external else IMU_RAW
        self._states: Inbox[Joints] = Inbox()
        self._samples: deque[tuple[int, Imu, Floats]] = deque(maxlen=DEPTH)
        self._newest_tick = self._used_tick = self._used_stamp = 0
        self._odom, self._imu = self.publisher(ODOM), self.publisher(IMU)
        self._used = self.publisher(INPUTS_USED)
        self.subscribe(self._imu_topic, self._on_imu)
        self.subscribe(JOINT_STATES, self._on_state)

    def _on_imu(self, message: Imu) -> None:
        reading = read_imu(message)
        self._newest_tick = self.codec.tick(message.header.stamp)
        self._samples.append((self._newest_tick, message, reading))
        self._estimate_all()

    def _on_state(self, message: JointState) -> None:
        self._states.put(self.codec.tick(message.header.stamp), self.codec.read_joints(message))
        self._estimate_all()

    def _estimate_all(self) -> None:
        while self._states:
            tick = self._states.oldest()
            if self.lockstep and tick - self._newest_tick >= self.robot.ticks_per_imu_sample:
                return
            self._estimate(tick, self._states.pop(tick))

    def _estimate(self, tick: int, joints: Joints) -> None:
        if self._watch.is_restart(tick):
            self._estimator = StateEstimator(self.robot)
            self._uncertainty = OdometryUncertainty(self.robot)
            self._estimated_tick = tick
            self._used_tick = self._used_stamp = 0
            self._say_used(tick, FRESH_START, Time())
        samples, message = [], None
        while self._samples and self._samples[0][0] <= tick:
            self._used_tick, message, reading = self._samples.popleft()
            before, self._used_stamp = self._used_stamp, nanoseconds(message.header.stamp)
            period = (self._used_stamp - before) / NANO
            if not 0 < period <= 2 * IMU_TIMEOUT:
                period = self.robot.ticks_per_imu_sample / self.robot.rate
            self._say_used(tick, self._imu_topic.name, message.header.stamp)
            samples.append(ImuSample(reading[0], reading[1], period))
        if abs(tick - self._used_tick) > IMU_TIMEOUT * self.robot.rate:
            if self.ticks:
                self.warn("no_imu", f"no estimate: {self._imu_topic.name} is silent")
            return
        # A longer gap is not integrated: nothing is known of the motion in it.
        ticks = min(max(tick - self._estimated_tick, 1), round(IMU_TIMEOUT * self.robot.rate))
        self._estimated_tick = tick
        odometry = self._estimator.update(joints, samples, ticks)
        self._publish_odometry(tick, odometry, ticks * self.robot.tick)
        self.ticks += 1
        if message and self._imu.get_subscription_count():
            self._publish_attitude(message, odometry)

    def _say_used(self, tick: int, source: str, stamp: Time) -> None:
        if self._used.get_subscription_count():
            self._used.publish(self.codec.input_used(tick, source, stamp))

    def _publish_odometry(self, tick: int, odometry: Odometry, duration: float) -> None:
        message = self.codec.odometry(tick, odometry, ODOM_FRAME)
        velocity = message.twist.twist.linear
        self._uncertainty.advance(math.hypot(velocity.x, velocity.y), duration)
        message.pose.covariance[::7] = self._uncertainty.pose_variances
        message.twist.covariance[::7] = self._uncertainty.twist_variances
        self._odom.publish(message)

    def _publish_attitude(self, message: Imu, odometry: Odometry) -> None:
        write_quaternion(message.orientation, odometry.orientation[0])
        write_vector(message.angular_velocity, odometry.angular_velocity[0])
        message.orientation_covariance[::4] = self._uncertainty.pose_variances[3:]
        write_imu_covariances(message, *compute_imu_variances(self.robot, bias_removed=True))
        self._imu.publish(message)


def main() -> None:
    """Run the node."""
    run(StateEstimatorNode)
