"""The powered steps, with the feet in the air: a soft check of the calibration, and the trims."""

from contextlib import closing, suppress

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.errors import StochError
from stoch_description.kinematics import Kinematics
from stoch_description.robot import JOINTS, LEGS, Robot
from stoch_gait.guard import Guard
from stoch_gait.posture import PostureMove
from stoch_gait.signals import JointCommand
from stoch_gait.supervisor import check_legs
from stoch_hw.calibration.by_hand import SIDES
from stoch_hw.calibration.operator import Operator
from stoch_hw.hardware_file import MAX_TRIM, Hardware, Trims
from stoch_hw.servos import Servos

SOFT_STIFFNESS = 15
MAX_LAG = 0.3
"""Radians. A soft servo that falls further behind has met something, or is not calibrated."""


def check_and_trim(robot: Robot, hardware: Hardware, operator: Operator) -> Trims:
    """Return the trims. However this ends, the servos are limp afterwards."""
    if not operator.agrees("The legs will now move, softly. Is it on a stand, hands clear?"):
        raise StochError("the soft check was declined")
    servos, kinematics = Servos(robot, hardware), Kinematics(robot)
    with closing(servos.bus):
        try:
            servos.prepare(SOFT_STIFFNESS)
            check_legs(robot, servos.joints.position)
            guard = Guard(robot)
            for foot in (robot.leg.sit, robot.leg.stand):
                _move(robot, servos, guard, kinematics.pose(foot), operator)
            if not operator.agrees("Do all four legs stand alike, each foot under its hip?"):
                raise StochError("the standing pose is wrong; calibrate again")
            servos.configure()
            _move(robot, servos, guard, kinematics.pose(robot.leg.stand), operator)
            return _trims(robot, hardware.trims, operator)
        finally:
            for _ in range(3):
                with suppress(StochError):
                    servos.exchange(None)


def _move(robot: Robot, servos: Servos, guard: Guard, goal: Floats, operator: Operator) -> None:
    start = servos.joints.position if guard.set_points is None else guard.set_points
    move = PostureMove(robot, start, goal)
    for step in range(2 * move.ticks):  # At half the speed of standing up.
        guard.hear(JointCommand(move.at(step / 2).position, np.zeros_like(start)))
        command = guard.apply(servos.joints)
        assert command is not None
        servos.exchange(command.position)
        if servos.problem:
            raise StochError(servos.problem)
        lag = np.abs(servos.joints.position - command.position)
        if lag.max() > MAX_LAG:
            raise StochError(f"{JOINTS[lag.argmax()]} does not follow: it is blocked, or miswired")
        operator.wait(robot.tick)


def _trims(robot: Robot, present: Trims, operator: Operator) -> Trims:
    expected, trims = float(np.hypot(*robot.leg.stand)), {}
    for i, leg in enumerate(LEGS):
        text = f"The {SIDES[leg]} leg, from the hip's axis to the foot's centre"
        trim = getattr(present, leg) + expected - operator.measure(text, i, expected)
        if not abs(trim) <= MAX_TRIM:
            raise StochError(
                f"the {SIDES[leg]} leg is {1000 * abs(trim):.0f} mm off, and a trim makes up for"
                f" {1000 * MAX_TRIM:.0f}; measure it, or calibrate, again"
            )
        trims[leg] = round(trim, 4)
    return Trims(**trims)
