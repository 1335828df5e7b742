"""The pose in which the ground, or the joints' stops, carry a robot's weight."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stoch_description.arrays import Floats
from stoch_description.kinematics import Kinematics
from stoch_description.links import LINK_DIAMETER
from stoch_description.robot import Robot

GRID_SIZE = 81
NEIGHBOUR_RADIUS = 4
"""In grid cells. With fewer, an oblique valley would look like a row of local minima."""
PATH_SAMPLE_COUNT = 8
NEGLIGIBLE_FALL = 0.012
"""In leg lengths."""
TRAVEL_COST = 0.04
"""In leg lengths of fall for each radian from `sit`. It chooses among poses that are stable."""


@cache
def compute_rest_pose(robot: Robot) -> Floats:
    """Return the joint angles, (4, 3), from which the robot falls least when it goes limp.

    The straight path in joint space from standing to it is in range, and clear of singularities.
    A foot that leaves the space under its hip goes outwards, so that the robot cannot tip.
    """
    leg = robot.leg
    kinematics = Kinematics(robot)
    stand = kinematics.pose(leg.stand)[0, 1:]
    sit = kinematics.pose(leg.sit)[0, 1:]
    axes = (np.linspace(*limits, GRID_SIZE) for limits in (leg.hip_range, leg.knee_range))
    grid = np.stack(np.meshgrid(*axes), axis=-1)
    falls = _compute_falls(compute_trunk_heights(robot, grid[..., 0], grid[..., 1]))
    poses = grid.reshape(-1, 2)
    costs = np.maximum(falls / leg.workspace.max_length, NEGLIGIBLE_FALL)
    costs += TRAVEL_COST * np.linalg.norm(poses - sit, axis=1)
    for progress in np.linspace(1, 0, PATH_SAMPLE_COUNT, endpoint=False):
        hip, knee = (stand + progress * (poses - stand)).T
        costs[(leg.overreach(hip, knee) > 0) | leg.is_inverted(hip, knee)] = np.inf

    foot_x = leg.forward(*poses.T).foot.real
    half_width = leg.workspace.min_depth * np.tan(leg.workspace.max_angle)
    front = poses[np.where(foot_x > -half_width, costs, np.inf).argmin()]
    back = poses[np.where(foot_x < half_width, costs, np.inf).argmin()]
    pose = np.column_stack([np.zeros(4), [front, front, back, back]])
    pose.flags.writeable = False
    return pose


def compute_trunk_heights(robot: Robot, hip: Floats, knee: Floats) -> Floats:
    """Return the height of `base_link` when the lowest of foot, links and trunk is on the ground.

    It is infinite where the loop cannot close.
    """
    leg = robot.leg
    linkage = leg.forward(hip, knee)
    link_depth = np.maximum(-linkage.elbow.imag, 0) + LINK_DIAMETER * leg.foot_radius / 2
    leg_depth = np.maximum(leg.foot_radius - linkage.foot.imag, link_depth)
    pivot_height = robot.trunk.axis_height + leg.hip_pivot[1]
    heights = np.maximum(leg_depth - pivot_height, robot.trunk.size[2] / 2)
    return np.where(leg.compute_loop_gap(hip, knee) > 0, np.inf, heights)


def _compute_falls(heights: Floats) -> Floats:
    """Return, flattened, how far each cell of a grid is above the minimum that it descends to."""
    size = 2 * NEIGHBOUR_RADIUS + 1

    def list_neighbours(values: np.ndarray) -> np.ndarray:
        padded = np.pad(values, NEIGHBOUR_RADIUS, mode="edge")
        return sliding_window_view(padded, (size, size)).reshape(heights.size, -1)

    cells = np.arange(heights.size)
    lowest = list_neighbours(heights).argmin(axis=1)
    successors = list_neighbours(cells.reshape(heights.shape))[cells, lowest]
    for _ in range(GRID_SIZE.bit_length()):  # Each pass doubles the number of steps taken.
        successors = successors[successors]
    flat = heights.ravel()
    return np.subtract(flat, flat[successors], out=np.full(flat.size, np.inf), where=flat < np.inf)
