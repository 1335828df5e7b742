"""The MuJoCo model of a robot on the ground."""

from collections.abc import Iterable, Sequence
from itertools import product

import mujoco

from stoch_description.links import BASE
from stoch_sim.terrain import Terrain

EVERY_CONTACT_TYPE = 2**31 - 1


def scene(
    spec: mujoco.MjSpec,
    terrain: Terrain,
    roughnesses: Sequence[float] = (),
    rolling: bool = False,
    visual: bool = False,
) -> mujoco.MjModel:
    """Compile a robot on a plane, with a height field for each tile and roughness.

    Rolling friction costs time, so it is on only with `rolling`. Without `visual`, the shapes that
    touch nothing are left out.
    """
    spec.compiler.discardvisual = not visual
    for part in spec.geoms:
        part.condim = 6 if rolling else 3
    ground: dict[str, object] = {"contype": 0, "conaffinity": EVERY_CONTACT_TYPE}
    if visual:
        _decorate(spec)
        ground["material"] = "stoch_ground"
    spec.worldbody.add_geom(
        name="ground", type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1), **ground
    )

    side = terrain.tiles.shape[-1]
    for i, (heights, roughness) in enumerate(product(terrain.tiles, roughnesses)):
        size = (terrain.half_width, terrain.half_width, roughness, 0.1)
        spec.add_hfield(name=f"bumps{i}", nrow=side, ncol=side, size=size, userdata=heights.ravel())
    if roughnesses:
        tile = spec.worldbody.add_body(name="tile", mocap=True)
        tallest = f"bumps{roughnesses.index(max(roughnesses))}"  # Its bounds hold the others.
        tile.add_geom(name="tile", type=mujoco.mjtGeom.mjGEOM_HFIELD, hfieldname=tallest, **ground)
    return spec.compile()


def sense_contact(spec: mujoco.MjSpec, kind: mujoco.mjtObj, names: Iterable[str]) -> None:
    """Add a sensor for each of these geoms or bodies, which counts its contacts."""
    for name in names:
        spec.add_sensor(
            name=f"{name}_contact",
            type=mujoco.mjtSensor.mjSENS_CONTACT,
            objtype=kind,
            objname=name,
            intprm=(1 << int(mujoco.mjtConDataField.mjCONDATA_FOUND), 0, 1),
        )


def _decorate(spec: mujoco.MjSpec) -> None:
    """The names must not clash with those in a user's model."""
    spec.add_texture(
        name="stoch_sky",
        type=mujoco.mjtTexture.mjTEXTURE_SKYBOX,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_GRADIENT,
        rgb1=(0.55, 0.68, 0.82),
        rgb2=(0.93, 0.95, 0.97),
        width=64,
        height=64,
    )
    spec.add_texture(
        name="stoch_tiles",
        type=mujoco.mjtTexture.mjTEXTURE_2D,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_CHECKER,
        rgb1=(0.42, 0.47, 0.53),
        rgb2=(0.50, 0.55, 0.61),
        width=128,
        height=128,
    )
    material = spec.add_material(name="stoch_ground", texrepeat=(4, 4), texuniform=True)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "stoch_tiles"
    spec.body(BASE).add_light(
        pos=(0.6, -0.9, 2.0), dir=(-0.3, 0.45, -1), mode=mujoco.mjtCamLight.mjCAMLIGHT_TRACKCOM
    )
    spec.visual.headlight.ambient = (0.35, 0.35, 0.35)
    spec.visual.headlight.diffuse = (0.3, 0.3, 0.3)
    spec.visual.global_.offwidth, spec.visual.global_.offheight = 1280, 720
