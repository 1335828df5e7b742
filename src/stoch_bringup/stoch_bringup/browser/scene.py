"""The robot in 3D. The ground moves under it, so the camera follows without being moved."""

from math import sqrt

import numpy as np
import viser

from stoch_bringup.nodes.follower import PATH_COLOURS
from stoch_description.arrays import Floats
from stoch_description.frames import Frame, Frames
from stoch_description.links import COLOURS, Shape, link_tree
from stoch_description.robot import Robot

_HALF = sqrt(0.5)
_CYLINDER_TURNS = {"rod": (_HALF, 0, _HALF, 0), "pin": (_HALF, _HALF, 0, 0)}
GRID = 0.5


class Scene:
    """One frame for each link, nested as the links are."""

    def __init__(self, server: viser.ViserServer, robot: Robot) -> None:
        self._scene, self._frames = server.scene, Frames(robot)
        reach = 2.4 * robot.stand_height
        server.initial_camera.position = (reach, -1.3 * reach, 0.8 * reach)
        server.initial_camera.look_at = (0, 0, 0.5 * robot.stand_height)
        server.initial_camera.fov = 0.75
        self._ground = self._scene.add_grid(
            "/ground", cell_size=GRID / 5, section_size=GRID, infinite_grid=True, fade_distance=8
        )
        self._links: dict[str, viser.FrameHandle] = {}
        for link in link_tree(robot):
            path = f"{self._links[link.parent].name if link.parent else ''}/{link.name}"
            self._links[link.name] = self._scene.add_frame(
                path, show_axes=False, position=link.position
            )
            for i, shape in enumerate(link.shapes):
                self._add_shape(f"{path}/shape{i}", shape)
        self._trunk = next(iter(self._links.values()))
        self._paths = {
            kind: self._scene.add_line_segments(
                f"{self._trunk.name}/{kind}",
                np.zeros((1, 2, 3)),
                _bytes(colour),
                thickness=robot.leg.foot_radius / 4,
            )
            for kind, colour in PATH_COLOURS.items()
        }

    def show_legs(self, angles: Floats) -> None:
        """Set the motors' angles, (4, 3)."""
        for frame in self._frames.moving(angles):
            self._links[frame.name].wxyz = frame.orientation

    def show_trunk(self, trunk: Frame) -> None:
        """Set the trunk's pose in `odom`."""
        x, y, z = trunk.position
        self._trunk.position, self._trunk.wxyz = (0, 0, z), trunk.orientation
        self._ground.position = (-x % GRID, -y % GRID, 0)

    def show_paths(self, paths: dict[str, Floats]) -> None:
        """Draw each kind of foot path, (ticks, 4, 3)."""
        for kind, path in paths.items():
            points = path[::2]
            self._paths[kind].visible = len(points) > 1
            if len(points) > 1:
                lines = np.stack([points[:-1], points[1:]], axis=2)
                self._paths[kind].points = lines.reshape(-1, 2, 3).astype(np.float32)

    def _add_shape(self, name: str, shape: Shape) -> None:
        (x, y, z), colour = shape.size, _bytes(COLOURS[shape.colour])
        if shape.kind == "box":
            self._scene.add_box(name, colour, shape.size, position=shape.centre)
        elif shape.kind == "sphere":
            self._scene.add_icosphere(name, z / 2, colour, subdivisions=2, position=shape.centre)
        else:
            length, turn = x if shape.kind == "rod" else y, _CYLINDER_TURNS[shape.kind]
            self._scene.add_cylinder(name, z / 2, length, colour, wxyz=turn, position=shape.centre)


def _bytes(colour: tuple[float, ...]) -> tuple[int, int, int]:
    r, g, b = (round(255 * part) for part in colour[:3])
    return r, g, b
