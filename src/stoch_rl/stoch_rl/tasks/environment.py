"""A task as a Gymnasium environment of one robot."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from stoch_description.biped import AnyRobot
from stoch_rl.policy_info import OBSERVATION_LIMIT, TaskName
from stoch_rl.tasks.catalogue import RunSettings, make_task, settings_for
from stoch_rl.tasks.task import Task


def observation(task: Task) -> np.ndarray:
    """Return the task's observations as a network takes them."""
    return np.clip(task.observe(), -OBSERVATION_LIMIT, OBSERVATION_LIMIT).astype(np.float32)


def spaces(task: Task) -> tuple[Box, Box]:
    """Reset the task, and return its observation and action spaces."""
    task.reset()
    size = task.observe().shape[1]
    return Box(-OBSERVATION_LIMIT, OBSERVATION_LIMIT, (size,)), Box(-1, 1, (task.action_size,))


class StochEnv(gymnasium.Env):
    """Give it a task's name, as in `StochEnv("velocity")`, or a run's settings."""

    def __init__(
        self, task: str | RunSettings = "trajectory", robot: AnyRobot | None = None
    ) -> None:
        robot = robot or TaskName.named(task if isinstance(task, str) else task.task).load_robot()
        self.task = make_task(
            robot, settings_for(task, robot) if isinstance(task, str) else task, 1
        )
        self.observation_space, self.action_space = spaces(self.task)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Begin an episode. A seed also starts the curriculum again. See `EpisodeOptions`."""
        super().reset(seed=seed)
        if seed is not None:
            self.task.steps = 0
        self.task.reset(seed, options)
        return observation(self.task)[0], {}

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        """Play one action. `info` holds the reward's weighted terms."""
        reward, fell, timed_out, terms = self.task.step(np.asarray(action)[None])
        info = {name: float(term[0]) for name, term in terms.items()}
        return observation(self.task)[0], float(reward[0]), bool(fell[0]), bool(timed_out[0]), info
