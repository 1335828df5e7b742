"""Where each link is relative to its parent: what `robot_state_publisher` makes of the URDF."""

from math import atan2, cos, sin
from typing import NamedTuple

from stoch_description.arrays import Floats
from stoch_description.links import (
    BASE,
    ORIGIN,
    PASSIVE_JOINTS,
    Link,
    Vector,
    link_tree,
    passive_angles,
)
from stoch_description.robot import LEGS, Robot

IMU_FRAME = "imu_link"
ODOM_FRAME = "odom"
FOOTPRINT_FRAME = "base_footprint"
Quaternion = tuple[float, float, float, float]


class Frame(NamedTuple):
    """A frame's pose in its parent. The orientation is (w, x, y, z)."""

    name: str
    parent: str
    position: Vector
    orientation: Quaternion = (1.0, 0.0, 0.0, 0.0)


def landmarks(robot: Robot) -> list[Frame]:
    """Return the frames that are not bodies: the IMU and the feet."""
    tip = (robot.leg.lower, 0.0, 0.0)
    feet = [Frame(f"{leg}_foot", f"{leg}_lower", tip) for leg in LEGS]
    return [Frame(IMU_FRAME, BASE, ORIGIN), *feet]


def compute_footprint(trunk: Frame) -> Frame:
    """Return `base_footprint` in `base_link`: level, on the ground under the trunk (REP 120).

    `trunk` is `base_link` in `odom`, whose z is the height above the ground.
    """
    w, x, y, z = trunk.orientation
    height = trunk.position[2]
    position = (
        -height * 2 * (x * z - w * y),
        -height * 2 * (y * z + w * x),
        -height * (1 - 2 * (x * x + y * y)),
    )
    half_yaw = atan2(2 * (x * y + w * z), 1 - 2 * (y * y + z * z)) / 2
    c = cos(half_yaw)
    s = sin(half_yaw)
    # The conjugate of the trunk's orientation, times the rotation by its yaw.
    orientation = (w * c + z * s, -x * c - y * s, x * s - y * c, w * s - z * c)
    return Frame(FOOTPRINT_FRAME, BASE, position, orientation)


class Frames:
    """One robot's frames below `base_link`."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        links = link_tree(robot)[1:]
        self._hinged = [(link, link.joint.name) for link in links if link.joint]
        self.fixed = [_frame(link, 0.0) for link in links if not link.joint] + landmarks(robot)

    def joints(self, angles: Floats) -> dict[str, float]:
        """Return the angle of every joint of the URDF, given the motors', (4, 3)."""
        robot = self._robot
        values = [*angles.take(robot.joint_slots), *passive_angles(robot.leg, angles).ravel()]
        return dict(zip(robot.joint_names + PASSIVE_JOINTS, map(float, values), strict=True))

    def moving(self, angles: Floats) -> list[Frame]:
        """Return the frames that the motors move."""
        joints = self.joints(angles)
        return [_frame(link, joints[joint]) for link, joint in self._hinged]


def _frame(link: Link, angle: float) -> Frame:
    # A link that has an elevation is hinged about the same axis, so the two angles add.
    half = (link.elevation + angle) / 2
    x, y, z = (sin(half) * part for part in (link.joint.axis if link.joint else (0, -1, 0)))
    return Frame(link.name, link.parent or "", link.position, (cos(half), x, y, z))
