"""What every plant with real motors does: tick on a steady clock, and outlive the controller."""

import time
from typing import Any

import numpy as np

from stoch_description.arrays import Flags, Floats
from stoch_gait.guard import Guard, patience
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.plant_link import PlantLink
from stoch_gait.nodes.topics import SET_POINTS
from stoch_gait.priority import CRITICAL
from stoch_gait.signals import ImuSample, JointCommand, Joints
from stoch_hw.nodes.external_imu import ExternalImu
from stoch_hw.nodes.wall_clock import WallClockMonitor

IMU_PATIENCE = 0.06
"""Seconds without a new IMU reading. A live sensor's noise never repeats for so long."""
FIRST_IMU_WAIT = 3.0
LIMP_PATIENCE = 0.5


class RealPlant(LoopNode):
    """A subclass gives `drive`, and `read_imu` or an `external_imu`."""

    priority = CRITICAL

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.guard, self.link = Guard(self.robot), PlantLink(self, self._on_answer)
        self.joints = Joints(*np.zeros((2, 1, 4, 3)))
        self.stale_joints: Flags | bool = False
        """Which of `joints` have had no reading for longer than the watchdog's timeout."""
        self._reading: Floats = np.zeros((2, 3))
        self._imu_age, self._imu_repeats = -round(FIRST_IMU_WAIT * self.robot.rate), False
        self.external_imu: ExternalImu | None = None
        self._wall_clock = WallClockMonitor(self, self.link)
        self._stopping = False
        self._first_error_tick = 0
        self._last_error_cycle = -2
        self._began, self._elapsed = 0.0, 0
        self._sent = self.publisher(SET_POINTS)
        self._starter = self.every(0.02, self._begin)

    def is_ready(self) -> bool:
        """Whether the motors can be driven."""
        return True

    def drive(self, command: JointCommand | None, ticks: int) -> Joints:
        """Apply a command, or go limp, `ticks` after the last; return the joints."""
        raise NotImplementedError

    def read_imu(self) -> Floats | None:
        """Return a reading, (2, 3), for this plant to publish, if there is a new one."""
        return self.external_imu.take() if self.external_imu else None

    def between_ticks(self, began: float) -> None:
        """Do what need not delay the tick that began at this time."""

    def complain(self, problem: str) -> None:
        """Report a device's problem on each tick that it lasts.

        A limp robot is in no danger, so it rides out more: the bustle of other nodes starting.
        """
        if self.ticks - self._last_error_cycle > 1:
            self._first_error_tick = self.link.tick
        self._last_error_cycle = self.ticks
        lasting = self.link.tick - self._first_error_tick >= LIMP_PATIENCE * self.robot.rate
        if lasting or not self.guard.is_limp:
            self.guard.fault(problem)

    def health(self) -> dict[str, str]:
        """Add the guard's fault."""
        return {"powered": str(not self.guard.is_limp), "fault": self.guard.cause}

    def stop(self) -> None:
        """Lower the robot first, with no help from the other nodes, which are ending too."""
        self._stopping = True
        self.guard.fault("the plant is shutting down")
        self.finished = self.guard.is_limp or not self.is_ready()
        if self.lockstep:
            self.every(self.robot.tick / 4, self._cycle)

    def _begin(self) -> None:
        if not self.is_ready() or not self.link.may_begin():
            return
        self._starter.cancel()
        self._began = time.monotonic()
        self._wall_clock.start()
        if not self.lockstep:
            self.every(self.robot.tick, self._on_time)
        self._cycle()

    def _on_answer(self) -> None:
        if self.lockstep and self.link.answered and not self._stopping:
            self._cycle()

    def _on_time(self) -> None:
        """Ticks that there was no time for are skipped, so that stamps keep to the wall clock."""
        elapsed = int((time.monotonic() - self._began) * self.robot.rate + 0.1)
        ticks, self._elapsed = elapsed - self._elapsed, elapsed
        if ticks > 1 and not self.guard.is_limp:
            self.warn("overruns", "a tick took too long, and the next was skipped")
            if ticks > 2 * patience(self.robot):
                self.guard.fault(
                    f"the plant was held up for {1000 * ticks / self.robot.rate:.0f} ms"
                )
        if ticks > 0:
            self._cycle(ticks)

    def _cycle(self, ticks: int = 1) -> None:
        began, guard = time.monotonic(), self.guard
        self.link.brief(guard, quietly=self._stopping)
        if self.is_ready():
            self.joints = self.drive(guard.apply(self.joints, ticks), ticks)
        if self._stopping and (guard.is_limp or not self.is_ready()):
            self.finished = True
        self.link.publish(self.joints, self._imu_samples(ticks), ticks - 1, self.stale_joints)
        if guard.set_points is not None and self._sent.get_subscription_count():
            sent = self.codec.joint_state(
                self.link.tick, self.codec.joints, position=guard.set_points
            )
            self._sent.publish(sent)
        self.between_ticks(began)

    def _imu_samples(self, ticks: int) -> list[ImuSample]:
        robot, due = self.robot, self.ticks % self.robot.ticks_per_imu_sample == 0
        self._imu_age += min(ticks, 2)  # A pause of this process is not the IMU's fault.
        reading = self.read_imu() if due or not self.lockstep else None
        if reading is not None:
            self._imu_repeats = bool((reading == self._reading).all())
            self._imu_age = self._imu_age if self._imu_repeats else 0
            self._reading = reading
        if self._imu_age > max(IMU_PATIENCE * robot.rate, 3):
            error = self.external_imu and self.external_imu.error
            self.complain(error or f"the IMU is {'frozen' if self._imu_repeats else 'silent'}")
        # In lockstep the estimator waits for every sample, so a lost one is given again.
        if due if self.lockstep else reading is not None:
            gyro, force = self._reading[:, None]
            return [ImuSample(gyro, force, robot.ticks_per_imu_sample * robot.tick)]
        return []
