"""The robot as a tree of links with shapes and inertias: what the URDF and the MJCF share.

Each five-bar loop is cut where the rod meets the lower link. Every joint reads 0 when the hip and
knee do, and the loop is then closed.
"""

from typing import Literal, NamedTuple

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.five_bar import Leg, Linkage
from stoch_description.robot import LEGS, Robot

Vector = tuple[float, float, float]
ORIGIN: Vector = (0.0, 0.0, 0.0)
BASE = "base_link"
PASSIVE_JOINTS = tuple(f"{leg}_{joint}" for leg in LEGS for joint in ("elbow", "crank_tip"))
LINK_DIAMETER = 1.2
"""Of the upper and lower links, in foot radii."""

COLOURS = {
    "shell": (0.92, 0.92, 0.90, 1.0),
    "accent": (0.95, 0.45, 0.10, 1.0),
    "motor": (0.13, 0.13, 0.15, 1.0),
    "metal": (0.62, 0.65, 0.70, 1.0),
}


class Shape(NamedTuple):
    """A box with these edges; a sphere, rod along x or pin along y that would fill that box."""

    kind: Literal["box", "sphere", "rod", "pin"]
    size: Vector
    centre: Vector
    colour: str
    collides_as: str | None = None
    """The name under which it collides with the ground; None for decoration."""


class Joint(NamedTuple):
    """A hinge at its link's origin. One without a range is passive."""

    name: str
    axis: Vector
    range: tuple[float, float] | None = None


class Link(NamedTuple):
    """A rigid body. Its first shape carries its mass."""

    name: str
    parent: str | None
    position: Vector
    elevation: float
    """The angle from the parent's x axis to this link's, about -y."""
    joint: Joint | None
    mass: float
    shapes: list[Shape]

    @property
    def inertia(self) -> Floats:
        """The principal moments about the first shape's centre, taking it as a solid box."""
        squares = np.square(self.shapes[0].size)
        return self.mass / 12 * (squares.sum() - squares)


def link_tree(robot: Robot) -> list[Link]:
    """Return all links, each after its parent."""
    links = [_trunk(robot)]
    for name, mount in zip(LEGS, robot.leg_mounts, strict=True):
        links += _leg(robot.leg, name, tuple(mount.tolist()))
    return links


def rod_joint_on_lower(leg: Leg) -> Vector:
    """Return where the loop closes, in the lower link's frame."""
    return _vector(leg.rod_joint * np.exp(1j * leg.rod_joint_angle))


def passive_angles(leg: Leg, angles: Floats) -> Floats:
    """Return the angles of `PASSIVE_JOINTS`, (..., 4, 2), that close the loops."""
    bends = _bends(leg, leg.forward(angles[..., 1], angles[..., 2]))
    return np.angle(np.exp(1j * (bends - _bends_at_zero(leg))))


def _bends(leg: Leg, linkage: Linkage) -> Floats:
    elbow, crank_tip, rod_joint, foot = linkage
    crank = crank_tip - complex(*leg.knee_pivot)
    return np.angle(np.stack([(foot - elbow) / elbow, (rod_joint - crank_tip) / crank], axis=-1))


def _bends_at_zero(leg: Leg) -> Floats:
    return _bends(leg, leg.forward(np.zeros(()), np.zeros(())))


def _vector(point: complex, y: float = 0.0) -> Vector:
    return (float(point.real), y, float(point.imag))


def _trunk(robot: Robot) -> Link:
    length, width, height = robot.trunk.size
    deck = (0.5 * length, 0.7 * width, 0.24 * height)
    visor = (0.03 * length, 0.6 * width, 0.35 * height)
    shapes = [
        Shape("box", robot.trunk.size, ORIGIN, "shell", collides_as="trunk"),
        Shape("box", deck, (0.0, 0.0, 0.6 * height), "accent"),
        Shape("box", visor, (0.5 * length, 0.0, 0.1 * height), "motor"),
    ]
    for x in (robot.trunk.front, robot.trunk.back):
        axle = (0.6 * height, 2 * robot.trunk.side, 0.6 * height)
        shapes.append(Shape("pin", axle, (x, 0.0, robot.trunk.axis_height), "metal"))
    return Link(BASE, None, ORIGIN, 0.0, None, robot.trunk_mass, shapes)


def _leg(leg: Leg, name: str, mount: Vector) -> list[Link]:
    hip_pivot = complex(*leg.hip_pivot)
    knee_pivot = hip_pivot + complex(*leg.knee_pivot)
    elbow_bend, crank_bend = _bends_at_zero(leg).tolist()
    thickness = leg.foot_radius
    motor_y = -float(np.sign(mount[1])) * 2 * thickness  # The motors sit inboard of the links.

    def pin(centre: complex, diameter: float, colour: str = "metal") -> Shape:
        size = (diameter * thickness, 1.6 * thickness, diameter * thickness)
        return Shape("pin", size, _vector(centre), colour)

    def bar(part: str, parent: str, at: complex, elevation: float, joint: Joint) -> Link:
        length, stout = getattr(leg, part), part in ("upper", "lower")
        diameter = thickness * (LINK_DIAMETER if stout else 0.7)
        shape = Shape(
            "rod",
            (length, diameter, diameter),
            _vector(length / 2),
            "accent" if part == "upper" else "motor" if stout else "metal",
            collides_as=f"{name}_{part}" if stout else None,
        )
        mass = getattr(leg.masses, part)
        shapes = [shape, pin(0, 1.7 if stout else 1.2)]
        return Link(
            f"{name}_{part}", f"{name}_{parent}", _vector(at), elevation, joint, mass, shapes
        )

    def hinge(joint: str, limits: tuple[float, float] | None = None) -> Joint:
        return Joint(f"{name}_{joint}", (0.0, -1.0, 0.0), limits)

    middle = (hip_pivot + knee_pivot) / 2
    housing = Shape(
        "box",
        (abs(knee_pivot - hip_pivot) + 3 * thickness, 2.4 * thickness, abs(middle) + 3 * thickness),
        _vector(middle / 2, motor_y),
        "motor",
    )
    abduction = leg.abduction_range and Joint(
        f"{name}_abduction", (1.0, 0.0, 0.0), leg.abduction_range
    )
    lower = bar("lower", "upper", leg.upper, elbow_bend, hinge("elbow"))
    foot = (2 * leg.foot_radius,) * 3
    lower.shapes.append(Shape("sphere", foot, _vector(leg.lower), "accent", f"{name}_foot"))
    lower.shapes.append(pin(complex(*rod_joint_on_lower(leg)[::2]), 1.4))
    return [
        Link(f"{name}_module", BASE, mount, 0.0, abduction, leg.masses.module, [housing]),
        bar("upper", "module", hip_pivot, leg.hip_zero, hinge("hip", leg.hip_range)),
        lower,
        bar("crank", "module", knee_pivot, leg.knee_zero, hinge("knee", leg.knee_range)),
        bar("rod", "crank", leg.crank, crank_bend, hinge("crank_tip")),
    ]
