"""The steerable task: follow (vx, vy, wz) in any gait, over any ground."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, SerializerFunctionWrapHandler, WrapSerializer

from stoch_description.arrays import Floats, Indices
from stoch_description.errors import StochError
from stoch_description.quantities import Positive
from stoch_description.robot import Robot
from stoch_description.settings import spelling
from stoch_gait.commands import CommandRange
from stoch_gait.gaits import GAITS
from stoch_gait.rotations import heading, to_body
from stoch_gait.tally import G
from stoch_rl.planners.symmetry import POLAR, joined, kept, per_leg
from stoch_rl.planners.velocity import (
    ACTION_MIRROR,
    AVERAGING_TIME,
    MIRRORS,
    Steering,
    VelocityPlanner,
    skid_yield,
)
from stoch_rl.tasks.episode_options import NO_OPTIONS, EpisodeOptions
from stoch_rl.tasks.estimator_model import SensorErrors
from stoch_rl.tasks.quadruped_rig import FULL_MODEL, QuadrupedRig, QuadrupedSettings
from stoch_rl.tasks.randomisation import Disturbance, Randomisation
from stoch_rl.tasks.rig import Played
from stoch_rl.tasks.settings import Activation, Learner, Scale
from stoch_rl.tasks.task import Task
from stoch_rl.tasks.velocity_reward import TERMS, Stride, VelocityReward

CRITIC_MIRRORS = {
    "true_velocity_error": kept(POLAR[:2]),
    "ground_normal": kept(POLAR),
    "push": kept(POLAR),
    "foot_heights": per_leg((1,)),
    "height_mass_friction_strength": kept((1, 1, 1, 1)),
}
"""What only the critic sees."""


def _remove_null_gaits(planner: Any) -> Any:
    """Return the planner's plain values without the gaits that are None."""
    if not (isinstance(planner, Mapping) and isinstance(planner.get("gaits"), Mapping)):
        return planner
    for name, gait in planner["gaits"].items():
        if gait is None and name not in GAITS:
            raise ValueError(f"there is no gait '{name}' to disable, only {', '.join(GAITS)}")
    gaits = {name: gait for name, gait in planner["gaits"].items() if gait is not None}
    return {**planner, "gaits": gaits}


def _add_null_gaits(planner: Steering, handler: SerializerFunctionWrapHandler) -> dict[str, Any]:
    """Dump each absent default gait as None, or a dump used as `--config` would enable it again."""
    values = handler(planner)
    values["gaits"] |= {name: None for name in GAITS if name not in planner.gaits}
    return values


class VelocitySettings(QuadrupedSettings):
    """A training run of the `velocity` task."""

    task: Literal["velocity"] = "velocity"
    planner: Annotated[
        Steering, BeforeValidator(_remove_null_gaits), WrapSerializer(_add_null_gaits)
    ]
    reward: VelocityReward = VelocityReward()
    command_time: Positive = 5.0
    """The mean seconds between new commands. Every fourth also picks a new gait."""


def default(robot: Robot) -> VelocitySettings:
    """Return the settings that learn to follow commands in a few minutes."""
    scale, stock = Scale.of(robot), Steering()
    abducts = robot.leg.abduction_range is not None
    agility = scale.tempo * scale.vigour * (1 if abducts else float(skid_yield(robot.leg_mounts)))
    commands = CommandRange(
        forward=stock.commands.forward * scale.speed,
        backward=stock.commands.backward * scale.speed,
        sideways=stock.commands.sideways * scale.speed * abducts,
        turning=stock.commands.turning * agility,
        turning_acceleration=stock.commands.turning_acceleration * scale.tempo**2,
    )
    return VelocitySettings(
        steps=3_200_000,
        episode_time=12,
        physics_step=0.01 / scale.tempo,
        rods=False,
        links_collide=False,
        planner=Steering(
            commands=commands,
            gaits={
                name: gait.model_copy(update={"frequency": gait.frequency * scale.tempo})
                for name, gait in GAITS.items()
            },
            lift=stock.lift * scale.length / scale.vigour**0.5,  # Weak legs sag.
            smoothing=stock.smoothing / scale.tempo,
            brace=np.multiply(stock.brace, scale.length).tolist(),
            correction=np.multiply(stock.correction, scale.length).tolist(),
        ),
        randomisation=Randomisation(
            start_difficulty=0.5,
            ramp_steps=1_000_000,
            slope=Disturbance(most=27, share=0.3),
            push=Disturbance(most=34 * scale.mass, share=0.35),
            payload=Disturbance(most=5 * scale.mass, share=0.1),
            roughness=Disturbance(most=0.03 * scale.length, share=0.1),
            friction=(0.25, 2.2),
            trunk_mass=(0.8, 1.2),
            strength=(0.92, 1.1),
            stiffness=(0.5, 2.0),
            centre_of_mass=0.02 * scale.length,
            joint_offset=0.02,
            extra_delay=0.015,
            sensors=SensorErrors(
                attitude_noise=0.005,
                attitude_bias=0.02,
                gyro_noise=0.05,
                gyro_bias=0.005,
                velocity_noise=0.03 * scale.speed,
                velocity_bias=0.03 * scale.speed,
            ),
        ),
        learner=Learner(
            n_envs=512,
            n_steps=24,
            minibatches=8,
            n_epochs=3,
            learning_rate=1e-3,
            final_learning_rate=4e-5,
            gamma=0.98,
            gae_lambda=0.92,
            ent_coef=0.0,
            max_grad_norm=1.0,
            initial_std=0.19,
            hidden=(128, 128),
            activation=Activation.SILU,
        ),
    )


