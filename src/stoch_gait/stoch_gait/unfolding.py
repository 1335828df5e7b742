"""Unfolding a five-bar that a fall has driven through its dead point, before the robot rises.

The motors' angles are the same on both branches, so a folded leg cannot be detected. But with
the rod and the lower link in line and the foot off the ground, gravity selects the right branch.
"""

from functools import cache

import numpy as np

from stoch_description.arrays import Flags, Floats
from stoch_description.rest_pose import compute_rest_pose
from stoch_description.robot import Robot

UNFOLDING_TIME = 0.4
"""Seconds."""
MAX_TRAVEL = 0.4
"""Radians. The weight of a folded lower link keeps its motors this near to the dead point."""
REST_TOLERANCE = 0.1
"""Radians. A leg this near to the rest pose is not folded."""
GRID_SIZE = 81


@cache
def find_dead_points(robot: Robot) -> Floats:
    """Return each leg's (hip, knee), (4, 2), that extends the loop most near the rest pose.

    A row is NaN if the loop is clear of that dead point there, or gravity would fold the leg.
    """
    leg = robot.leg
    lowest, highest = robot.joint_limits[:, 1:]
    offsets = np.linspace(-MAX_TRAVEL, MAX_TRAVEL, GRID_SIZE)
    grid = np.stack(np.meshgrid(offsets, offsets), axis=-1).reshape(-1, 1, 2)
    poses = (compute_rest_pose(robot)[:, 1:] + grid).clip(lowest, highest)
    hip = poses[..., 0]
    knee = poses[..., 1]
    linkage = leg.forward(hip, knee)
    span = linkage.crank_tip - linkage.elbow
    usable = (span.real > max(leg.rod, leg.rod_joint)) & (leg.compute_loop_gap(hip, knee) == 0)
    strain = leg.overreach(hip, knee) * usable
    dead_points = poses[strain.argmax(axis=0), np.arange(4)]
    dead_points[strain.max(axis=0) == 0] = np.nan
    dead_points.flags.writeable = False
    return dead_points


def find_legs_near_dead_point(robot: Robot, angles: Floats) -> Flags:
    """Return the legs, (..., 4), within `MAX_TRAVEL` of `find_dead_points`."""
    return np.abs(angles[..., 1:] - find_dead_points(robot)).max(axis=-1) < MAX_TRAVEL


def compute_unfolding_pose(robot: Robot, angles: Floats) -> Floats:
    """Return `angles`, (..., 4, 3), with each leg that may be folded moved to its dead point."""
    displaced = np.abs(angles - compute_rest_pose(robot))[..., 1:].max(axis=-1) > REST_TOLERANCE
    selected = displaced & find_legs_near_dead_point(robot, angles)
    pose = angles.copy()
    pose[..., 1:] = np.where(selected[..., None], find_dead_points(robot), angles[..., 1:])
    return pose
