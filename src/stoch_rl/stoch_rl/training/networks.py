"""The actor and the critic."""

from math import log, tau
from typing import Any

import torch
from stable_baselines3.common.policies import ActorCriticPolicy
from torch import Tensor, nn

from stoch_description.arrays import Flags
from stoch_rl.planners.symmetry import Mirror, kept
from stoch_rl.tasks.settings import Learner, Network
from stoch_rl.training.layers import mlp
from stoch_rl.training.memory import MemoryActor


class Networks(nn.Module):
    """The actor sees the first `actor_size` values of an observation; the critic sees them all."""

    actor: nn.Module

    def __init__(
        self,
        learner: Learner,
        actor_size: int,
        critic_size: int,
        action_size: int,
        mirrors: tuple[Mirror, Mirror] | None,
    ) -> None:
        super().__init__()
        self.latent_dim_pi, self.latent_dim_vf, self.actor_size = action_size, 1, actor_size
        actor_ends = critic_ends = None
        if mirrors:
            seen, action = mirrors
            actor_ends = (Mirror(seen.source[:actor_size], seen.sign[:actor_size]), action)
            critic_ends = (seen, kept([1]))
        hidden, activation = learner.hidden, learner.activation
        if learner.network is Network.MLP:
            actor = mlp([actor_size, *hidden, action_size], activation, actor_ends, gain=0.01)
            self.actor, self.memory_size = actor.extend([nn.Tanh()] * learner.squash), 0
        else:
            self.actor = MemoryActor(learner, actor_size, action_size, actor_ends)
            self.memory_size = self.actor.memory_size
        self.critic = mlp([critic_size, *hidden, 1], activation, critic_ends, gain=1.0)

    def forward_actor(self, observation: Tensor) -> Tensor:
        """Return the mean action."""
        return self.actor(observation[:, : self.actor_size])

    def forward_critic(self, observation: Tensor) -> Tensor:
        """Return the value."""
        return self.critic(observation)


class ActorCritic(ActorCriticPolicy):
    """Stable-baselines3's Gaussian policy, with `Networks` in place of its own layers."""

    def __init__(self, *args: Any, networks: dict[str, Any], **kwargs: Any) -> None:
        self._networks = networks
        super().__init__(*args, **kwargs)

    @property
    def networks(self) -> Networks:
        """The actor and the critic."""
        assert isinstance(self.mlp_extractor, Networks)
        return self.mlp_extractor

    def explore(self, observation: Tensor, first: Flags) -> tuple[Tensor, Tensor]:
        """Return a step's actions and log-probabilities. `first` marks new episodes."""
        means = self._step(observation, first)
        actions = means + self.log_std.exp() * torch.randn_like(means)
        return actions, self.log_prob(means, actions)

    def means(self, seen: Any) -> Tensor:
        """Return the mean action for each step of a minibatch."""
        return self.networks.forward_actor(seen)

    def values(self, seen: Any) -> Tensor:
        """Return the value of each step of a minibatch."""
        return self.networks.critic(seen).flatten()

    def log_prob(self, means: Tensor, actions: Tensor) -> Tensor:
        """Return the log of the Gaussian's density, at half the cost of torch's `Normal`."""
        squares = (actions - means).square() @ (-2 * self.log_std).exp()
        return -0.5 * squares - (self.log_std + log(tau) / 2).sum()

    def _step(self, observation: Tensor, first: Flags) -> Tensor:
        return self.networks.forward_actor(observation)

    def _build(self, lr_schedule: Any) -> None:
        networks = Networks(**self._networks)
        self.mlp_extractor = networks  # type: ignore[assignment]
        self.action_net, self.value_net = nn.Identity(), nn.Identity()  # type: ignore[assignment]
        self.log_std = nn.Parameter(torch.full((networks.latent_dim_pi,), self.log_std_init))
