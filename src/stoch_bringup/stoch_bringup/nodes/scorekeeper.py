"""mode + odom or ground_truth/odom -> the figures of a real robot's walk, and its end."""

import json
import time
from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from stoch_bringup.nodes.follower import Follower
from stoch_description.arrays import Floats
from stoch_description.errors import StochError
from stoch_gait.nodes import topics
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.messages import BadMessage, read_imu, read_odometry
from stoch_gait.nodes.runtime import run
from stoch_gait.rotations import matrix
from stoch_gait.signals import Joints
from stoch_gait.supervisor import Mode
from stoch_gait.tally import COLLAPSED_HEIGHT, FALLEN_TILT, Score, Tally, positive_power

RATE = 50
SETTLING_TIME = 1.0
"""Seconds after a fault or loss of power in which the robot may still overturn by itself."""
GRAVITY_SAMPLE_COUNT = 12
"""Accelerometer samples, one for each poll, that are averaged for the final attitude."""


class ScorekeeperNode(LoopNode):
    """With a duration, it ends the run when that has been walked, or when a fault cuts it short."""

    def __init__(self, **options: Any) -> None:
        super().__init__("scorekeeper", **options)
        self._duration = self.setting("duration", 0.0, "Seconds to walk; 0 for no end.")
        truth = self.setting("truth", False, "Score from ground_truth/odom.")
        self._mass = np.array([self.robot.mass + self.setting("payload", 0.0, "Kilograms.")])
        self._motion = topics.GROUND_TRUTH if truth else topics.ODOM
        followed = {self._motion, topics.ODOM, topics.MODE, topics.TRUE_JOINTS, topics.IMU_RAW}
        self._follower = Follower(self, *followed)
        self._mode = Mode.LIMP
        self._fell = self._was_powered = self._stopping = False
        self._fault = ""
        self._fault_time = self._last_state_time = 0.0
        self._accelerations: deque[Floats] = deque(maxlen=GRAVITY_SAMPLE_COUNT)
        self._tally: Tally | None = None
        self._tick, self._started, self.wall_time = 0, 0.0, 0.0
        self.every(1 / (10 * RATE if self.lockstep else RATE), self._count)
        self.subscribe(topics.DIAGNOSTICS, self._on_diagnostics)

    @property
    def score(self) -> Score:
        """The walk so far, counted from standing. A robot that failed to stand up has fallen."""
        score = self._tally.score() if self._tally else Score(False, 0, 0, 0, (0, 0, 0), None)
        return score._replace(fell=self._fell)

    def stop(self) -> None:
        """End the walk, but watch the plant lower the robot: it can still overturn."""
        self._stopping = True
        self.finished = False
        self.finish_when_quiet(lambda: self._last_state_time)

    def destroy_node(self) -> None:
        """Stop following."""
        self._conclude_run()
        self._follower.close()
        super().destroy_node()

    def _conclude_run(self) -> None:
        """Check the final attitude. A fault is a failure, unless the walk ended in a fall."""
        if len(self._accelerations) == GRAVITY_SAMPLE_COUNT:
            up = np.mean(self._accelerations, axis=0)
            self._fell |= bool(up[2] < np.cos(FALLEN_TILT) * np.linalg.norm(up))
        if self._fault and not (self._tally and self._fell):
            self.failure = self.failure or StochError(f"the run was cut short: {self._fault}")

    def _count(self) -> None:
        previous_stamp = self._follower.time
        self._follower.catch_up()
        if self._follower.time != previous_stamp:
            self._last_state_time = time.monotonic()
            with suppress(BadMessage):
                self._update_score()
        if self._duration and not self._stopping:
            settled = bool(self._fault) and time.monotonic() - self._fault_time > SETTLING_TIME
            self.finished |= settled or self._is_walk_over()

    def _is_walk_over(self) -> bool:
        if not self._duration or self._tally is None:
            return False
        faulted = self._fault or self._mode.latched
        return self._fell or (not faulted and self.score.sim_time >= self._duration)

    def _update_score(self) -> None:
        latest = self._follower.latest
        motion = latest(self._motion)
        mode_message = latest(topics.MODE)
        if not motion or not mode_message:
            return
        status = self.codec.read_mode(mode_message)
        tick = self.codec.tick(motion.header.stamp)
        position, orientation, *_ = read_odometry(motion)
        rotation = matrix(orientation)
        self._mode = status.mode
        self._was_powered |= status.mode.powered
        # A robot that has been limp for longer may be lifted and turned by hand.
        limp_ticks = tick - status.since if status.mode is Mode.LIMP else 0
        watched = self._was_powered and limp_ticks <= SETTLING_TIME * self.robot.rate
        fallen = watched and bool(rotation[0, 2, 2] < np.cos(FALLEN_TILT))
        if self._stopping or self._is_walk_over():
            self._fell |= fallen
            # The estimator stops with the run, but the plant publishes the IMU until it is limp.
            if watched and self._motion is topics.ODOM and (imu := latest(topics.IMU_RAW)):
                self._accelerations.append(read_imu(imu)[1, 0])
            return
        fallen = fallen or self._has_collapsed()
        if self._tally and tick > self._tick:
            power = self._power() if status.mode.upright else np.zeros(1)
            self._tally.add(position, rotation, power, np.array([fallen]), tick - self._tick)
            self.wall_time = time.monotonic() - self._started
        elif self._tally is None and status.mode.upright:
            self._tally = Tally(self.robot.rate, self._mass, position, rotation)
            self._started = time.monotonic()
        self._tick = tick
        self._fell |= fallen

    def _has_collapsed(self) -> bool:
        """Whether the trunk is down although the robot should have risen."""
        if self._tally is None and self._mode is Mode.HALTED:
            return self._was_powered
        odom = self._follower.latest(topics.ODOM)
        minimum_height = COLLAPSED_HEIGHT * self.robot.stand_height
        # odom's z is the height above the feet, also on a slope.
        return self._mode.upright and bool(odom) and odom.pose.pose.position.z < minimum_height

    def _power(self) -> np.ndarray:
        """True, or by the servo's model. A command shows in the angles two ticks later."""
        latest, codec = self._follower.latest, self.codec
        if true := latest(topics.TRUE_JOINTS):
            return positive_power(*codec.joints.unpack(true.name, true.effort, true.velocity))
        joints: Joints = codec.read_joints(latest(topics.JOINT_STATES))
        command = latest(
            topics.JOINT_COMMANDS, until=(self._follower.time or 0) - 1.5 * self.robot.tick
        )
        if not command or not command.position:
            return np.zeros(1)
        error = codec.read_angles(command) - joints.position
        return positive_power(
            self.robot.motor.servo_torque(error, joints.velocity), joints.velocity
        )

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        if not self._duration or self._fault or self._stopping or self._is_walk_over():
            return
        for status in message.status:
            if status.name == "supervisor" and status.level == DiagnosticStatus.ERROR:
                self._fault = status.message
                self._fault_time = time.monotonic()


class _Standalone(ScorekeeperNode):
    """As a process of its own, the node has nobody to hand its score to, so it logs it."""

    def stop(self) -> None:
        # The launch stops the plant only after this process exits, so a finished run must not wait.
        if not self.finished:
            super().stop()

    def destroy_node(self) -> None:
        self._conclude_run()
        self.get_logger().info(json.dumps(self.score._asdict() | {"wall_time": self.wall_time}))
        super().destroy_node()


def main() -> None:
    """Run the node."""
    run(_Standalone)
