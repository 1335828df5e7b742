"""The operating mode, and the moves that no policy makes: standing up and sitting down.

LIMP -> RISING -> STANDING -> WALKING -> STOPPING -> STANDING -> LOWERING -> LIMP
any mode -> HALTED or FAULT -> LIMP
"""

from itertools import compress
from typing import NamedTuple

import numpy as np

from stoch_description.arrays import Flags, Floats
from stoch_description.errors import StochError
from stoch_description.kinematics import Kinematics
from stoch_description.rest_pose import compute_rest_pose
from stoch_description.robot import LEGS, Robot
from stoch_description.settings import Choice
from stoch_gait.commands import Abilities
from stoch_gait.posture import PostureMove, RisingMove
from stoch_gait.signals import Joints
from stoch_gait.unfolding import find_dead_points

SETTLE_TIME = 0.75
"""Seconds of stillness before standing up and after, in which the gyro's bias is learnt."""
FALL_TILT = 1.1
MAX_STANDING_TILT = 0.6
"""Radians from upright: past the first the robot has fallen; past the second it will not rise."""
RANGE_SLACK = 0.2
"""Radians by which a limp joint may have sagged out of its range."""


class Mode(Choice):
    """What the robot is doing."""

    LIMP = "limp"
    RISING = "rising"
    STANDING = "standing"
    WALKING = "walking"
    STOPPING = "stopping"
    LOWERING = "lowering"
    HALTED = "halted"
    """The plant has stopped listening, and lowers the robot by itself."""
    FAULT = "fault"
    """Limp at once: an emergency stop or a fall."""

    @property
    def latched(self) -> bool:
        """Whether only `clear_fault` ends this mode."""
        return self in (Mode.HALTED, Mode.FAULT)

    @property
    def powered(self) -> bool:
        """Whether the controller drives the motors."""
        return self is not Mode.LIMP and not self.latched

    @property
    def stepping(self) -> bool:
        """Whether the policy moves the legs."""
        return self in (Mode.WALKING, Mode.STOPPING)

    @property
    def upright(self) -> bool:
        """Whether the robot has stood up and not begun to sit."""
        return self.stepping or self is Mode.STANDING


class Status(NamedTuple):
    """The mode at one tick."""

    mode: Mode
    since: int
    """The tick at which the mode began; for STOPPING, at which the walk began."""
    gait: str


def get_tilt_limit(mode: Mode) -> float:
    """Return the tilt, in radians, beyond which a robot in `mode` is stopped."""
    return MAX_STANDING_TILT if mode is Mode.RISING else FALL_TILT


def find_strained_legs(robot: Robot, angles: Floats) -> Flags:
    """Return the legs, (..., 4), that would be strained on the way from `angles` to standing."""
    (lowest, highest), hip, knee = robot.joint_limits, angles[..., 1], angles[..., 2]
    astray = (angles < lowest - RANGE_SLACK) | (angles > highest + RANGE_SLACK)
    strained = robot.leg.compute_loop_gap(hip, knee) > RANGE_SLACK * robot.leg.crank / 2
    # At a dead point the motors' angles do not determine the branch.
    inverted = robot.leg.is_inverted(hip, knee) & (robot.leg.overreach(hip, knee) == 0)
    return astray.any(axis=-1) | strained | inverted


def check_legs(robot: Robot, angles: Floats) -> None:
    """Refuse a pose, (..., 4, 3), with a strained leg."""
    wrong = find_strained_legs(robot, angles)
    if legs := ", ".join(compress(LEGS, wrong.reshape(-1, len(LEGS)).any(axis=0))):
        raise StochError(f"{legs}: on the wrong branch or out of range; unfold it, or calibrate")


