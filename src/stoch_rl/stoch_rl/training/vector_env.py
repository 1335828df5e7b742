"""A task as a stable-baselines3 vector environment: every robot in one batch, on every core."""

from collections import defaultdict
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from stoch_description.errors import StochError
from stoch_rl.tasks.environment import observation, spaces
from stoch_rl.tasks.episode_options import EpisodeOptions
from stoch_rl.tasks.task import Task


class BatchEnv(VecEnv):
    """Restarts each robot when its episode ends, and keeps the figures that a run logs."""

    render_mode = None

    def __init__(self, task: Task) -> None:
        self.task = task
        super().__init__(task.n, *spaces(task))
        self._return, self._length = np.zeros(task.n), np.zeros(task.n, dtype=int)
        self._terms: dict[str, list[float]] = defaultdict(list)

    def reset(self) -> np.ndarray:
        """Restart every robot, with the seed and options that were set since the last reset."""
        options = self._options
        self._reset_options()
        if len({EpisodeOptions.parse(each, "reset options") for each in options}) > 1:
            raise StochError("reset options must be the same for all robots of a batch")
        self.task.reset(self._seeds[0], options[0])
        self._reset_seeds()
        self._return[:] = self._length[:] = 0
        return observation(self.task)

    def step_async(self, actions: np.ndarray) -> None:
        """Take the actions for `step_wait`."""
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict]]:
        """Play the actions."""
        reward, fell, timed_out, terms = self.task.step(self._actions)
        for name, term in terms.items():
            self._terms[name].append(float(term.sum()) / self.num_envs)
        self._return += reward
        self._length += 1
        seen, done = observation(self.task), fell | timed_out
        infos: list[dict] = [{} for _ in range(self.num_envs)]
        if len(ended := np.flatnonzero(done)):
            for i in ended:
                infos[i] = {
                    "episode": {"r": float(self._return[i]), "l": int(self._length[i])},
                    "terminal_observation": seen[i],
                    "TimeLimit.truncated": timed_out[i],
                }
            self._return[ended] = self._length[ended] = 0
            self.task.restart(ended)
            seen = observation(self.task)
        return seen, reward.astype(np.float32), done, infos

    def take_terms(self) -> dict[str, float]:
        """Return each reward term's mean for a step, since the last call."""
        means = {name: float(np.mean(values)) for name, values in self._terms.items()}
        self._terms.clear()
        return means

    def get_episode_progress(self) -> dict[str, list[Any]]:
        """Return the age, return and length so far of each robot's episode, as plain values."""
        arrays = {"ages": self.task.age, "returns": self._return, "lengths": self._length}
        return {name: array.tolist() for name, array in arrays.items()}

    def set_episode_progress(self, progress: dict[str, list[Any]]) -> None:
        """Count the episodes that `reset` began as continuations of those in `progress`."""
        self.task.age[:] = progress["ages"]
        self._return[:] = progress["returns"]
        self._length[:] = progress["lengths"]

    def close(self) -> None:
        """There are no workers to stop."""

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        """Return an attribute of the batch, once for each robot."""
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        """Refuse: the robots are rows of arrays, not objects."""
        raise NotImplementedError("set attributes on `task`, for all robots at once")

    def env_method(self, method_name: str, *args: Any, **kwargs: Any) -> list[Any]:
        """Refuse: the robots are rows of arrays, not objects."""
        raise NotImplementedError("call methods on `task`, for all robots at once")

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        """No robot is."""
        return [False for _ in self._get_indices(indices)]
