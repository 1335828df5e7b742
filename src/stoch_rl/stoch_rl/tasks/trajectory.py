"""The paper's task: trot forward, with one action a walking step."""

from typing import Annotated, Literal

import numpy as np

from stoch_description.arrays import Floats, Indices, Points
from stoch_description.quantities import NonNegative, Weight, ZeroIfNull
from stoch_description.robot import Actuator, Robot
from stoch_description.settings import NullableSettings
from stoch_gait.tally import positive_power
from stoch_gait.trot import Trot
from stoch_rl.planners.trajectory import TrajectoryPlanner
from stoch_rl.tasks.episode_options import NO_OPTIONS, EpisodeOptions
from stoch_rl.tasks.estimator_model import SensorErrors
from stoch_rl.tasks.quadruped_rig import QuadrupedRig, QuadrupedSettings
from stoch_rl.tasks.randomisation import Disturbance, Randomisation
from stoch_rl.tasks.rig import Played
from stoch_rl.tasks.settings import Activation, Learner, Scale
from stoch_rl.tasks.task import Task
from stoch_sim.world import Effort


class TrajectoryReward(NullableSettings):
    """The weights of equation 6, and of two terms that keep the robot on its line."""

    distance: Weight
    """W_vel"""
    energy: Weight
    """W_E"""
    imitation: Weight
    """W_C"""
    sharpness: NonNegative
    """c, in equation 8"""
    fall: Weight
    """p"""
    offset: Weight = 0.0
    heading: Weight = 0.0


class TrajectorySettings(QuadrupedSettings):
    """A training run of the `trajectory` task."""

    task: Literal["trajectory"] = "trajectory"
    planner: Trot
    reward: TrajectoryReward
    start_off_line: Annotated[NonNegative, ZeroIfNull] = 0.0
    """An episode starts up to this many leg lengths off its line, and a third as many radians."""


def paper(robot: Robot) -> TrajectorySettings:
    """Return Table II. What it leaves out are the defaults of PPO2, which the paper used."""
    length = Scale.of(robot).length
    return TrajectorySettings(
        steps=1_000_000,
        actuator=Actuator.IDEAL,
        episode_time=25,
        planner=Trot(w_offset=0.23 * length, w_unit=0.03 * length),
        reward=TrajectoryReward(distance=1, energy=0.05, imitation=2, sharpness=2, fall=0),
        learner=Learner(
            n_envs=6,
            n_steps=128,
            minibatches=4,
            n_epochs=4,
            learning_rate=2.5e-4,
            final_learning_rate=2.5e-4,
            gamma=0.99,
            ent_coef=0.01,
            initial_std=1,
            hidden=(64, 64),
            activation=Activation.RELU,
            squash=True,
        ),
    )


def default(robot: Robot) -> TrajectorySettings:
    """Return the settings for fast, straight walking on servos. The weights are `stoch tune`'s."""
    scale = Scale.of(robot)
    return TrajectorySettings(
        steps=120_000,
        episode_time=10,
        physics_step=0.01 / scale.tempo,
        start_off_line=1.0,
        planner=Trot(
            period=0.25 / scale.tempo,
            w_offset=0.23 * scale.length,
            w_unit=0.03 * scale.length,
            action_scale=2.0,
        ),
        reward=TrajectoryReward(
            distance=25 / scale.length,
            energy=0.038 / (scale.mass * scale.length),
            imitation=0,
            sharpness=2,
            fall=6,
            heading=0.16,
        ),
        randomisation=Randomisation(
            sensors=SensorErrors(
                attitude_noise=0.005, attitude_bias=0.015, height_noise=0.003 * scale.length
            ),
            push=Disturbance(most=6 * scale.mass, share=0.3),
        ),
        learner=Learner(
            n_envs=128,
            n_steps=12,
            minibatches=4,
            n_epochs=8,
            learning_rate=2e-3,
            final_learning_rate=2e-4,
            gamma=0.9,
            gae_lambda=0.8,
            initial_std=0.3,
            hidden=(64, 64),
            activation=Activation.SILU,
        ),
    )


def energy(effort: Effort, duration: float) -> Floats:
    """Return ΔE of equation 7: the motors' positive work in a step."""
    return positive_power(*effort).mean(axis=1) * duration


def imitation(feet: Points, reference: Points, sharpness: float) -> Floats:
    """Return C_ref of equation 8, from one stance and one swing foot, (ticks, n, 2)."""
    return np.exp(-sharpness * np.square(np.abs(feet - reference)).sum(axis=(0, 2)))


def reference_loop(robot: Robot, phase: Floats) -> Points:
    """Return the foot loop to imitate, in stance for phases 0 to 1 and in swing from 1 to 2.

    The paper does not print its loop. This ellipse has the extent of the one in its authors' code.
    """
    loop = -0.029 - 0.204j + 0.066 * np.cos(np.pi * phase) - 0.027j * np.sin(np.pi * phase)
    return Scale.of(robot).length * loop


class TrajectoryTask(Task):
    """Walk far along a line, cheaply, with feet near a reference loop."""

    def __init__(self, robot: Robot, settings: TrajectorySettings, n: int) -> None:
        self.robot, self.planner = robot, TrajectoryPlanner(robot, settings.planner, n)
        rig = QuadrupedRig(robot, settings, n, self.planner.ticks)
        super().__init__(rig, settings, settings.reward, self.planner)
        self._settings = settings
        self._x = np.zeros(n)
        phases = np.arange(1, self.planner.ticks + 1) / self.planner.ticks
        self._loop = reference_loop(
            robot, phases[:, None, None] + np.array([0, 1])[:, None, None, None]
        )

    def restart(self, robots: Indices, options: EpisodeOptions = NO_OPTIONS) -> None:
        """Begin a new episode for these robots, beside their line and at an angle to it."""
        super().restart(robots, options)
        offset, turn = self._settings.start_off_line * self.rng.uniform(-1, 1, (2, len(robots)))
        self.planner.line_point[robots, 1] = offset * self.robot.leg.workspace.max_length
        self.planner.line_heading[robots] = turn / 3
        self._x[robots] = 0.0

    def _terms(self, played: Played, action: Floats) -> dict[str, Floats]:
        trunk, line = self.rig.trunk, self.planner.line_heading
        before = self._x
        self._x = trunk.position[:, 0] * np.cos(line) + trunk.position[:, 1] * np.sin(line)
        offset, turned = self.planner.off_course(trunk.position, trunk.rotation)
        # The front legs stand for both pairs. The planner has already swapped stance and swing.
        front = played.targets[:, :, :2]
        feet = self.robot.leg.workspace.clamp(front[..., 1] + 1j * front[..., 2])
        reference = np.where(self.planner.stance[:, :2], self._loop[1], self._loop[0])
        return {
            "distance": self._x - before,
            "energy": -energy(played.effort, self.dt),
            "imitation": imitation(feet, reference, self._settings.reward.sharpness),
            "offset": -np.minimum(np.abs(offset), 2 * self.robot.leg.workspace.max_length),
            "heading": -np.minimum(np.abs(turned), 0.6),
        }
