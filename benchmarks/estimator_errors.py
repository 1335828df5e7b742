"""`python -m benchmarks.estimator_errors`: true errors beside the ones that `odom` states."""

import numpy as np
from rich.console import Console
from rich.table import Table

from stoch_description.arrays import Floats
from stoch_description.robot import load_robot
from stoch_gait.rotations import heading, matrix, roll_pitch, to_body, wrap
from stoch_gait.uncertainty import OdometryUncertainty
from stoch_rl.closed_loop import ClosedLoop
from stoch_rl.policy import Policy
from stoch_sim.conditions import Conditions, Trial

COMPONENTS = ("x", "y", "z", "roll", "pitch", "yaw", "vx", "vy", "vz", "wx", "wy", "wz")
WALKS = {"velocity": (0.4, 0.0, 0.2), "trajectory": (0.5, 0.0, 0.0)}
DURATION = 30
SEED_COUNT = 8


def stack_state(position: Floats, rotation: Floats, linear: Floats, angular: Floats) -> Floats:
    """Return each robot's `COMPONENTS`, (robot_count, 12)."""
    angles = (*roll_pitch(rotation[:, 2]), heading(rotation))
    return np.column_stack([position, *angles, linear, angular])


def measure_errors(policy: str, command: Floats) -> tuple[Floats, Floats]:
    """Return the RMS of each component's error and of its stated deviation, over all walks."""
    robot = load_robot()
    trials = [Trial(Conditions(), seed) for seed in range(SEED_COUNT)]
    loop = ClosedLoop(robot, Policy(policy, robot), trials)
    uncertainty = OdometryUncertainty(robot)
    errors: list[Floats] = []
    variances = []
    while len(errors) < DURATION * robot.rate:
        trunk = loop.simulation.trunk
        velocity = to_body(trunk.rotation, trunk.velocity)
        truth = stack_state(trunk.position, trunk.rotation, velocity, trunk.spin)
        loop.tick(command * loop.supervisor.mode.upright)
        position, orientation, linear, angular = loop.odometry
        uncertainty.advance(np.hypot(*linear[:, :2].T).mean(), robot.tick)
        if loop.supervisor.mode.stepping:
            errors.append(wrap(stack_state(position, matrix(orientation), linear, angular) - truth))
            variances.append([*uncertainty.pose_variances, *uncertainty.twist_variances])
    return np.sqrt(np.mean(np.square(errors), axis=(0, 1))), np.sqrt(np.mean(variances, axis=0))


def main() -> None:
    """Print a table, in metres, radians and seconds."""
    table = Table("policy", "", *COMPONENTS, box=None)
    for policy, command in WALKS.items():
        rows = measure_errors(policy, np.array(command))
        for label, values in zip(("true", "stated"), rows, strict=True):
            table.add_row(policy, label, *(f"{value:.3f}" for value in values))
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
