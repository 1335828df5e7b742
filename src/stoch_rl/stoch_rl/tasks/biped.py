"""The second paper's task: a biped imitates a reference gait, for a reward of four terms.

The terms are those of Xie et al. 2018, "Feedback Control for Cassie with Deep Reinforcement
Learning", whose weights the paper tunes.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from stoch_description.arrays import Floats, Indices
from stoch_description.biped import Biped
from stoch_description.quantities import Weight
from stoch_description.robot import Actuator
from stoch_description.settings import NullableSettings
from stoch_gait.reference_gait import ReferenceGait
from stoch_gait.rotations import to_body
from stoch_gait.tally import G
from stoch_rl.planners.biped import ACTION_MIRROR, MIRRORS, BipedPlanner, Imitation
from stoch_rl.planners.symmetry import POLAR, joined, kept, per_leg
from stoch_rl.tasks.episode_options import NO_OPTIONS, EpisodeOptions
from stoch_rl.tasks.estimator_model import BIPED_ERRORS, levelled
from stoch_rl.tasks.randomisation import Disturbance, Randomisation
from stoch_rl.tasks.rig import Played, Rig
from stoch_rl.tasks.settings import Activation, Learner, Scale, TaskSettings
from stoch_rl.tasks.task import Task
from stoch_sim.biped_simulation import BipedSimulation
from stoch_sim.conditions import Conditions, Variation
from stoch_sim.pushes import BIPED_DURATION

MOTOR_WEIGHTS = np.array([0.15, 0.15, 0.1, 0.05, 0.05])
DELAY_RATE = 1000
CRITIC_MIRRORS = {
    "true_position_error": kept(POLAR[:2]),
    "uphill": kept(POLAR[:2]),
    "push": kept(POLAR),
    "feet_touch": per_leg((1,), legs=2),
    "mass_friction": kept((1, 1)),
}
"""What only the critic sees."""


class BipedReward(NullableSettings):
    """The weights of the four terms below, and the price of a fall. They are `stoch tune`'s."""

    joint: Weight = 0.01
    centroid: Weight = 0.48
    orientation: Weight = 0.43
    spring: Weight = 0.08
    fall: Weight = 0.0


class BipedSettings(TaskSettings):
    """A training run of the `biped` task."""

    task: Literal["biped"] = "biped"
    actuator: Literal[Actuator.SERVO] = Actuator.SERVO
    planner: Imitation
    reward: BipedReward = BipedReward()


def default(robot: Biped) -> BipedSettings:
    """Return the settings that learn to walk in the paper's 1.5 million steps."""
    scale, stock = Scale.of(robot), ReferenceGait()
    lengths = ("lift", "crouch", "ahead", "half_width", "sway")
    gait = {name: getattr(stock, name) * scale.length for name in lengths}
    gait |= {"speed": stock.speed * scale.speed, "period": stock.period / scale.tempo}
    return BipedSettings(
        steps=1_500_000,
        episode_time=400 * robot.tick,
        planner=Imitation(gait=ReferenceGait(**gait)),
        randomisation=Randomisation(
            start_difficulty=0.2,
            ramp_steps=1_000_000,
            slope=Disturbance(most=16, share=0.35),
            push=Disturbance(most=40 * scale.mass, share=0.35),
            push_interval=(2.2, 4.0),
            payload=Disturbance(most=10 * scale.mass, share=0.25),
            roughness=Disturbance(most=0.05 * scale.length, share=0.05),
            friction=(0.4, 1.5),
            trunk_mass=(0.85, 1.15),
            stiffness=(0.85, 1.15),
            centre_of_mass=0.03 * scale.length,
            joint_offset=0.01,
            extra_delay=0.008,
            sensors=BIPED_ERRORS,
        ),
        learner=Learner(
            n_envs=128,
            n_steps=25,
            minibatches=4,
            n_epochs=4,
            learning_rate=1.4e-3,
            final_learning_rate=1.4e-4,
            gamma=0.97,
            gae_lambda=0.9,
            max_grad_norm=1.0,
            initial_std=0.2,
            hidden=(128, 128),
            activation=Activation.SILU,
        ),
    )


def paper(robot: Biped) -> BipedSettings:
    """Return the default with the stock weights, from which the paper's tuning starts."""
    weights = {"joint": 0.5, "centroid": 0.3, "orientation": 0.1, "spring": 0.1}
    return default(robot).updated({"reward": weights}, "paper")


