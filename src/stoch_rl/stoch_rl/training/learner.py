"""The learner, set up from a run's settings."""

import numpy as np
import torch
from stable_baselines3.common.vec_env import VecEnv

from stoch_description.errors import StochError
from stoch_rl.tasks.settings import Network, TaskSettings
from stoch_rl.tasks.task import Task
from stoch_rl.training.networks import ActorCritic
from stoch_rl.training.ppo import ParallelPPO
from stoch_rl.training.recurrent import RecurrentActorCritic, SequencePPO


def check_device(device: str) -> None:
    """Refuse a torch device that this machine lacks."""
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise StochError(
            f"cannot train on '{device}': {str(error).splitlines()[0]:.120}"
        ) from error


def make_ppo(env: VecEnv, task: Task, settings: TaskSettings, device: str = "cpu") -> ParallelPPO:
    """Return a learner for `env`, whose robots all have the sizes and symmetry of `task`."""
    learner = settings.learner
    networks = {
        "learner": learner,
        "actor_size": task.actor_size,
        "critic_size": (env.observation_space.shape or (0,))[0],
        "action_size": task.action_size,
        "mirrors": task.mirrors,
    }
    rates = (learner.final_learning_rate, learner.learning_rate)
    recurrent = learner.network is not Network.MLP
    return (SequencePPO if recurrent else ParallelPPO)(
        RecurrentActorCritic if recurrent else ActorCritic,
        env,
        learning_rate=lambda remaining: float(np.interp(remaining, (0, 1), rates)),
        n_steps=learner.n_steps,
        batch_size=max(2, env.num_envs * learner.n_steps // learner.minibatches),
        n_epochs=learner.n_epochs,
        gamma=learner.gamma,
        gae_lambda=learner.gae_lambda,
        clip_range=learner.clip_range,
        ent_coef=learner.ent_coef,
        max_grad_norm=learner.max_grad_norm,
        policy_kwargs={"networks": networks, "log_std_init": float(np.log(learner.initial_std))},
        seed=settings.seed,
        device=device,
    )
