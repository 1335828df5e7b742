"""PPO for an actor with memory: a minibatch is some robots' whole rollouts."""

from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np
import torch
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.type_aliases import RolloutBufferSamples
from torch import Tensor

from stoch_description.arrays import Flags
from stoch_rl.training.memory import Episodes
from stoch_rl.training.networks import ActorCritic
from stoch_rl.training.ppo import ParallelPPO


class Sequences(NamedTuple):
    """Observations, (steps, n, size), with the memory from before them."""

    observations: Tensor
    memory: Tensor
    episodes: Episodes


class SequenceBuffer(RolloutBuffer):
    """Gives `Sequences` in place of observations."""

    memory: Tensor

    def get(self, batch_size: int | None = None) -> Generator[RolloutBufferSamples, None, None]:
        """Yield each robot's rollout once, in minibatches of about `batch_size` steps."""
        steps = self.buffer_size * self.n_envs
        count = min(steps // (batch_size or steps), self.n_envs)
        rest = (self.actions, self.values, self.log_probs, self.advantages, self.returns)
        for robots in np.array_split(np.random.permutation(self.n_envs), count):  # noqa: NPY002

            def of(values: np.ndarray, robots: np.ndarray = robots) -> Tensor:
                return self.to_torch(values.take(robots, axis=1), copy=False)

            episodes = Episodes.of(of(self.episode_starts) > 0)
            seen: Any = Sequences(of(self.observations), self.memory[robots], episodes)
            yield RolloutBufferSamples(seen, *(of(values).flatten(0, 1) for values in rest))


class RecurrentActorCritic(ActorCritic):
    """Keeps each robot's memory while it acts. The critic has none: it sees the hidden figures."""

    memory: Tensor

    def means(self, seen: Sequences) -> Tensor:
        """Return the mean action for each step of the sequences."""
        networks, (observations, memory, episodes) = self.networks, seen
        means, _ = networks.actor(observations[..., : networks.actor_size], memory, episodes)
        return means.flatten(0, 1)

    def values(self, seen: Sequences) -> Tensor:
        """Return the value of each step of the sequences."""
        return super().values(seen.observations)

    def _step(self, observation: Tensor, first: Flags) -> Tensor:
        self.memory[torch.from_numpy(first)] = 0.0
        seen = observation[None, :, : self.networks.actor_size]
        means, self.memory = self.networks.actor(seen, self.memory)
        return means[0]


class SequencePPO(ParallelPPO):
    """Carries memory from each step and rollout to the next, and clears it with each episode."""

    policy: RecurrentActorCritic
    rollout_buffer: SequenceBuffer

    def _setup_model(self) -> None:
        self.rollout_buffer_class = SequenceBuffer
        super()._setup_model()
        size = self.policy.networks.memory_size
        self.policy.memory = torch.zeros(self.n_envs, size, device=self.device)

    def collect_rollouts(self, *args: Any, **kwargs: Any) -> bool:
        """Note the memory that the rollout starts from, and collect it."""
        self.policy.memory[self._last_episode_starts] = 0.0
        self.rollout_buffer.memory = self.policy.memory.clone()
        return super().collect_rollouts(*args, **kwargs)
