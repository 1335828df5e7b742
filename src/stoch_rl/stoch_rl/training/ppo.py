"""Stable-baselines3's PPO, in which the actor and the critic work side by side."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.type_aliases import RolloutBufferSamples as Minibatch
from stable_baselines3.common.utils import explained_variance
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor

from stoch_description.errors import Diverged
from stoch_rl.training.descent import Descent
from stoch_rl.training.networks import ActorCritic


class ParallelPPO(PPO):
    """The two networks share no weights, so each has an optimiser and a thread of its own.

    For layers this small, that is nearly twice as fast as giving both threads to each product.
    """

    policy: ActorCritic

    def _setup_model(self) -> None:
        super()._setup_model()
        networks, most = self.policy.networks, self.max_grad_norm
        self.actor = Descent([*networks.actor.parameters(), self.policy.log_std], most)
        self.critic = Descent([*networks.critic.parameters()], most)
        self._threads = torch.get_num_threads()
        self._each = max(self._threads // 2, 1)
        self._beside = ThreadPoolExecutor(1, "critic", torch.set_num_threads, (self._each,))

    def learn(self, *args: Any, **kwargs: Any) -> Self:
        """Act on one thread: torch's idle workers would spin on the cores that physics needs."""
        torch.set_num_threads(1)
        try:
            return super().learn(*args, **kwargs)
        finally:
            torch.set_num_threads(self._threads)

    @torch.no_grad()
    def collect_rollouts(
        self, env: VecEnv, callback: BaseCallback, buffer: RolloutBuffer, n_rollout_steps: int
    ) -> bool:
        """Act for some steps. The critic is asked once, at the end, about all of them."""
        policy, cut_short = self.policy, {}
        policy.set_training_mode(True)  # For the sake of `Dense`.
        buffer.reset()
        callback.on_rollout_start()
        for step in range(n_rollout_steps):
            buffer.observations[step] = self._last_obs
            buffer.episode_starts[step] = self._last_episode_starts
            seen = buffer.to_torch(buffer.observations[step], copy=False)
            tried = policy.explore(seen, buffer.episode_starts[step] > 0)
            buffer.actions[step], buffer.log_probs[step] = (part.cpu().numpy() for part in tried)
            observations, buffer.rewards[step], ended, infos = env.step(buffer.actions[step])
            self._last_obs, self._last_episode_starts = np.asarray(observations), ended
            self.num_timesteps += env.num_envs
            if not callback.on_step():
                return False
            for robot in np.flatnonzero(ended):
                self._update_info_buffer([info := infos[robot]])
                if info.get("TimeLimit.truncated"):
                    cut_short[step, robot] = info["terminal_observation"]

        *values, last = self._values([*buffer.observations, np.asarray(self._last_obs)])
        buffer.values[:], buffer.full = torch.stack(values).cpu().numpy(), True
        if cut_short:  # An episode that ran out of time would have gone on earning.
            (later,) = self._values([np.array([*cut_short.values()])])
            buffer.rewards[*np.transpose([*cut_short])] += self.gamma * later.cpu().numpy()
        buffer.compute_returns_and_advantage(last, ended)
        callback.on_rollout_end()
        return True

    def train(self) -> None:
        """Learn from the rollout. Every epoch has the same minibatches."""
        rate, buffer = self.lr_schedule(self._current_progress_remaining), self.rollout_buffer
        batches = [*map(_standardised, buffer.get(self.batch_size))] * self.n_epochs
        before = torch.get_num_threads()
        torch.set_num_threads(self._each)
        self.policy.set_training_mode(True)
        value_loss, log_ratio = self._side_by_side(
            lambda: self._train_critic(batches, rate), lambda: self._train_actor(batches, rate)
        )
        torch.set_num_threads(before)
        if not (value_loss + self.actor.weights.norm() + self.critic.weights.norm()).isfinite():
            raise Diverged("the learning diverged; lower the learning rate or the reward's weights")
        figures: dict[str, Any] = {
            "learning_rate": rate,
            "value_loss": value_loss,
            "approx_kl": (log_ratio.expm1() - log_ratio).mean(),
            "explained_variance": explained_variance(buffer.values.ravel(), buffer.returns.ravel()),
            "std": self.policy.log_std.detach().exp().mean(),
        }
        for name, figure in figures.items():
            self.logger.record(f"train/{name}", float(figure))

    def _side_by_side[T](self, first: Callable[[], T], second: Callable[[], T]) -> tuple[T, T]:
        beside = self._beside.submit(first)
        if self._threads == 1:
            beside.result()
        here = second()
        return beside.result(), here

    def _values(self, observations: list[np.ndarray]) -> list[Tensor]:
        """Return the critic's value of each robot in each of these observations."""

        @torch.no_grad()
        def of(some: list[np.ndarray]) -> list[Tensor]:
            critic, buffer = self.policy.networks.critic, self.rollout_buffer
            return [critic(buffer.to_torch(seen, copy=False)).flatten() for seen in some]

        half = len(observations) // 2
        early, late = self._side_by_side(
            lambda: of(observations[:half]), lambda: of(observations[half:])
        )
        return early + late

    def _train_actor(self, batches: list[Minibatch], rate: float) -> Tensor:
        """Climb PPO's clipped objective. Return the last minibatch's change in log-probability."""
        policy, clip = self.policy, self.clip_range(1.0)  # type: ignore[operator]
        for batch in batches:
            log_prob = policy.log_prob(policy.means(batch.observations), batch.actions)
            log_ratio = log_prob - batch.old_log_prob
            ratio, advantage = log_ratio.exp(), batch.advantages
            gain = torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage)
            entropy = policy.log_std.sum()  # Up to a constant.
            self.actor.step(-gain.mean() - self.ent_coef * entropy, rate)
        return log_ratio.detach()

    def _train_critic(self, batches: list[Minibatch], rate: float) -> Tensor:
        for batch in batches:
            loss = torch.nn.functional.mse_loss(
                self.policy.values(batch.observations), batch.returns
            )
            self.critic.step(loss, rate)
        return loss.detach()


def _standardised(batch: Minibatch) -> Minibatch:
    spread, mean = torch.std_mean(batch.advantages)
    return batch._replace(advantages=(batch.advantages - mean) / (spread.nan_to_num() + 1e-8))
