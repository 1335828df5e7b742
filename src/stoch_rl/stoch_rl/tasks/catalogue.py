"""The tasks by name, and the settings that a run starts from."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from stoch_description.biped import AnyRobot
from stoch_description.errors import StochError
from stoch_description.yaml_file import read_overrides
from stoch_rl.policy_info import TaskName
from stoch_rl.tasks import biped, trajectory, velocity
from stoch_rl.tasks.plausibility import apply_overrides
from stoch_rl.tasks.task import Task

RunSettings = trajectory.TrajectorySettings | velocity.VelocitySettings | biped.BipedSettings
PRESETS: dict[str, dict[str, Callable[..., RunSettings]]] = {
    TaskName.TRAJECTORY: {"default": trajectory.default, "paper": trajectory.paper},
    TaskName.VELOCITY: {
        "default": velocity.default,
        "thorough": velocity.thorough,
        "braced": velocity.braced,
    },
    TaskName.BIPED: {"default": biped.default, "paper": biped.paper, "thorough": biped.thorough},
}
TASKS: dict[str, Callable[..., Task]] = {
    TaskName.TRAJECTORY: trajectory.TrajectoryTask,
    TaskName.VELOCITY: velocity.VelocityTask,
    TaskName.BIPED: biped.BipedTask,
}


def settings_for(
    task: str,
    robot: AnyRobot,
    config: str | Path = "default",
    changes: Mapping[str, Any] | None = None,
) -> RunSettings:
    """Return a preset by name, or the default with a file's settings on top; then `changes`."""
    presets = PRESETS[TaskName.named(task)]
    if str(config).lower() in presets:
        settings = presets[str(config).lower()](robot)
    elif Path(config).exists():
        settings = apply_overrides(
            presets["default"](robot), read_overrides(Path(config)), robot, config
        )
    else:
        raise StochError(f"'{config}' is neither a file nor a preset ({', '.join(presets)})")
    return apply_overrides(settings, changes or {}, robot, "options")


def make_task(robot: AnyRobot, settings: RunSettings, n: int) -> Task:
    """Return the task that `settings` describe, for `n` robots."""
    return TASKS[settings.task](robot, settings, n)
