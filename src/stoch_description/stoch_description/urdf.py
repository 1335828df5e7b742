"""The robot as URDF. The format is a tree, so the loops are open; see `passive_angles`."""

from math import pi
from xml.etree.ElementTree import Element

from stoch_description.frames import Frame, landmarks
from stoch_description.links import COLOURS, Link, Shape, link_tree
from stoch_description.robot import Robot
from stoch_description.xml_text import add, document


def urdf(robot: Robot, *extras: Element) -> str:
    """Return the URDF text, with a frame for the IMU and for each foot."""
    root = Element("robot", name=robot.name)
    for name, rgba in COLOURS.items():
        add(add(root, "material", name=name), "color", rgba=rgba)
    for link in link_tree(robot):
        _add_link(root, link)
        if link.parent:
            _add_joint(root, link, robot)
    for frame in landmarks(robot):
        _add_frame(root, frame)
    root.extend(extras)
    return document(root)


def _add_link(root: Element, link: Link) -> None:
    element = add(root, "link", name=link.name)
    inertial = add(element, "inertial")
    add(inertial, "origin", xyz=link.shapes[0].centre)
    add(inertial, "mass", value=link.mass)
    ixx, iyy, izz = link.inertia
    add(inertial, "inertia", ixx=ixx, iyy=iyy, izz=izz, ixy=0, ixz=0, iyz=0)
    for shape in link.shapes:
        add(_add_shape(element, "visual", shape), "material", name=shape.colour)
        if shape.collides_as:
            _add_shape(element, "collision", shape)


def _add_shape(link: Element, tag: str, shape: Shape) -> Element:
    element = add(link, tag)
    # A URDF cylinder lies along z.
    turn = {"rod": (0, pi / 2, 0), "pin": (pi / 2, 0, 0)}.get(shape.kind)
    add(element, "origin", xyz=shape.centre, rpy=turn)
    geometry = add(element, "geometry")
    x, y, z = shape.size
    if shape.kind == "box":
        add(geometry, "box", size=shape.size)
    elif shape.kind == "sphere":
        add(geometry, "sphere", radius=z / 2)
    else:
        add(geometry, "cylinder", radius=z / 2, length=x if shape.kind == "rod" else y)
    return element


def _add_joint(root: Element, link: Link, robot: Robot) -> None:
    joint = link.joint
    kind = "fixed" if joint is None else "revolute" if joint.range else "continuous"
    element = add(root, "joint", name=joint.name if joint else f"{link.name}_mount", type=kind)
    add(element, "parent", link=link.parent)
    add(element, "child", link=link.name)
    add(element, "origin", xyz=link.position, rpy=(0, -link.elevation, 0))
    if joint:
        add(element, "axis", xyz=joint.axis)
    if joint and joint.range:
        effort, velocity = robot.motor.stall_torque, robot.motor.no_load_speed
        lower, upper = joint.range
        add(element, "limit", lower=lower, upper=upper, effort=effort, velocity=velocity)


def _add_frame(root: Element, frame: Frame) -> None:
    name, parent, position, _ = frame
    add(root, "link", name=name)
    joint = add(root, "joint", name=f"{name}_mount", type="fixed")
    add(joint, "parent", link=parent)
    add(joint, "child", link=name)
    add(joint, "origin", xyz=position)
