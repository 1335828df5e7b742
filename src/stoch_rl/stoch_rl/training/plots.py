"""Pictures of training: learning curves, and the first paper's foot paths."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stoch_description.kinematics import Kinematics
from stoch_description.robot import Actuator, Robot
from stoch_rl.closed_loop import ClosedLoop
from stoch_rl.pictures import save
from stoch_rl.policy import Policy
from stoch_rl.tasks.trajectory import reference_loop
from stoch_rl.training.run_folder import RunFolder
from stoch_sim.conditions import Conditions, Trial

Curve = list[tuple[int, float, float]]
"""After each rollout: the steps so far, and the mean reward of a step and of an episode."""


def draw_spread(axes: Axes, groups: Mapping[str, Sequence[Sequence[tuple[float, ...]]]]) -> None:
    """Draw groups of runs, whose rows start with steps and end with a figure: mean, and range."""
    for label, runs in groups.items():
        steps, *_, figures = np.array([run[: min(map(len, runs))] for run in runs]).T
        (line,) = axes.plot(steps[:, 0], figures.mean(axis=1), label=label)
        band = (figures.min(axis=1), figures.max(axis=1))
        axes.fill_between(steps[:, 0], *band, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.set_xlabel("steps")
    axes.grid(alpha=0.3)
    axes.legend()


def draw_curves(axes: Axes, curves: Mapping[str, Sequence[Curve]]) -> None:
    """Draw the reward of an episode for groups of runs."""
    draw_spread(axes, curves)
    axes.set_ylabel("reward of an episode, exploring")


def plot_rewards(curve: Curve, path: Path) -> None:
    """Draw the mean reward of a step, and of an episode, against the steps trained."""
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    steps, *rewards = np.reshape(curve, (-1, 3)).T
    for axes, reward, of in zip(
        figure.subplots(1, 2), rewards, ("a step", "an episode"), strict=True
    ):
        axes.plot(steps, reward)
        axes.set(xlabel="steps", ylabel=f"mean reward of {of}, while exploring")
        axes.grid(alpha=0.3)
    save(figure, path)


def plot_foot_paths(folder: RunFolder, robot: Robot, actuator: Actuator) -> None:
    """Walk the run's policy for 3 s, and draw the front feet in the last second."""
    policy, kinematics = Policy(folder.policy, robot), Kinematics(robot)
    loop = ClosedLoop(robot, policy, [Trial(Conditions(), seed=0)], actuator)
    loop.stand_up()
    angles = []
    for _ in range(3 * robot.rate):
        loop.tick(policy.standard_command)
        assert loop.command is not None
        angles.append((loop.command.position[0], loop.plant.joints.position[0]))
    desired, actual = kinematics.feet_in_plane(np.array(angles[-robot.rate :])).swapaxes(0, 1)

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for leg, axes in enumerate(figure.subplots(1, 2, sharey=True)):
        paths = {"desired": desired[:, leg], "simulated": actual[:, leg]}
        if policy.info.trot:
            paths["reference"] = reference_loop(robot, np.linspace(0, 2, 100))
        for label, path in paths.items():
            axes.plot(path.real, path.imag, label=label)
        axes.set(title=("front left", "front right")[leg], xlabel="x (m)", aspect="equal")
    figure.axes[0].set_ylabel("y from the hip (m)")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    save(figure, folder.path / "foot_paths.png")