def thorough(robot: Robot) -> VelocitySettings:
    """Return the shipped policy's first stage, which has time to learn to take hard pushes."""
    changes = {
        **FULL_MODEL,
        "steps": 20_000_000,
        "learner": {"minibatches": 4, "learning_rate": 7e-4, "final_learning_rate": 1.4e-5},
        "reward": {"clearance": 2, "fall": 20, "saturation": 36},
    }
    return default(robot).updated(changes, "thorough")


def braced(robot: Robot) -> VelocitySettings:
    """Return its second stage, which goes on `--from` the first and keeps the feet apart."""
    changes = {
        "steps": 3_000_000,
        "learner": {"learning_rate": 4.2e-4},
        "randomisation": {"start_difficulty": 1, "slope": {"share": 0.4}},
        "reward": {"fall": 30, "footing": 24},
    }
    return thorough(robot).updated(changes, "braced")


class VelocityTask(Task):
    """Follow commands that change every few seconds."""

    rig: QuadrupedRig
    mirrors = (joined([*MIRRORS.values(), *CRITIC_MIRRORS.values()]), ACTION_MIRROR)

    def __init__(self, robot: Robot, settings: VelocitySettings, n: int) -> None:
        self.robot, self.planner = robot, VelocityPlanner(robot, settings.planner, n)
        rig = QuadrupedRig(robot, settings, n, self.planner.ticks)
        super().__init__(rig, settings, settings.reward, self.planner)
        self._settings, self._range = settings, settings.planner.commands
        gaits = settings.planner.gaits.values()
        self._reach = np.array([gait.reach for gait in gaits])
        self._shares = np.array([gait.share for gait in gaits]) / sum(gait.share for gait in gaits)
        self._wanted, self._velocity_error = np.zeros((n, 3)), np.zeros((n, 2))
        self._shove: Floats = np.zeros(n)
        self._feet: Floats = np.zeros((n, 4, 3))
        self._foot_heights: Floats = np.zeros((n, 4))
        self._gait_indices = {spelling(name): i for i, name in enumerate(settings.planner.gaits)}
        self._gait_is_fixed = np.zeros(n, dtype=bool)
        self._command_is_fixed = np.zeros(n, dtype=bool)

    def restart(self, robots: Indices, options: EpisodeOptions = NO_OPTIONS) -> None:
        """Begin a new episode for these robots, with a new gait and command."""
        gait_index = self._select_gait(options)
        self._gait_is_fixed[robots] = gait_index is not None
        self._command_is_fixed[robots] = options.command is not None
        if gait_index is not None:
            self.gait[robots] = gait_index
        if options.command is not None:
            self._wanted[robots] = options.command
        self._draw_gaits(robots)
        self.command[robots] = self._velocity_error[robots] = self._foot_heights[robots] = 0.0
        self._shove[robots] = 0.0
        super().restart(robots, options)
        self._draw_commands(robots)
        self._feet[robots] = self.rig.simulation.feet[robots]

    def observe(self) -> Floats:
        """Return the actor's observation, followed by the parts of `CRITIC_MIRRORS`."""
        rig, robot, mass = self.rig, self.robot, self.rig.simulation.mass
        return np.column_stack(
            [
                super().observe(),
                4 / self._range.forward * self._velocity_error,
                4 * (rig.trunk.rotation[:, 2] - (0, 0, 1)),
                3 * to_body(rig.trunk.rotation, rig.push) / (G * mass[:, None]),
                self._foot_heights / self._settings.planner.lift,
                10 * (rig.trunk.position[:, 2] / robot.stand_height - 1),
                2 * (mass / robot.mass - 1),
                np.log(rig.friction),
                10 * (rig.strength - 1),
            ]
        )

    def _select_gait(self, options: EpisodeOptions) -> int | None:
        """Return the index of the gait that `options` fix. A `command` alone fixes the default."""
        if options.gait is None:
            return None if options.command is None else 0
        if spelling(options.gait) not in self._gait_indices:
            names = ", ".join(self._gait_indices)
            raise StochError(f"reset options: gait '{options.gait}' is not one of: {names}")
        return self._gait_indices[spelling(options.gait)]

    def _check_options(self, options: EpisodeOptions) -> None:
        gait_index = self._select_gait(options)
        if options.command is not None:
            nearest = self._range.fit(np.array(options.command), self._reach[gait_index])
            if not np.allclose(nearest, options.command):
                raise StochError(
                    f"reset options: command {list(options.command)} is outside the gait's range;"
                    f" scaled into it, it is {nearest.round(3).tolist()} (m/s, m/s, rad/s)"
                )

    def _terms(self, played: Played, action: Floats) -> dict[str, Floats]:
        trunk, simulation = self.rig.trunk, self.rig.simulation
        ahead = (trunk.velocity[:, 0] + 1j * trunk.velocity[:, 1]) * np.exp(
            -1j * heading(trunk.rotation)
        )
        error = self.command[:, :2] - np.column_stack([ahead.real, ahead.imag])
        self._velocity_error += (error - self._velocity_error) * (self.dt / AVERAGING_TIME)
        before, self._feet = self._feet, simulation.feet
        self._foot_heights = simulation.foot_heights()
        push = np.linalg.norm(self.rig.push, axis=1) / (G * simulation.mass)
        self._shove = np.maximum(push, self._shove * np.exp(-self.dt / AVERAGING_TIME))
        stride = Stride(
            robot=self.robot,
            steering=self._settings.planner,
            planner=self.planner,
            trunk=trunk,
            effort=played.effort,
            saturated=simulation.saturated(played.effort),
            command=self.command,
            action=action,
            velocity_error=self._velocity_error,
            heading_error=self.planner.heading_error(self.senses),
            foot_heights=self._foot_heights,
            foot_velocities=(self._feet - before) / self.dt,
            feet_touch=simulation.feet_touch,
            slope=np.linalg.norm(simulation.up[:, :2], axis=1),
            shove=self._shove,
        )
        terms = {term.__name__: self.dt * term(stride) for term in TERMS}
        self._steer()
        return terms

    def _steer(self) -> None:
        due = np.flatnonzero(self.rng.random(self.n) < self.dt / self._settings.command_time)
        if len(due):
            self._draw_gaits(due[self.rng.random(len(due)) < 0.25])
            self._draw_commands(due)
        self.command[:] = self._range.ramp(self.command, self._wanted, self.dt)

    def _draw_gaits(self, robots: Indices) -> None:
        robots = robots[~self._gait_is_fixed[robots]]
        self.gait[robots] = self.rng.choice(len(self._shares), len(robots), p=self._shares)

    def _draw_commands(self, robots: Indices) -> None:
        """Draw as drivers command: mostly forward, often on one axis alone, often flat out."""
        robots = robots[~self._command_is_fixed[robots]]
        size = (len(robots), 3)
        parts = self.rng.uniform((-1, -1, -1), (1.15, 1, 1), size)
        parts[:, 0] = np.where(self.rng.random(len(robots)) < 0.4, np.abs(parts[:, 0]), parts[:, 0])
        parts *= self.rng.random(size) < (0.85, 0.35, 0.4)
        # Top speed is for easy ground.
        easy = 1 - 0.4 * self.rig.severity[robots]
        reach = np.minimum(self._reach[self.gait[robots]], easy)[:, None]
        self._wanted[robots] = self._range.fit(parts * self._range.extent(parts) * reach, reach)
