"""Between ROS messages and one robot's arrays. Readers raise `BadMessage`, never guess."""

import json
import time
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry as OdometryMessage
from sensor_msgs.msg import Imu, JointState, TimeReference
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from stoch_description.arrays import Floats
from stoch_description.errors import StochError
from stoch_description.frames import ODOM_FRAME, Frame
from stoch_description.links import BASE
from stoch_description.robot import JOINTS, Robot
from stoch_gait.commands import Abilities
from stoch_gait.curves import FOOT_NAMES, POLAR_NAMES, Segment
from stoch_gait.signals import Joints, Odometry
from stoch_gait.supervisor import Mode, Status
from stoch_gait.tick_clock import TickClock

NANO = 10**9
LARGEST = 1e6
"""No real angle, rate or distance is this large, and products of such numbers do not overflow."""
MAX_PLAN_TIME = 10.0


class BadMessage(Exception):
    """A message that must be ignored. The text says why."""


def checked(values: Any) -> Floats:
    """Return numbers as an array, if they are all finite and plausible."""
    numbers = np.array(values, dtype=float)
    if not np.abs(numbers).max() < LARGEST:
        raise BadMessage("it holds NaN, or an absurd number")
    return numbers


class Names:
    """Packs a (1, 4, 3) array in the order of some names, and unpacks it from any order."""

    def __init__(self, names: Sequence[str], all_names: Sequence[str]) -> None:
        self.names = list(names)
        self._slots = np.array([all_names.index(name) for name in names])

    def pack(self, values: Floats) -> array:
        """Return the values for a message."""
        return array("d", values.take(self._slots).tobytes())

    def unpack(self, names: list[str], *fields: Sequence[float]) -> Floats:
        """Return the fields, (fields, 1, 4, 3). Names that are not ours are passed over."""
        if any(len(field) != len(names) for field in fields):
            raise BadMessage("it does not have one value for each name")
        values = np.array(fields)
        if names != self.names:
            values = values[:, self.places(names)]
        result = np.zeros((len(fields), 12))
        result[:, self._slots] = checked(values)
        return result.reshape(-1, 1, 4, 3)

    def places(self, names: list[str]) -> list[int]:
        """Return where each of our names is in `names`."""
        if wrong := [name for name in self.names if names.count(name) != 1]:
            raise BadMessage(f"it lacks or repeats {', '.join(wrong)}")
        return [names.index(name) for name in self.names]


