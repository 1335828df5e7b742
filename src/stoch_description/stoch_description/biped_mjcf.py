"""The biped as a MuJoCo model.

Each rod is a tendon of fixed length, with half its mass at either end. That takes a quarter of the
degrees of freedom out of a model with rods on joints.
"""

from math import ceil
from xml.etree.ElementTree import Element

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.biped import SIDES, Biped, Link, part_name
from stoch_description.biped_leg import BipedLeg
from stoch_description.links import BASE, COLOURS
from stoch_description.xml_text import add, document

MAX_TIMESTEP = 0.006
AXES = {"hip_roll": (1, 0, 0), "hip_yaw": (0, 0, 1)}
PITCH_AXIS = (0, -1, 0)
ON_TARSUS = ("heel_spring", "foot_crank", "foot")
GROUND, LEFT, RIGHT = 1, 2, 4
"""Contact types. The legs' lower links collide with each other too."""


def biped_mjcf(biped: Biped) -> str:
    """Return the MJCF text of the robot, without its payload. Controls are joint torques."""
    root = Element("mujoco", model=biped.name)
    add(root, "compiler", angle="radian", fusestatic="true")
    timestep = biped.tick / ceil(biped.tick / MAX_TIMESTEP - 1e-9)
    option = add(root, "option", timestep=timestep, solver="Newton", integrator="discrete")
    add(option, "flag", island="disable")
    defaults = add(root, "default")
    add(defaults, "geom", solref=(2 * timestep, 1), friction=biped.foot_friction, conaffinity=0)
    add(defaults, "equality", solref=(2 * timestep, 1), solimp=(0.9995, 0.9995, 0.001))
    add(defaults, "site", group=3)
    assets = add(root, "asset")
    for name, rgba in COLOURS.items():
        add(assets, "material", name=name, rgba=rgba, specular=0.3)

    trunk = biped.trunk
    base = add(add(root, "worldbody"), "body", name=BASE, pos=(0, 0, biped.stand_height))
    add(base, "freejoint", name="base")
    size = np.array([trunk.depth, trunk.width, trunk.length])
    centre = (trunk.base[0], 0, trunk.base[1] + trunk.length / 2)
    inertia = trunk.mass * (size @ size - size**2) / 12
    add(base, "inertial", pos=centre, mass=trunk.mass, diaginertia=inertia)
    add(base, "geom", type="box", size=size / 2, pos=centre, material="shell")
    for tag in ("tendon", "equality", "actuator"):
        add(root, tag)
    for side in SIDES:
        _add_leg(root, base, biped, side)
    return document(root)


def _add_leg(root: Element, base: Element, biped: Biped, side: str) -> None:
    tendons, loops, motors = root[-3:]
    mirror = np.array([1, 1 if side == "left" else -1, 1])
    # A tendon keeps the length that it has in the model's first pose, so that must be a real one.
    leg = BipedLeg(biped)
    pitch, knee, foot = leg.inverse(np.array(-1j * (biped.stand_height + leg.hip[2]) + leg.ankle))
    pose = {"hip_pitch": pitch, "knee": knee, "tarsus": leg.tarsus(knee)}
    pose |= {"foot_crank": leg.crank(foot), "foot": foot}
    springs = {"shin": biped.springs.shin, "heel_spring": biped.springs.heel}
    drives = dict(biped.motors)

    bodies, parent = {}, base
    for part, link in biped.links:
        name, angle = part_name(side, part), pose.get(part, 0.0)
        body = add(parent, "body", name=name, pos=mirror * link.at, euler=(0, -angle, 0))
        add(body, "inertial", pos=mirror * link.centre, mass=link.mass, diaginertia=link.inertia)
        add(
            body,
            "joint",
            name=name,
            axis=AXES.get(part, PITCH_AXIS),
            ref=angle,
            range=sorted(mirror[1] * np.array(link.range)) if part in AXES else link.range,
            damping=link.damping,
            stiffness=springs.get(part),
            armature=drives[part].inertia if part in drives else None,
        )
        bodies[part], parent = body, parent if part in ON_TARSUS else body
    for part, drive in drives.items():
        name = part_name(side, part)
        add(motors, "motor", name=name, joint=name, ctrlrange=(-drive.torque, drive.torque))

    for part, rod, ends in (
        ("achilles_rod", biped.achilles_rod, ("hip_pitch", "heel_spring")),
        ("plantar_rod", biped.plantar_rod, ("foot_crank", "foot")),
    ):
        name = part_name(side, part)
        tendon = add(tendons, "spatial", name=name, width=0.008, material="metal")
        for end, point in zip(ends, (rod.start, rod.end), strict=True):
            half = add(bodies[end], "body", pos=mirror * point)
            add(half, "inertial", pos=(0, 0, 0), mass=rod.mass / 2, diaginertia=(1e-6,) * 3)
            add(half, "site", name=f"{name}-{end}")
            add(tendon, "site", site=f"{name}-{end}")
        add(loops, "tendon", name=name, tendon1=name)
    _add_shapes(bodies, biped, mirror.astype(float))


def _add_shapes(bodies: dict[str, Element], biped: Biped, mirror: Floats) -> None:
    own, other = (LEFT, RIGHT) if mirror[1] > 0 else (RIGHT, LEFT)
    links, sole, radius = biped.links, biped.sole, biped.sole.radius

    def limb(part: str, to: Link, size: float, material: str, **contact: int) -> None:
        ends = (0, 0, 0, *(mirror * to.at))
        add(
            bodies[part],
            "geom",
            type="capsule",
            size=size,
            fromto=ends,
            material=material,
            **contact,
        )

    limb("hip_roll", links.hip_yaw, 2.5 * radius, "motor", contype=0)
    limb("hip_yaw", links.hip_pitch, 2.5 * radius, "motor", contype=0)
    limb("hip_pitch", links.knee, 3.5 * radius, "accent", contype=GROUND)
    limb("knee", links.shin, 2 * radius, "motor", contype=0)
    limb("shin", links.tarsus, 2 * radius, "shell", contype=GROUND | own, conaffinity=other)
    limb("tarsus", links.foot, 1.5 * radius, "accent", contype=GROUND | own, conaffinity=other)
    ends = (*(mirror * sole.toe), *(mirror * sole.heel))
    contact = {"contype": GROUND | own, "conaffinity": other}
    add(
        bodies["foot"],
        "geom",
        type="capsule",
        size=radius,
        fromto=ends,
        material="motor",
        **contact,
    )
