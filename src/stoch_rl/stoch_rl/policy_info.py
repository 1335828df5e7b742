"""What a policy file says about itself: all that training and deployment must agree on."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from stoch_description.biped import AnyRobot, Biped, load_biped
from stoch_description.errors import StochError
from stoch_description.robot import Actuator, Robot, load_robot
from stoch_description.settings import Choice, Settings
from stoch_gait.commands import ONE_SPEED, Abilities, CommandRange
from stoch_gait.signals import DELAY
from stoch_gait.trot import Trot
from stoch_rl.calibration import Calibration
from stoch_rl.planners.biped import BipedPlanner, Imitation
from stoch_rl.planners.planner import Planner
from stoch_rl.planners.trajectory import TrajectoryPlanner
from stoch_rl.planners.velocity import Steering, VelocityPlanner
from stoch_rl.robot_comparison import describe_differences, dump_robot

METADATA_KEY = "stoch"
OBSERVATION_LIMIT = 10.0
DEADBAND_FRACTION = 0.05
"""Of the trained forward and turning limits. Below it, a policy's drift outweighs the command."""
TROT_STRIDE = 1.7
"""A trained `trajectory` policy's step, in units of `w_offset` × `alpha_unit`, fitted to the
0.55 m/s that such policies make on Stoch 2. It gives the speed of one with no calibration."""


class TaskName(Choice):
    """The tasks."""

    TRAJECTORY = "trajectory"
    VELOCITY = "velocity"
    BIPED = "biped"

    def load_robot(self, path: Path | None = None, model: Path | None = None) -> AnyRobot:
        """Read a robot of the kind that the task is for; by default, the stock one."""
        if self is TaskName.BIPED:
            return load_biped(path, model)
        if model:
            raise StochError(f"--model is for the biped, not for the {self} task")
        return load_robot(path)


PlannerSettings = Trot | Steering | Imitation
PLANNERS: dict[type, tuple[TaskName, str, Callable[..., Planner]]] = {
    Trot: (TaskName.TRAJECTORY, "trot", TrajectoryPlanner),
    Steering: (TaskName.VELOCITY, "steering", VelocityPlanner),
    Imitation: (TaskName.BIPED, "imitation", BipedPlanner),
}
"""For each kind of planner settings: its task, its key in the metadata, and its planner."""


class Origin(Settings):
    """How to make the policy again."""

    command: str
    seed: int | None = None
    steps: int = 0
    settings: dict[str, Any] = Field(default_factory=dict)


