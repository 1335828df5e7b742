"""The graph's stall, tilt and leg checks, for each robot of a batch that shares one supervisor."""

import numpy as np

from stoch_description.arrays import Flags, Floats
from stoch_description.robot import JOINTS, Robot
from stoch_gait.rotations import compute_tilt
from stoch_gait.stall import StallWatch
from stoch_gait.supervisor import Mode, find_strained_legs, get_tilt_limit


class FaultMonitor:
    """Keeps each robot's first fault. On the real graph, that robot would have stopped."""

    def __init__(self, robot: Robot, robot_count: int) -> None:
        self._robot = robot
        self._stalls = StallWatch(robot)
        self._mode = Mode.LIMP
        self.faulted: Flags = np.zeros(robot_count, dtype=bool)
        self.causes = [""] * robot_count

    def check_tick(
        self, mode: Mode, angles: Floats, orientation: Floats, set_points: Floats | None
    ) -> None:
        """Take a tick's measured angles, estimated orientation and applied set-points."""
        if mode is Mode.RISING and self._mode is Mode.LIMP:
            strained = find_strained_legs(self._robot, angles).any(axis=1)
            self._record(strained, "a leg is on the wrong branch or out of range")
        self._mode = mode
        if mode.powered:
            limit = get_tilt_limit(mode)
            tilted = compute_tilt(orientation[:, 1], orientation[:, 2]) > limit
            self._record(tilted, f"the trunk is tilted by over {np.degrees(limit):.0f}°")
        stalled = self._stalls.find_stalled(set_points, angles).reshape(len(angles), -1)
        for joint in np.flatnonzero(stalled.any(axis=0)):
            self._record(stalled[:, joint], f"{JOINTS[joint]} is stalled")

    def _record(self, robots: Flags, cause: str) -> None:
        for index in np.flatnonzero(robots & ~self.faulted):
            self.faulted[index] = True
            self.causes[index] = cause
