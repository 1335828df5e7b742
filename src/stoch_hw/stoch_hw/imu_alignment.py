"""Rotating another node's IMU readings from their own frame into `base_link` (REP 145)."""

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.frames import IMU_FRAME
from stoch_description.links import BASE

IDENTITY = np.eye(3)


class StaticRotations:
    """The rotations in a tree of static transforms."""

    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, Floats]] = {IMU_FRAME: (BASE, IDENTITY)}

    def add_transform(self, parent: str, child: str, rotation: Floats) -> None:
        """Add or replace the transform of `child`. `rotation`, (3, 3), is from child to parent."""
        # Stoch's own URDF has an identity for imu_link, which must not replace the user's.
        if (parent, child) != (BASE, IMU_FRAME) or not np.allclose(rotation, IDENTITY):
            self._parents[child] = (parent, rotation)

    def find_rotation(self, frame: str) -> Floats | None:
        """Return the rotation from `frame` to `base_link`, or None if no transforms join them."""
        frame_root, frame_rotation = self._find_root(frame or BASE)
        base_root, base_rotation = self._find_root(BASE)
        return base_rotation.T @ frame_rotation if frame_root == base_root else None

    def _find_root(self, frame: str) -> tuple[str, Floats]:
        rotation = IDENTITY
        visited = set()
        while frame in self._parents and frame not in visited:
            visited.add(frame)
            frame, to_parent = self._parents[frame]
            rotation = to_parent @ rotation
        return frame, rotation
