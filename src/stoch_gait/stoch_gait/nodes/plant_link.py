"""The side of the graph that every plant shares: sensors out, and only proper commands in."""

import time
from collections.abc import Callable

import numpy as np
from sensor_msgs.msg import Imu, JointState, TimeReference
from std_msgs.msg import String

from stoch_description.arrays import Flags, Floats
from stoch_description.errors import StochError
from stoch_description.frames import IMU_FRAME
from stoch_description.links import BASE
from stoch_description.robot import JOINTS
from stoch_gait.guard import Guard, patience
from stoch_gait.nodes import topics
from stoch_gait.nodes.inbox import RESTART_GAP, Inbox
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.messages import BadMessage, write_imu_covariances, write_vector
from stoch_gait.signals import ImuSample, JointCommand, Joints
from stoch_gait.stall import StallWatch
from stoch_gait.supervisor import Mode, Status
from stoch_gait.uncertainty import compute_imu_variances

RECORDER_WAIT = 20.0
_UNKNOWN = Status(Mode.LIMP, since=0, gait="")


class PlantLink:
    """A plant node's topics. It accepts only commands that answer its own recent ticks."""

    def __init__(self, node: LoopNode, on_answer: Callable[[], None] = lambda: None) -> None:
        """`on_answer` is called after each command or mode that comes."""
        self._node, self._codec, self._on_answer = node, node.codec, on_answer
        if node.is_replaying:
            raise StochError(f"bags play in {topics.REPLAY_NAMESPACE}, so no plant may run there")
        recorded = node.setting("recorded", False, "Let the recorder start before the first tick.")
        self._wait_until = time.monotonic() + RECORDER_WAIT * recorded
        self.tick = self._codec.now()
        """The tick that was last published."""
        self.status = _UNKNOWN
        """The supervisor's latest."""
        self._first_tick = self.tick
        self._recent = patience(node.robot)
        self._answers: Inbox[JointCommand | None] = Inbox()
        self._mode_tick = self._answered_tick = 0
        self.clearings = 0
        """How often someone has cleared a fault."""
        self._briefed_clearings = 0
        self._stalls = StallWatch(node.robot)
        self._angles: Floats = np.zeros((1, 4, 3))
        self._elapsed_ticks = 1
        self._lowered_ticks = 0
        self._imu = Imu(orientation_covariance=[-1.0] + [0.0] * 8)
        self._imu.header.frame_id = IMU_FRAME
        write_imu_covariances(self._imu, *compute_imu_variances(node.robot, bias_removed=False))
        self._states = node.publisher(topics.JOINT_STATES)
        self._imus = node.publisher(topics.IMU_RAW)
        self._faults = node.publisher(topics.PLANT_FAULT)
        self._commands = node.subscribe(topics.JOINT_COMMANDS, self._on_command)
        node.subscribe(topics.MODE, self._on_mode)
        self._states_topic = self._states.topic_name

    def use_external_imu(self) -> None:
        """Leave imu/data_raw to another node, and publish the samples on imu/data_aligned."""
        self._node.destroy_publisher(self._imus)
        self._imus = self._node.publisher(topics.IMU_ALIGNED)
        self._imu.header.frame_id = BASE

    def may_begin(self) -> bool:
        """Whether to publish the first tick: a recorder is given time to listen."""
        readers = self._node.get_subscriptions_info_by_topic(self._states_topic)
        recording = any(reader.node_name.startswith("recorder") for reader in readers)
        self.tick = self._first_tick = self._codec.now()
        return recording or time.monotonic() >= self._wait_until

    @property
    def answered(self) -> bool:
        """Whether both the command and the mode of the last tick have come."""
        return self._answered_tick == self._mode_tick == self.tick

    def publish(
        self, joints: Joints, samples: list[ImuSample], skip: int = 0, stale: Flags | bool = False
    ) -> None:
        """Begin the next tick but `skip`. A plant that starts afresh skips `RESTART_GAP`.

        `stale` marks the joints that have had no reading for a while, which is not a stall.
        """
        self._elapsed_ticks = 1 + skip
        self.tick += self._elapsed_ticks
        self._angles = np.where(stale, np.nan, joints.position)
        if skip >= RESTART_GAP * self._node.robot.rate:
            self._first_tick, self.status = self.tick, _UNKNOWN
            self._answers.clear()
        for sample in samples:
            self._codec.stamp(self._imu.header.stamp, self.tick)
            write_vector(self._imu.angular_velocity, sample.gyro[0])
            write_vector(self._imu.linear_acceleration, sample.accelerometer[0])
            self._imus.publish(self._imu)
        fields = joints._asdict()
        self._states.publish(self._codec.joint_state(self.tick, self._codec.joints, **fields))
        self._node.ticks += 1

    def brief(self, guard: Guard, quietly: bool = False) -> None:
        """Pass on what has come since the last call, and publish any fault of the guard's."""
        if self._briefed_clearings != self.clearings:
            self._briefed_clearings = self.clearings
            guard.clear_fault()
        # `Node.count_publishers` would expand and check the name again on every tick.
        if self._node.handle.get_count_publishers(self._states_topic) > 1:
            guard.fault(f"a second plant, or a bag, publishes {self._states_topic}")
        elif self._commands.get_publisher_count() > 1:
            guard.fault(f"a second commander publishes {self._commands.topic_name}")
        elif self.status.mode is Mode.HALTED and not guard.is_limp:
            guard.fault("the supervisor has halted the robot")
        # A halted supervisor says "limp", which must not cut the lowering short.
        if self._answers and not guard.cause:
            guard.hear(self._answers[max(self._answers)])
        if self._answered_tick != self.tick and not guard.is_limp and not guard.cause:
            self._node.warn("late_commands", "a tick ended before its joint command came")
        self._answers.clear()
        stalled = self._stalls.find_stalled(guard.set_points, self._angles, self._elapsed_ticks)
        if stalled.any():
            guard.fault(f"{JOINTS[stalled.argmax()]} is stalled")
            guard.cut_power()
        if self.status.mode is Mode.FAULT:
            guard.cut_power()
        lowering = guard.lowered_ticks != self._lowered_ticks
        self._lowered_ticks = guard.lowered_ticks
        if guard.cause and (lowering or not self.status.mode.latched) and not quietly:
            self._faults.publish(String(data=guard.cause))

    def _is_recent(self, tick: int) -> bool:
        return max(self._first_tick, self.tick - self._recent) <= tick <= self.tick

    def _on_command(self, message: JointState) -> None:
        tick = self._codec.tick(message.header.stamp)
        if not self._is_recent(tick):
            raise BadMessage("it answers none of this plant's recent ticks")
        command = self._codec.read_order(message, self._codec.joints, "effort")
        if tick > self._answered_tick:
            self._answered_tick = tick
            self._answers.put(tick, None if command is None else JointCommand(*command))
            self._on_answer()

    def _on_mode(self, message: TimeReference) -> None:
        tick = self._codec.tick(message.header.stamp)
        if self._is_recent(tick):
            status = self._codec.read_mode(message)
            if self.status.mode.latched and not status.mode.latched:
                self.clearings += 1
            self.status, self._mode_tick = status, tick
            self._on_answer()