class Supervisor:
    """Decides the mode on each tick. All robots of a batch share it."""

    def __init__(self, robot: Robot, abilities: Abilities, n: int = 1) -> None:
        self._robot = robot
        self._stand = np.array(abilities.standing_pose or Kinematics(robot).pose(robot.leg.stand))
        self._rest = compute_rest_pose(robot)
        find_dead_points(robot)  # It is cached, so that `stand` does not delay a tick.
        self._abilities = abilities
        self._latch: Mode | None = None
        self._move: PostureMove | RisingMove | None = None
        self._wants_up = False
        self._since = self._stopped_at = 0
        self._tilt, self._angles = 0.0, self._rest
        self._armed = False
        self._asked: object = None
        self.mode = Mode.LIMP
        self.cause = ""
        """Why the mode is HALTED or FAULT."""
        self.scaled = False
        """Whether the last command was beyond the policy's range."""
        self.command: Floats = np.zeros((n, 3))
        """The velocity command in force: ramped, and zero unless the robot is walking."""

    @property
    def waits_for_zero(self) -> bool:
        """Whether the robot stands still only because its command has not yet been zero."""
        return self.mode is Mode.STANDING and not self._armed

    def stand(self) -> None:
        """Stand up from the measured pose."""
        if self._latch:
            raise StochError(f"call clear_fault first; the fault is: {self.cause}")
        if not self.mode.powered and self._tilt > MAX_STANDING_TILT:
            raise StochError(f"the robot is tilted by {np.degrees(self._tilt):.0f}°: right it")
        if not self.mode.powered:
            check_legs(self._robot, self._angles)
        self._wants_up = True

    def sit(self) -> None:
        """Stop, lower the body and go limp."""
        self._wants_up = self._armed = False

    def fault(self, cause: str, mode: Mode = Mode.FAULT) -> None:
        """Enter FAULT or HALTED, and stay there until `clear_fault`. The first cause is kept."""
        self.cause = self.cause or cause
        self._latch = Mode.FAULT if Mode.FAULT in (mode, self._latch) else Mode.HALTED
        self._wants_up = False

    def clear_fault(self) -> None:
        """Leave HALTED or FAULT for LIMP. The robot does not move until `stand`."""
        # A fault that no tick has acted on yet must not be cleared unseen.
        if self.mode is self._latch:
            self.cause, self._latch = "", None

    def sense_legs(self, angles: Floats) -> None:
        """Take the pose that `stand` would have to begin from."""
        self._angles = angles

    def sense_tilt(self, tilt: float) -> None:
        """Take the trunk's angle from upright; fault if the robot has fallen while powered."""
        self._tilt = tilt
        if tilt > FALL_TILT and self.mode not in (Mode.LIMP, Mode.FAULT):
            self.fault(f"the robot fell: it is tilted by {np.degrees(tilt):.0f}°")
        elif self.mode is Mode.RISING and tilt > get_tilt_limit(self.mode):
            # A linkage folded through its dead point looks right to the motors, until it bears.
            self.fault("it tilts as it rises: is a leg folded the wrong way?", Mode.HALTED)

    def tick(self, tick: int, angles: Floats, wanted: Floats, gait: str, ticks: int = 1) -> Status:
        """Advance by `ticks` to `tick`, given the angles and a command, (3,) or (n, 3)."""
        walking, commands = self.mode is Mode.WALKING, self._abilities.commands
        # A command that was already being sent when the robot stood up does not start a walk.
        may_walk = self._wants_up and (self.mode.upright or self.mode is Mode.RISING)
        self._armed = may_walk and (
            self._armed or bool((np.abs(wanted) < self._abilities.deadband).all())
        )
        if (asked := (wanted.tolist(), gait)) != self._asked:  # It seldom changes.
            self._asked, self._fitted = asked, self._abilities.fit(wanted, gait)
            self.scaled = bool((self._fitted != wanted).any())
        fitted = self._fitted * self._armed
        ramped = commands.ramp(self.command, fitted, ticks * self._robot.tick)
        self.command = ramped if walking and not self._latch else np.zeros_like(ramped)
        mode = self._next_mode(tick, going=bool(fitted.any()))
        if mode is not self.mode:
            self._enter(mode, tick, angles)
        return Status(mode, self._since, gait)

    def follow(self, status: Status, angles: Floats) -> None:
        """Take a tick's mode from a recording, in place of `tick`."""
        if status.mode is not self.mode:
            self._enter(status.mode, status.since, angles)

    def posture(self, tick: int) -> Joints | None:
        """Return the joint targets outside WALKING and STOPPING; None means limp."""
        return self._move.at(tick - self._since) if self._move else None

    def _next_mode(self, tick: int, going: bool) -> Mode:
        if self._latch:
            return self._latch
        moved = self._move is not None and tick - self._since >= self._move.ticks
        match self.mode:
            case Mode.FAULT | Mode.HALTED:
                return Mode.LIMP
            case Mode.LIMP if self._wants_up:
                return Mode.RISING
            case Mode.RISING if moved:
                return Mode.STANDING
            case Mode.STANDING if not self._wants_up:
                return Mode.LOWERING
            case Mode.STANDING if going:
                return Mode.WALKING
            case Mode.WALKING if not going and not self.command.any():
                return Mode.STOPPING
            case Mode.STOPPING if tick - self._stopped_at >= self._abilities.stop_ticks:
                return Mode.STANDING
            case Mode.LOWERING if moved:
                return Mode.LIMP
        return self.mode

    def _enter(self, mode: Mode, tick: int, angles: Floats) -> None:
        self.mode = mode
        if mode is Mode.STOPPING:
            self._stopped_at = tick
            return
        self._since = tick
        standing = np.broadcast_to(self._stand, angles.shape)
        match mode:
            case Mode.RISING:
                self._move = RisingMove(self._robot, angles, self._stand, hold=SETTLE_TIME)
            case Mode.STANDING:
                self._move = PostureMove(self._robot, standing, self._stand)
            case Mode.LOWERING:
                self._move = PostureMove(self._robot, standing, self._rest)
            case _:
                self._move = None
