"""A task and its learner, in memory."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger

from stoch_description.biped import AnyRobot
from stoch_rl.policy_info import Origin, PolicyInfo
from stoch_rl.tasks.catalogue import RunSettings, make_task
from stoch_rl.training.event_file import EventFile
from stoch_rl.training.export import export
from stoch_rl.training.learner import make_ppo
from stoch_rl.training.plots import Curve
from stoch_rl.training.vector_env import BatchEnv

Report = Callable[[int, float], bool]
"""Takes the steps so far and the mean reward of a step; returns whether to go on."""


class Trainer(BaseCallback):
    """Learns a policy from a run's settings."""

    def __init__(self, robot: AnyRobot, settings: RunSettings, device: str = "cpu") -> None:
        super().__init__()
        self.robot, self.settings = robot, settings
        self.env = BatchEnv(make_task(robot, settings, settings.learner.n_envs))
        self.ppo = make_ppo(self.env, self.env.task, settings, device)
        self.steps = 0
        """The steps that the network has learnt from."""
        self.curve: Curve = []
        self.commands: list[str] = []
        """What the user ran to get this network, for the policy's record."""
        self._episodes: dict[str, list[Any]] | None = None
        """After the last rollout: each robot's episode progress, and the recent episodes."""

    def learn(self, report: Report, tensorboard: Path | None = None) -> None:
        """Learn until the settings' steps are done or `report` says stop."""
        self._report, self._going = report, True
        self.ppo.set_logger(Logger(None, [EventFile(tensorboard)] if tensorboard else []))
        self.ppo.learn(self.settings.steps - self.steps, self, reset_num_timesteps=False)

    def export(self, path: Path) -> None:
        """Write the network as it is now."""
        origin = Origin(
            command=" && ".join(self.commands),
            seed=self.settings.seed,
            steps=self.steps,
            settings=self.settings.model_dump(mode="json"),
        )
        networks = self.ppo.policy.networks
        info = PolicyInfo.of(self.robot, self.settings.planner, origin, networks.memory_size)
        export(networks.actor, info, path)

    def checkpoint(self) -> dict[str, Any]:
        """Return all that has been learnt, as tensors and plain values."""
        return {
            "steps": self.steps,
            "network": self.ppo.policy.state_dict(),
            "optimisers": [*self.ppo.actor.state, *self.ppo.critic.state],
            "curve": self.curve,
            "commands": self.commands,
            "episodes": self._episodes,
            "divergences": self.env.task.divergences,
        }

    def adopt(self, checkpoint: dict[str, Any]) -> None:
        """Take a checkpoint's network. One of other sizes raises `RuntimeError`."""
        self.ppo.policy.load_state_dict(checkpoint["network"])
        self.commands = checkpoint["commands"]

    def restore(self, checkpoint: dict[str, Any]) -> None:
        """Go on from a checkpoint of the same settings."""
        self.adopt(checkpoint)
        states = (*self.ppo.actor.state, *self.ppo.critic.state)
        for ours, saved in zip(states, checkpoint["optimisers"], strict=True):
            ours.copy_(saved)
        self.steps = self.ppo.num_timesteps = self.env.task.steps = checkpoint["steps"]
        self.curve = checkpoint["curve"]
        self._episodes = checkpoint.get("episodes")
        self.env.task.divergences = checkpoint.get("divergences", 0)
        # New episodes, not the run's first ones again.
        self.ppo.set_random_seed((self.settings.seed + self.steps) % 2**31)

    def _on_training_start(self) -> None:
        """Continue the episode statistics of a checkpoint.

        A reset staggers the robots by shortening their first episodes. Counted as whole ones,
        those would be logged as a collapse of the episode reward.
        """
        if not self.curve:
            return
        episodes = self._episodes
        if episodes is None or len(episodes["ages"]) != self.env.num_envs:
            episodes = self._estimate_episodes()
        self.env.set_episode_progress(episodes)
        assert self.ppo.ep_info_buffer is not None
        self.ppo.ep_info_buffer.extend(episodes["recent"])

    def _estimate_episodes(self) -> dict[str, list[Any]]:
        """Return `_episodes` for a checkpoint without them, from its last mean episode reward."""
        task = self.env.task
        episode_reward = self.curve[-1][2]
        return {
            "ages": task.age.tolist(),
            "returns": (episode_reward * task.age / task.episode_steps).tolist(),
            "lengths": task.age.tolist(),
            "recent": [{"r": episode_reward, "l": task.episode_steps}],
        }

    def _on_step(self) -> bool:
        return self._going

    def _on_rollout_end(self) -> None:
        terms = self.env.take_terms()
        recent = [*(self.ppo.ep_info_buffer or ())]
        self._episodes = self.env.get_episode_progress() | {"recent": recent}
        episode = float(np.mean([episode["r"] for episode in recent] or 0.0))
        self.curve.append((self.ppo.num_timesteps, sum(terms.values()), episode))
        for name, mean in terms.items():
            self.logger.record(f"reward/{name}", mean)
        self.logger.record("rollout/divergences", self.env.task.divergences)

    def _count_update(self) -> None:
        if self.curve and self.curve[-1][0] > self.steps:
            self.steps, reward, _ = self.curve[-1]
            self._going = self._report(self.steps, reward)

    _on_rollout_start = _on_training_end = _count_update
