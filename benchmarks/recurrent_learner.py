"""Samples a second that PPO learns from with an LSTM, without the simulation.

The baseline is sb3-contrib's `RecurrentPPO` with the biped's default numbers of robots, steps,
minibatches and epochs, and layers no larger: dense, LSTM, dense, and a critic without memory. The
shipped policy walks the robots, so that episodes are as long as in most of a run.
"""

import time
from math import log

import numpy as np
from gymnasium.spaces import Box
from sb3_contrib import RecurrentPPO
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from stoch_description.biped import load_biped
from stoch_rl.policy import Policy
from stoch_rl.tasks.catalogue import make_task, settings_for
from stoch_rl.training.learner import make_ppo
from stoch_rl.training.vector_env import BatchEnv

UNIT, MORE_IS_BETTER = "samples/s", True
UPDATES = 20

ROBOT = load_biped()
SETTINGS = settings_for("biped", ROBOT, changes={"learner": {"network": "lstm"}})
LEARNER = SETTINGS.learner
SAMPLES = LEARNER.n_envs * LEARNER.n_steps


class Walking(BatchEnv):
    """Ignores the learner's actions."""

    def __init__(self) -> None:
        super().__init__(make_task(ROBOT, SETTINGS, LEARNER.n_envs))
        self._policy = Policy("biped", ROBOT)
        self._memory = self._policy.blank_memory(self.num_envs)

    def reset(self) -> np.ndarray:
        """Walk for an episode's time, and restart each robot at a random moment of it."""
        super().reset()
        steps = round(SETTINGS.episode_time / self.task.dt)
        moments = np.random.default_rng(0).integers(steps, size=self.num_envs)
        for step in range(steps):
            if (moments == step).any():
                self.task.restart(np.flatnonzero(moments == step))
            seen, *_ = self.step(np.empty(0))
        return np.asarray(seen)

    def step_async(self, actions: np.ndarray) -> None:
        seen = self.task.observe()[:, : self.task.actor_size]
        super().step_async(self._policy.act(seen, self._memory))


class Dense(BaseFeaturesExtractor):
    """The layer before the LSTM."""

    def __init__(self, space: Box) -> None:
        super().__init__(space, LEARNER.hidden[0])
        self.layers = nn.Sequential(nn.Linear(space.shape[0], LEARNER.hidden[0]), nn.SiLU())

    def forward(self, observation: Tensor) -> Tensor:
        return self.layers(observation)


def ours(seed: int) -> float:
    """Return the rate of `--network lstm`."""
    env = Walking()
    return _rate(make_ppo(env, env.task, SETTINGS.updated({"seed": seed}, "benchmark")))


def baseline(seed: int) -> float:
    """Return the rate of `RecurrentPPO`."""
    layers = {
        "features_extractor_class": Dense,
        "lstm_hidden_size": LEARNER.memory.size,
        "enable_critic_lstm": False,
        "net_arch": {"pi": list(LEARNER.hidden[1:]), "vf": list(LEARNER.hidden)},
        "activation_fn": nn.SiLU,
        "log_std_init": log(LEARNER.initial_std),
        "optimizer_kwargs": {"eps": 1e-5, "fused": True},
    }
    return _rate(
        RecurrentPPO(
            "MlpLstmPolicy",
            Walking(),
            n_steps=LEARNER.n_steps,
            batch_size=SAMPLES // LEARNER.minibatches,
            n_epochs=LEARNER.n_epochs,
            policy_kwargs=layers,
            seed=seed,
            device="cpu",
        )
    )


def _rate(ppo: PPO | RecurrentPPO) -> float:
    ppo.set_logger(Logger(None, []))
    ppo.learn(2 * SAMPLES)
    started = time.perf_counter()
    for _ in range(UPDATES):
        ppo.train()
    return UPDATES * SAMPLES / (time.perf_counter() - started)
