"""The robot as a MuJoCo model, with its five-bar loops closed by equality constraints."""

from math import ceil, pi
from xml.etree.ElementTree import Element

import numpy as np

from stoch_description.links import (
    BASE,
    COLOURS,
    Link,
    Shape,
    Vector,
    link_tree,
    rod_joint_on_lower,
)
from stoch_description.robot import LEGS, Actuator, Motor, Robot
from stoch_description.xml_text import add, document

MAX_TIMESTEP = 0.005
MOTOR_GROUP = 0
"""Disabling this actuator group makes the robot limp."""
Place = tuple[Element, Vector]
"""A point of a body."""


def substeps(robot: Robot) -> int:
    """Return the number of physics steps in a tick."""
    return ceil(robot.tick / MAX_TIMESTEP - 1e-9)


def mjcf(robot: Robot, actuator: Actuator = Actuator.SERVO, rods: bool = True) -> str:
    """Return the MJCF text of the robot alone. Its parts collide with the world, not each other.

    Without `rods`, each is a tendon of fixed length with half its mass at either end. The legs move
    the same, and there are four joints and eight constraints fewer to solve.
    """
    root = Element("mujoco", model=robot.name)
    add(root, "compiler", angle="radian", fusestatic=None if rods else "true")
    # PGS lets the loops open and CG diverges. Under `implicitfast` they gape 17 times as far.
    timestep = robot.tick / substeps(robot)
    option = add(root, "option", timestep=timestep, solver="Newton", integrator="discrete")
    add(option, "flag", island="disable")  # One robot is one island; looking for more costs time.
    # Contacts are the robot's own, and as firm as the timestep allows. By default a foot would
    # sink a centimetre into the ground.
    defaults = add(root, "default")
    add(defaults, "geom", priority=1, solref=(2 * timestep, 1))
    assets = add(root, "asset")
    for name, rgba in COLOURS.items():
        add(assets, "material", name=name, rgba=rgba, specular=0.3)

    bodies: dict[str | None, Element] = {None: add(root, "worldbody")}
    for link in link_tree(robot):
        if rods or not link.name.endswith("_rod"):
            bodies[link.name] = _add_body(bodies[link.parent], link, robot)
    bodies[BASE].set("pos", f"0 0 {robot.stand_height:g}")
    add(bodies[BASE], "freejoint", name="base")

    # As stiff as the timestep allows: the default softness lets a loaded loop gape.
    add(defaults, "equality", solref=(2 * timestep, 1), solimp=(0.9995, 0.9995, 0.001))
    loops = add(root, "equality")
    for leg in LEGS:
        name, lower = f"{leg}_loop", (bodies[f"{leg}_lower"], rod_joint_on_lower(robot.leg))
        if rods:
            sites = _add_sites(name, lower, (bodies[f"{leg}_rod"], (robot.leg.rod, 0, 0)))
            add(loops, "connect", name=name, site1=sites[0], site2=sites[1])
        else:
            ends = (lower, (bodies[f"{leg}_crank"], (robot.leg.crank, 0, 0)))
            _add_tendon(root, name, robot.leg.masses.rod, *ends)
            add(loops, "tendon", name=name, tendon1=name)

    motors = add(root, "actuator")
    for joint in robot.joint_names:
        _add_motor(motors, joint, robot.motor, actuator)

    add(bodies[BASE], "site", name="imu", group=3)
    sensors = add(root, "sensor")
    add(sensors, "gyro", name="gyro", site="imu")
    add(sensors, "accelerometer", name="accelerometer", site="imu")
    return document(root)


def _add_sites(name: str, *places: Place) -> list[str]:
    names = [f"{name}_{i}" for i in range(len(places))]
    for site, (body, point) in zip(names, places, strict=True):
        add(body, "site", name=site, pos=point, group=3)
    return names


def _add_tendon(root: Element, name: str, mass: float, *ends: Place) -> None:
    tendon = add(add(root, "tendon"), "spatial", name=name)
    for site, (body, point) in zip(_add_sites(name, *ends), ends, strict=True):
        add(tendon, "site", site=site)
        half = add(body, "body", pos=point)
        add(half, "inertial", pos=(0, 0, 0), mass=mass / 2, diaginertia=(1e-9,) * 3)


def _add_body(parent: Element, link: Link, robot: Robot) -> Element:
    body = add(parent, "body", name=link.name, pos=link.position, euler=(0, -link.elevation, 0))
    add(body, "inertial", pos=link.shapes[0].centre, mass=link.mass, diaginertia=link.inertia)
    if joint := link.joint:
        gears = {"armature": robot.motor.inertia, "damping": robot.motor.gear_damping}
        driven = gears if joint.range else {}
        add(body, "joint", name=joint.name, axis=joint.axis, range=joint.range, **driven)
    for shape in link.shapes:
        _add_geom(body, shape, robot.leg.foot_friction)
    return body


def _add_geom(body: Element, shape: Shape, friction: float) -> None:
    x, y, z = half = np.divide(shape.size, 2)
    kind, size, turn = {
        "box": ("box", half, None),
        "sphere": ("sphere", z, None),
        "rod": ("capsule", (z, x), (0, pi / 2, 0)),
        "pin": ("cylinder", (z, y), (pi / 2, 0, 0)),
    }[shape.kind]
    add(
        body,
        "geom",
        name=shape.collides_as,
        type=kind,
        size=size,
        pos=shape.centre,
        euler=turn,
        material=shape.colour,
        contype=int(shape.collides_as is not None),
        conaffinity=0,
        friction=friction if shape.collides_as else None,
    )


def _add_motor(motors: Element, joint: str, motor: Motor, actuator: Actuator) -> None:
    common = {"name": joint, "joint": joint, "group": MOTOR_GROUP}
    if actuator is Actuator.IDEAL:
        add(motors, "motor", ctrlrange=(-motor.stall_torque, motor.stall_torque), **common)
        return
    supply = 1.0  # Voltages cancel out; this is "all of the supply".
    add(
        motors,
        "dcmotor",
        input="pos",
        nominal=(supply, motor.stall_torque, motor.bare_speed),
        controller=(motor.stiffness, 0, motor.damping, 0, 0, supply),
        saturation=(motor.stall_torque, 0, 0),
        **common,
    )