class Codec:
    """Knows one robot's joints and clock. Ticks count periods of the loop."""

    def __init__(self, robot: Robot) -> None:
        self._rate = robot.rate
        self._clock = TickClock(robot.rate)
        self.joints = Names(robot.joint_names, JOINTS)
        self.feet = Names(FOOT_NAMES, FOOT_NAMES)
        self._polar = Names(POLAR_NAMES, POLAR_NAMES)
        # Building a message costs more than sending it, so each kind is built once.
        self._states = {names: JointState(name=names.names) for names in (self.joints, self.feet)}
        self._odometry = OdometryMessage(child_frame_id=BASE)
        self._mode, self._used = TimeReference(), TimeReference()
        self._plan = JointTrajectory(joint_names=self._polar.names)
        self._plan.points = [JointTrajectoryPoint(), JointTrajectoryPoint()]

    def tick(self, stamp: Time) -> int:
        """Return the tick nearest to a stamp."""
        return self._clock.to_tick(self._read_periods(stamp))

    def unwrap_time(self, stamp: int) -> int:
        """Return a stamp, in nanoseconds, as it would be had the wall clock never stepped."""
        periods = count_periods(stamp, self._rate)
        return stamp + (self._clock.to_tick(periods) - periods) * NANO // self._rate

    def now(self) -> int:
        """Return the tick that the wall clock is in."""
        return time.time_ns() * self._rate // NANO

    def stamp(self, stamp: Time, tick: int) -> None:
        """Set a stamp to a tick."""
        self._write_periods(stamp, self._clock.to_stamp(tick))

    def encode_clock_step(self, tick: int, step_ticks: int) -> TimeReference:
        """Return a message for `clock_step`: from `tick` on, stamps are `step_ticks` later."""
        message = TimeReference(source="wall clock")
        self.stamp(message.header.stamp, tick)
        self._write_periods(message.time_ref, self._clock.to_stamp(tick) + step_ticks)
        return message

    def schedule_clock_step(self, message: TimeReference) -> None:
        """Apply a message from `clock_step`."""
        old_stamp = self._read_periods(message.header.stamp)
        self._clock.schedule_step(old_stamp, self._read_periods(message.time_ref))

    def joint_state(self, tick: int, names: Names, **fields: Floats) -> JointState:
        """Return a message with some of position, velocity and effort. None of them means limp."""
        message = self._states[names]
        self.stamp(message.header.stamp, tick)
        for field in ("position", "velocity", "effort"):
            setattr(message, field, names.pack(fields[field]) if field in fields else array("d"))
        return message

    def target(self, tick: int, target: Joints | None) -> JointState:
        """Return a message for `joint_targets`. None means limp."""
        return self.joint_state(tick, self.joints, **(target._asdict() if target else {}))

    def read_angles(self, message: JointState) -> Floats:
        """Return the motors' angles."""
        return self.joints.unpack(message.name, message.position)[0]

    def read_joints(self, message: JointState) -> Joints:
        """Return the motors' angles and rates."""
        return Joints(*self.joints.unpack(message.name, message.position, message.velocity))

    def read_order(self, message: JointState, names: Names, second: str) -> Floats | None:
        """Return a target's or command's position and its `second` field; None for limp.

        A message that leaves out the second field means zeros.
        """
        extra = getattr(message, second)
        if not message.position and not extra:
            names.places(message.name)
            return None
        return names.unpack(message.name, message.position, extra or [0.0] * len(message.name))

    def mode(self, tick: int, status: Status) -> TimeReference:
        """Return a status as a message: "mode/gait", and since when."""
        self.stamp(self._mode.header.stamp, tick)
        self._write_periods(self._mode.time_ref, self._clock.to_stamp(tick) + status.since - tick)
        self._mode.source = f"{status.mode}/{status.gait}"
        return self._mode

    def read_mode(self, message: TimeReference) -> Status:
        """Return the status in a message."""
        mode, _, gait = message.source.partition("/")
        age = self._read_periods(message.header.stamp) - self._read_periods(message.time_ref)
        try:
            return Status(Mode(mode), self.tick(message.header.stamp) - age, gait)
        except ValueError:
            raise BadMessage("it names no mode") from None

    def input_used(self, tick: int, source: str, stamp: Time) -> TimeReference:
        """Return a message for `inputs_used`."""
        self.stamp(self._used.header.stamp, tick)
        self._used.source, self._used.time_ref = source, stamp
        return self._used

    def plan(self, tick: int, segment: Segment) -> JointTrajectory:
        """Return a segment that starts at a tick."""
        self.stamp(self._plan.header.stamp, tick)
        start, end = self._plan.points
        start.positions, start.velocities, end.positions, end.velocities = (
            self._polar.pack(values) for values in segment[:4]
        )
        self._write_periods(end.time_from_start, round(segment.duration * self._rate))
        return self._plan

    def read_plan(self, message: JointTrajectory) -> Segment:
        """Return the segment in a message."""
        ticks = [self._read_periods(point.time_from_start) for point in message.points]
        if len(ticks) != 2 or ticks[0] or not 0 < ticks[1] <= MAX_PLAN_TIME * self._rate:
            raise BadMessage(f"it needs one point at 0 s and one within {MAX_PLAN_TIME:g} s")
        fields = [
            field for point in message.points for field in (point.positions, point.velocities)
        ]
        start, start_rate, end, end_rate = self._polar.unpack(message.joint_names, *fields)
        return Segment(start, start_rate, end, end_rate, ticks[1] / self._rate)

    def odometry(self, tick: int, odometry: Odometry, frame: str) -> OdometryMessage:
        """Return the trunk's motion in a fixed frame."""
        message = self._odometry
        self.stamp(message.header.stamp, tick)
        message.header.frame_id = frame
        pose, twist = message.pose.pose, message.twist.twist
        write_vector(pose.position, odometry.position[0])
        write_quaternion(pose.orientation, odometry.orientation[0])
        write_vector(twist.linear, odometry.linear_velocity[0])
        write_vector(twist.angular, odometry.angular_velocity[0])
        return message

    def _read_periods(self, stamp: Time | Duration) -> int:
        return count_periods(nanoseconds(stamp), self._rate)

    def _write_periods(self, stamp: Time | Duration, periods: int) -> None:
        stamp.sec, stamp.nanosec = divmod(periods * NANO // self._rate, NANO)


def count_periods(duration: int, rate: int) -> int:
    """Return the nearest number of periods at `rate` (Hz) in `duration` nanoseconds."""
    return (duration * rate + NANO // 2) // NANO


def nanoseconds(stamp: Time | Duration) -> int:
    """Return a stamp as one number."""
    return int(stamp.sec * NANO + stamp.nanosec)


def read_odometry(message: OdometryMessage) -> Odometry:
    """Return the trunk's motion."""
    pose, twist = message.pose.pose, message.twist.twist
    parts = (*_xyz(pose.position), pose.orientation.w, *_xyz(pose.orientation))
    values = checked([[*parts, *_xyz(twist.linear), *_xyz(twist.angular)]])
    return Odometry(values[:, :3], values[:, 3:7], values[:, 7:10], values[:, 10:])


def trunk_frame(message: OdometryMessage) -> Frame:
    """Return the pose of `base_link` in `odom`."""
    position, orientation, *_ = (part[0].tolist() for part in read_odometry(message))
    return Frame(BASE, ODOM_FRAME, tuple(position), tuple(orientation))


def read_abilities(message: String) -> Abilities:
    """Return what the policy says that it can do."""
    try:
        return Abilities.parse(json.loads(message.data), "it")
    except (ValueError, StochError) as error:
        raise BadMessage(str(error)) from error


def read_imu(message: Imu) -> Floats:
    """Return the gyro and accelerometer readings, (2, 1, 3)."""
    return checked([[_xyz(message.angular_velocity)], [_xyz(message.linear_acceleration)]])


def read_twist(twist: Twist) -> Floats:
    """Return (vx, vy, wz), unchecked."""
    return np.array([twist.linear.x, twist.linear.y, twist.angular.z])


def write_twist(twist: Twist, command: Floats) -> None:
    """Set a Twist to (vx, vy, wz)."""
    twist.linear.x, twist.linear.y, twist.angular.z = command.tolist()


def write_imu_covariances(message: Imu, gyro: float, accelerometer: float) -> None:
    """Set the diagonals of both sensors' covariances to their variances."""
    message.angular_velocity_covariance[::4] = gyro
    message.linear_acceleration_covariance[::4] = accelerometer


def write_vector(vector: Any, values: Floats) -> None:
    """Set a Vector3 or Point."""
    vector.x, vector.y, vector.z = values.tolist()


def write_quaternion(quaternion: Any, values: Floats) -> None:
    """Set a Quaternion from (w, x, y, z)."""
    quaternion.w, quaternion.x, quaternion.y, quaternion.z = values.tolist()


def _xyz(vector: Any) -> tuple[float, float, float]:
    return vector.x, vector.y, vector.z
