"""Between a joint's angle and its servo's count."""

import numpy as np

from stoch_description.arrays import Floats, Indices
from stoch_description.kinematics import Kinematics
from stoch_description.robot import LEGS, Robot
from stoch_hw import ics
from stoch_hw.hardware_file import Hardware


class JointMap:
    """Arrays have a value for each of the robot's `joint_names`."""

    def __init__(self, robot: Robot, hardware: Hardware) -> None:
        servos = hardware.wiring(robot).values()
        self.ids = [servo.id for servo in servos]
        self._signs = np.array([servo.sign for servo in servos])
        self._offsets = np.array([servo.offset for servo in servos])
        self._limits = np.tile(robot.joint_limits, len(LEGS))[:, robot.joint_slots]
        # A trim is the turn of hip and knee that lengthens a standing leg by so much.
        kinematics, (x, y) = Kinematics(robot), robot.leg.stand
        per_metre = (kinematics.pose((x, y)) - kinematics.pose((x, y + 1e-4))) / 1e-4
        trims = np.array([getattr(hardware.trims, leg) for leg in LEGS])
        self._trims = (per_metre * trims[:, None]).take(robot.joint_slots)

    def counts(self, angles: Floats) -> Indices:
        """Return the servos' targets. A trim never takes a joint out of its range."""
        lowest, highest = self._limits
        trimmed = np.clip(
            angles + self._trims, np.minimum(angles, lowest), np.maximum(angles, highest)
        )
        counts = ics.CENTRE + self._signs * (trimmed - self._offsets) / ics.RADIANS_PER_COUNT
        return np.clip(np.round(counts), ics.LOWEST, ics.HIGHEST).astype(int)

    def angles(self, counts: Floats | Indices) -> Floats:
        """Return the joints' angles."""
        turned = self._signs * (counts - ics.CENTRE) * ics.RADIANS_PER_COUNT
        return turned + self._offsets - self._trims
