"""The settings that every task has."""

from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from stoch_description.biped import AnyRobot, Biped, load_biped
from stoch_description.kinematics import Kinematics
from stoch_description.quantities import NonNegative, Positive, Seconds, ZeroIfNull
from stoch_description.robot import Actuator, Robot, load_robot
from stoch_description.settings import Choice, NullableSettings, NullMeans, Settings
from stoch_gait.tally import G
from stoch_rl.tasks.own_terms import OwnTerm
from stoch_rl.tasks.randomisation import Randomisation, Share

MAX_ROLLOUT, MAX_ATTENTION = 2_000_000, 200_000_000
Count = Annotated[int, Field(ge=1, le=65536)]
Width = Annotated[int, Field(ge=2, le=2048)]
TermName = Annotated[str, Field(pattern=r"^[a-z0-9_]+$")]


class Network(Choice):
    """The kind of policy network."""

    MLP = "mlp"
    ATTENTION = "attention"
    LSTM = "lstm"
    LSTM_ATTENTION = "lstm-attention"


class Memory(Settings):
    """The sizes of the LSTM and of attention, in a network that has them."""

    size: Annotated[int, Field(ge=2, le=1024)] = 64
    window: Annotated[int, Field(ge=2, le=512)] = 16
    """The steps that attention sees, the present one included."""
    heads: Count = 2

    @model_validator(mode="after")
    def _check_heads(self) -> Self:
        if self.size % self.heads:
            raise ValueError(f"size {self.size} is not a multiple of heads, {self.heads}")
        return self


class Activation(Choice):
    """The function after each hidden layer."""

    RELU = "relu"
    SILU = "silu"


class Learner(NullableSettings):
    """PPO. The names are stable-baselines3's where it has one."""

    n_envs: Annotated[int, Field(ge=1, le=8192)]
    n_steps: Annotated[int, Field(ge=2, le=4096)]
    minibatches: Count
    n_epochs: Annotated[int, Field(ge=1, le=100)]
    learning_rate: Annotated[float, Field(gt=0, lt=1)]
    final_learning_rate: Annotated[float, Field(ge=0, lt=1)]
    gamma: Share
    gae_lambda: Share = 0.95
    clip_range: Positive = 0.2
    ent_coef: Annotated[NonNegative, ZeroIfNull] = 0.0
    max_grad_norm: Positive = 0.5
    initial_std: Positive
    network: Network = Network.MLP
    hidden: Annotated[tuple[Width, ...], Field(min_length=1, max_length=8)]
    memory: Memory = Memory()
    activation: Activation
    squash: bool = False
    """Whether the mean action passes through tanh, as the paper's does."""

    @model_validator(mode="after")
    def _check_rollout(self) -> Self:
        if self.n_envs * self.n_steps > MAX_ROLLOUT:
            raise ValueError(f"n_envs × n_steps is over the limit of {MAX_ROLLOUT:,}")
        # Each step of a rollout attends to its window and to the rollout's other steps.
        span, memory = self.memory.window + self.n_steps, self.memory
        held = self.n_envs * span * max(memory.size, memory.heads * self.n_steps)
        if "attention" in self.network and held > MAX_ATTENTION:
            raise ValueError(
                f"attention would hold {held:,} numbers, over the limit of {MAX_ATTENTION:,};"
                " lower n_envs, n_steps, or the memory's window or size"
            )
        return self


class TaskSettings(NullableSettings):
    """Everything but the robot that decides a training run."""

    format: Literal[1] = 1
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    steps: Annotated[int, Field(ge=1, le=10**11)]
    actuator: Actuator = Actuator.SERVO
    episode_time: Annotated[float, Field(ge=1, le=3600), Seconds]
    learner: Learner
    randomisation: Annotated[Randomisation, NullMeans({})] = Randomisation()
    own_terms: Annotated[dict[TermName, OwnTerm | None], NullMeans({})] = Field(
        default_factory=dict
    )


def trot_load(robot: Robot) -> float:
    """Return the part of its stall torque that the busiest motor needs to stand on two legs."""
    kinematics = Kinematics(robot)
    levers = kinematics.jacobian(kinematics.pose(robot.leg.stand))[:, 2]
    return float(np.abs(levers).max() * G * robot.mass / 2 / robot.motor.stall_torque)


class Scale(NamedTuple):
    """A robot's size relative to the stock one of its kind, which the defaults were tuned for."""

    length: float
    tempo: float
    mass: float
    vigour: float = 1.0
    """Below 1, if its weight takes a larger part of its servos' torque."""

    @classmethod
    def of(cls, robot: AnyRobot) -> "Scale":
        """Measure a robot. Its legs swing no faster than its servos allow, or than a pendulum."""
        if isinstance(robot, Biped):
            stock = load_biped()
            length = robot.stand_height / stock.stand_height
            return cls(length, length**-0.5, robot.mass / stock.mass)
        stoch2 = load_robot()
        length = robot.leg.workspace.max_length / stoch2.leg.workspace.max_length
        tempo = min(robot.motor.no_load_speed / stoch2.motor.no_load_speed, 1 / np.sqrt(length))
        vigour = min(trot_load(stoch2) / trot_load(robot), 1.0)
        return cls(length, float(tempo), robot.mass / stoch2.mass, vigour)

    @property
    def speed(self) -> float:
        """The factor on walking speeds."""
        return self.length * self.tempo * self.vigour
