"""What to simulate: the options that `stoch sim`, `sim.launch.py` and `stoch evaluate` share."""

import sys
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from stoch_description.biped import AnyRobot, Biped
from stoch_description.errors import StochError
from stoch_description.robot import Actuator, Robot, load_robot
from stoch_rl.policy import DEFAULT, Policy, find_run_robot, read_info
from stoch_rl.robot_comparison import describe_differences
from stoch_sim.conditions import Conditions, Trial


def _numbers(value: Any) -> Any:
    """A launch argument is text: "0.3 0 0" or "[0.3, 0, 0]"."""
    return value.strip("[]() ").replace(",", " ").split() if isinstance(value, str) else value


class Scenario(Conditions):
    """A policy, a robot, a command and the conditions."""

    has_default_command: ClassVar[bool] = False
    """Whether the robot walks at the policy's standard command if `cmd` is not given."""
    fixed_actuator: ClassVar[Actuator | None] = None
    """The motors of a plant that offers no choice."""

    policy: str = Field(
        default=DEFAULT, description="A shipped policy's name, a file or a run folder"
    )
    robot: Path | None = Field(
        default=None, description="A robot file; by default a run's own, or Stoch 2"
    )
    actuator: Actuator | None = Field(
        default=None, description="servo or ideal; by default what the policy was trained with"
    )
    duration: Annotated[float, Field(gt=0, le=10**6)] | None = Field(
        default=None, description="Seconds to walk, after standing up"
    )
    cmd: Annotated[tuple[float, float, float], BeforeValidator(_numbers)] | None = Field(
        default=None, description="Velocity command, as 'VX VY WZ'"
    )
    gait: str | None = Field(default=None, description="trot, walk, pace or bound")
    seed: int = Field(
        default=0, ge=0, lt=2**63, description="Decides sensor noise, pushes and bumps"
    )

    @model_validator(mode="before")
    @classmethod
    def _default_to_run_robot(cls, values: Any) -> Any:
        if isinstance(values, dict) and values.get("policy") and not values.get("robot"):
            return values | {"robot": find_run_robot(str(values["policy"]))}
        return values

    def get_actuator(self, policy: Policy | None) -> Actuator:
        """Return the motor model to run: the one asked for, or else the policy's own."""
        trained = policy.info.actuator if policy else Actuator.SERVO
        return self.actuator or self.fixed_actuator or trained

    @property
    def trial(self) -> Trial:
        """The conditions and the seed."""
        return Trial(Conditions(**self.model_dump(include=set(Conditions.model_fields))), self.seed)

    @property
    def trial_parameters(self) -> dict[str, Any]:
        """The same, for a node."""
        return self.trial.conditions.model_dump(exclude_none=True) | {"seed": self.seed}

    def read(self) -> tuple[Robot, Policy]:
        """Read the robot and the policy, and check them against each other and the gait."""
        robot = load_robot(self.robot)
        policy = Policy(self.policy, robot)
        self._check_policy(robot, policy)
        return robot, policy

    def _check_policy(self, robot: AnyRobot, policy: Policy) -> None:
        """Refuse an unknown gait. Warn on standard error of what the policy was not trained for."""
        command = policy.standard_command if self.cmd is None else np.array(self.cmd)
        warning = policy.abilities.describe_fit(command, self.gait)
        if warning and (self.cmd is not None or self.has_default_command):
            print(warning, file=sys.stderr)
        if isinstance(robot, Robot) and policy.info.calibration is None:
            print(
                f"Warning: {self.policy} has no measured range, so it may accept commands that it"
                " does not follow; `stoch evaluate POLICY --calibrate FILE.onnx` measures it",
                file=sys.stderr,
            )
        differences = [describe_differences(policy.info.robot or {}, robot, dynamics=True)]
        if (actuator := self.get_actuator(policy)) is not policy.info.actuator:
            differences.append(f"actuator is {actuator}, not {policy.info.actuator}")
        if listed := "; ".join(filter(None, differences)):
            print(
                f"Warning: the robot differs from that of policy {self.policy}: {listed}",
                file=sys.stderr,
            )


class Scoring(Scenario):
    """`stoch evaluate`, which also takes the biped."""

    has_default_command: ClassVar[bool] = True

    model: Path | None = None

    def read_any(self) -> tuple[AnyRobot, Policy]:
        """Read the policy, and a robot of the kind that it is for."""
        robot = read_info(self.policy).task.load_robot(self.robot, self.model)
        policy = Policy(self.policy, robot)
        if isinstance(robot, Biped):
            speed = policy.standard_command[0]
            if self.cmd not in (None, (speed, 0, 0)):
                raise StochError(f"this biped policy walks only straight on, at {speed:g} m/s")
            if self.actuator is Actuator.IDEAL:
                raise StochError("the biped has one kind of motor, so it takes no --actuator")
        self._check_policy(robot, policy)
        return robot, policy