class PolicyInfo(Settings):
    """Stored as JSON in the ONNX file's metadata. Only its own task's planner is set."""

    format: Literal[1]
    task: TaskName
    joints: tuple[str, ...]
    rate: float
    delay_ticks: int
    geometry: str
    observation: Annotated[dict[str, int], Field(min_length=1)]
    memory: Annotated[int, Field(ge=0)] = 0
    trot: Trot | None = None
    steering: Steering | None = None
    imitation: Imitation | None = None
    origin: Origin
    robot: dict[str, Any] | None = None
    """The robot file's values at its training or calibration. Version 0.1.0 stored none."""
    calibration: Calibration | None = None
    """What it was measured to do. Without it, the policy accepts its trained range."""
    checksum: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")] | None = None
    """See `policy_file`. Version 0.1.0 stored none."""

    @classmethod
    def of(cls, robot: AnyRobot, planner: PlannerSettings, origin: Origin, memory: int = 0) -> Self:
        """Describe a policy for this robot and planner."""
        task, key, _ = PLANNERS[type(planner)]
        own: dict[str, Any] = {key: planner}
        return cls(
            format=1,
            task=task,
            joints=robot.joint_names,
            rate=robot.rate,
            delay_ticks=0 if isinstance(robot, Biped) else DELAY,
            geometry=robot.geometry_digest,
            observation=make_planner(robot, planner, 1).layout,
            memory=memory,
            origin=origin,
            robot=dump_robot(robot),
            **own,
        )

    @property
    def planner(self) -> PlannerSettings:
        """The planner's settings."""
        settings = next(
            getattr(self, key) for task, key, _ in PLANNERS.values() if task is self.task
        )
        if settings is None:
            raise StochError(f"the metadata lacks the action scales of the {self.task} task")
        return settings

    @property
    def actuator(self) -> Actuator:
        """The motor model that the policy was trained with."""
        return Actuator.named(self.origin.settings.get("actuator", Actuator.SERVO))

    @property
    def commands(self) -> CommandRange:
        """The commands that the policy was trained for."""
        if self.steering:
            return self.steering.commands
        if self.imitation:
            speed = self.imitation.gait.speed
        else:
            trot = self.trot or Trot()
            speed = TROT_STRIDE * trot.w_offset * trot.alpha_unit / trot.period
        return ONE_SPEED.model_copy(update={"forward": min(speed, ONE_SPEED.forward)})

    @property
    def gait_reach(self) -> dict[str, float]:
        """The gaits that it knows, each with its part of `commands`. The first is the default."""
        if self.steering is None:
            return {"walk" if self.imitation else "trot": 1.0}
        return {name: gait.reach for name, gait in self.steering.gaits.items()}

    def build_abilities(self, planner: Planner) -> Abilities:
        """Return the commands that the policy accepts, and how its deployed `planner` stands."""
        commands = self.commands
        linear = DEADBAND_FRACTION * commands.forward
        angular = DEADBAND_FRACTION * (commands.turning or CommandRange().turning)
        calibration = self.calibration or Calibration()
        ranges = {gait: response.commands for gait, response in calibration.gaits.items()}
        gaits = self.gait_reach
        if calibration.speed:
            commands = commands.model_copy(update={"forward": calibration.speed})
            linear = DEADBAND_FRACTION * calibration.speed
        elif ranges:
            if list(ranges) != list(gaits):
                raise StochError("the gaits of its calibration are not those of its planner")
            commands = next(iter(ranges.values()))
            gaits = {gait: limits.forward / commands.forward for gait, limits in ranges.items()}
        pose = planner.standing_pose.tolist() if isinstance(planner, VelocityPlanner) else None
        return Abilities(
            commands=commands,
            gaits=gaits,
            ranges=ranges,
            stop_ticks=planner.stop_ticks,
            standing_pose=pose,
            deadband=(linear, linear, angular),
            fixed_speed=self.steering is None,
        )

    def check(self, robot: AnyRobot) -> None:
        """Refuse a robot, or a version of Stoch, that differs from the one it was trained for."""
        if self.task is TaskName.BIPED and not isinstance(robot, Biped):
            raise StochError("it is for a biped, which has no ROS graph; try `stoch evaluate`")
        if self.task is not TaskName.BIPED and isinstance(robot, Biped):
            raise StochError("it is for a quadruped, not a biped")
        here = self.of(robot, self.planner, self.origin)
        for what, trained, found in (
            ("joints", ", ".join(self.joints), ", ".join(here.joints)),
            ("loop rate (Hz)", f"{self.rate:g}", f"{here.rate:g}"),
            ("delay (ticks)", self.delay_ticks, here.delay_ticks),
            ("leg and trunk geometry", self.geometry, here.geometry),
            ("observation", list(self.observation.items()), list(here.observation.items())),
        ):
            if trained == found:
                continue
            mismatch = f"it was trained with {what} {trained}, but robot '{robot.name}' has {found}"
            if trained is self.geometry and (differences := self._compare_geometry(robot)):
                mismatch = f"robot '{robot.name}' has another {what}: {differences}"
            raise StochError(
                f"{mismatch}; train one for this robot with `stoch train {self.task} --robot FILE`"
            )

    def _compare_geometry(self, robot: AnyRobot) -> str:
        """List the dimensions that differ, if the trained ones are stored or are the stock ones."""
        stock = self.task.load_robot()
        stock_values = dump_robot(stock) if stock.geometry_digest == self.geometry else {}
        return describe_differences(self.robot or stock_values, robot, dynamics=False)


def make_planner(robot: AnyRobot, settings: PlannerSettings, n: int) -> Planner:
    """Return the planner that `settings` describe, for `n` robots."""
    return PLANNERS[type(settings)][2](robot, settings, n)


def make_deployed_planner(robot: AnyRobot, settings: PlannerSettings, n: int) -> Planner:
    """Return the planner for the control loop, where a steerable policy stands braced."""
    if isinstance(settings, Steering) and isinstance(robot, Robot):
        return VelocityPlanner(robot, settings, n, stands_braced=True)
    return make_planner(robot, settings, n)