def thorough(robot: Biped) -> BipedSettings:
    """Return the settings of the shipped policy, which meets steeper slopes and harder pushes."""
    scale = Scale.of(robot)
    changes = {
        "steps": 10_000_000,
        "learner": {"n_envs": 256, "learning_rate": 8.5e-4, "final_learning_rate": 2.8e-5},
        "randomisation": {
            "ramp_steps": 3_000_000,
            "slope": {"most": 27, "share": 0.4},
            "push": {"most": 65 * scale.mass},
            "payload": {"most": 16 * scale.mass},
        },
    }
    return paper(robot).updated(changes, "thorough")


def joint(motor_errors: Floats) -> Floats:
    """Pays for motor angles, (n, 2, 5), near the reference's."""
    return np.exp(-30 * (np.square(motor_errors) @ MOTOR_WEIGHTS).sum(axis=1))


def centroid(position_error: Floats) -> Floats:
    """Pays for a trunk near the reference's."""
    return np.exp(-np.square(position_error).sum(axis=1))


def orientation(rotation: Floats) -> Floats:
    """Pays for a level trunk that faces forward. The exponent is qx² + qy² + qz²."""
    return np.exp(-(3 - np.trace(rotation, axis1=1, axis2=2)) / 4)


def spring(shin_angles: Floats) -> Floats:
    """Pays for shin springs, (n, 2), that bend little."""
    return np.exp(-1000 * np.square(shin_angles).sum(axis=1))


class BipedRig(Rig):
    """Starts each episode at a random point of the reference's stride."""

    simulation: BipedSimulation

    def __init__(
        self, robot: Biped, settings: BipedSettings, planner: BipedPlanner, n: int
    ) -> None:
        simulation = BipedSimulation(robot, planner.stride, n, settings.randomisation.roughnesses)
        super().__init__(simulation, settings, BIPED_DURATION, DELAY_RATE)
        self._robot, self._planner = robot, planner

    def play(self, plan: Floats) -> Played:
        """Run a tick with these set-points."""
        delay = self._robot.delay + self._extra_delay / DELAY_RATE
        self.push = self._pushes.advance(self._robot.tick)
        effort = self.simulation.run(plan - self._estimator.joint_offset[..., :5], delay, self.push)
        self.trunk = self.simulation.trunk
        return Played(effort, plan)

    def _place(
        self,
        robots: Indices,
        conditions: Sequence[Conditions],
        variations: Sequence[Variation],
        shifts: Floats,
    ) -> None:
        rows = self.rng.integers(len(self._planner.stride.angles), size=len(robots))
        self._planner.row[robots] = rows
        self.simulation.place(robots, rows, conditions, variations, shifts)


class BipedTask(Task):
    """Keep to the reference gait."""

    rig: BipedRig
    mirrors = (joined([*MIRRORS.values(), *CRITIC_MIRRORS.values()]), ACTION_MIRROR)

    def __init__(self, robot: Biped, settings: BipedSettings, n: int) -> None:
        self.robot, self.planner = robot, BipedPlanner(robot, settings.planner, n)
        rig = BipedRig(robot, settings, self.planner, n)
        super().__init__(rig, settings, settings.reward, self.planner)
        self._lag: Floats = np.zeros((n, 2))

    def restart(self, robots: Indices, options: EpisodeOptions = NO_OPTIONS) -> None:
        """Begin a new episode for these robots."""
        super().restart(robots, options)
        self._lag[robots] = 0.0

    def observe(self) -> Floats:
        """Return the actor's observation, followed by the parts of `CRITIC_MIRRORS`."""
        rig, simulation = self.rig, self.rig.simulation
        return np.column_stack(
            [
                super().observe(),
                2 * self._lag,
                4 * simulation.up[:, :2],
                10 * to_body(rig.trunk.rotation, rig.push) / (G * simulation.mass[:, None]),
                simulation.feet_touch,
                5 * (simulation.mass / self.robot.mass - 1),
                np.log(rig.friction),
            ]
        )

    def _terms(self, played: Played, action: Floats) -> dict[str, Floats]:
        trunk, simulation, stride = self.rig.trunk, self.rig.simulation, self.planner.stride
        angles = simulation.joints.position
        self._lag = self.planner.trail(self._lag, trunk.velocity)
        return {
            "joint": joint(angles[..., :5] - stride.angles[self.planner.row]),
            "centroid": centroid(
                np.column_stack([self._lag, stride.height - simulation.height(trunk)])
            ),
            "orientation": orientation(levelled(trunk, simulation.up)),
            "spring": spring(angles[..., 5]),
        }
