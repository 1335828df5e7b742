"""The two learners of the `velocity` task that the rows compare.

The baseline is stable-baselines3's own PPO and `MlpPolicy`, on our batched task with the full
model. It has our tuned settings, and the same layers. Its networks share one input, so both see
only what a robot can.
"""

from math import log
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium.spaces import Box
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecEnvWrapper
from torch import nn

from stoch_description.robot import load_robot
from stoch_rl.tasks.catalogue import make_task, settings_for
from stoch_rl.tasks.quadruped_rig import FULL_MODEL
from stoch_rl.training.learner import make_ppo
from stoch_rl.training.vector_env import BatchEnv

ROBOT = load_robot()
SETTINGS = settings_for("velocity", ROBOT)


class Learner(NamedTuple):
    """A learner, and the part of it that gives the mean action."""

    ppo: PPO
    actor: nn.Module


class ActorView(VecEnvWrapper):
    """Leaves out what only a critic may see."""

    def __init__(self, env: BatchEnv) -> None:
        self._size = env.task.actor_size
        super().__init__(env, Box(-np.inf, np.inf, (self._size,)))

    def reset(self) -> np.ndarray:
        return np.asarray(self.venv.reset())[:, : self._size]

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict]]:
        seen, reward, done, infos = self.venv.step_wait()
        for i in np.flatnonzero(done):
            infos[i]["terminal_observation"] = infos[i]["terminal_observation"][: self._size]
        return np.asarray(seen)[:, : self._size], reward, done, infos


class SparingPPO(PPO):
    """Acts on one thread, which is faster: idle torch threads would spin on the physics' cores."""

    def collect_rollouts(self, *args: Any, **kwargs: Any) -> bool:
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            return super().collect_rollouts(*args, **kwargs)
        finally:
            torch.set_num_threads(threads)


def ours(seed: int) -> Learner:
    """Return the learner of `stoch train velocity`."""
    settings = SETTINGS.updated({"seed": seed}, "benchmark")
    env = BatchEnv(make_task(ROBOT, settings, settings.learner.n_envs))
    ppo = make_ppo(env, env.task, settings)
    ppo.set_logger(Logger(None, []))
    return Learner(ppo, ppo.policy.networks.actor)


def stock(seed: int) -> Learner:
    """Return the baseline."""
    settings = SETTINGS.updated({"seed": seed, **FULL_MODEL}, "benchmark")
    given = settings.learner
    ppo = SparingPPO(
        "MlpPolicy",
        ActorView(BatchEnv(make_task(ROBOT, settings, given.n_envs))),
        learning_rate=LinearSchedule(given.learning_rate, given.final_learning_rate, 1.0),
        batch_size=given.n_envs * given.n_steps // given.minibatches,
        policy_kwargs={
            "net_arch": list(given.hidden),
            "activation_fn": nn.SiLU,
            "log_std_init": log(given.initial_std),
            "optimizer_kwargs": {"eps": 1e-5, "fused": True},
        },
        seed=seed,
        device="cpu",
        **given.model_dump(include={"n_steps", "n_epochs", "gamma", "gae_lambda", "max_grad_norm"}),
    )
    ppo.set_logger(Logger(None, []))
    return Learner(ppo, nn.Sequential(ppo.policy.mlp_extractor.policy_net, ppo.policy.action_net))
