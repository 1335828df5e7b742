import numpy as np
import pytest
import torch

from stoch_gait.supervisor import Mode
from stoch_rl.closed_loop import ClosedLoop
from stoch_rl.planners.symmetry import joined
from stoch_rl.planners.velocity import ACTION_MIRROR, MIRRORS
from stoch_rl.policy import Policy
from stoch_rl.tasks.catalogue import settings_for
from stoch_rl.tasks.settings import Network
from stoch_rl.tasks.task import Outcome
from stoch_rl.training.layers import mirror_of
from stoch_rl.training.learner import make_ppo
from stoch_rl.training.memory import Episodes
from stoch_rl.training.trainer import Trainer
from stoch_rl.training.vector_env import BatchEnv
from stoch_sim.conditions import Conditions, Trial

WITH_MEMORY = [network for network in Network if network is not Network.MLP]
WINDOW = 5


def trainer_of(robot, network, task="velocity"):
    """Return a trainer whose actor has weights large enough for its memory to matter."""
    learner = {"network": network, "n_envs": 6, "n_steps": 20, "memory": {"window": WINDOW}}
    settings = settings_for(task, robot, changes={"episode_time": 1, "learner": learner})
    trainer = Trainer(robot, settings)
    with torch.no_grad():
        for weights in trainer.ppo.policy.networks.actor.parameters():
            (source, sign), noise = mirror_of(weights), 0.06 * torch.randn(weights.numel())
            weights += (noise + noise[source] * torch.tensor(sign)).view_as(weights)
    return trainer


@pytest.fixture(scope="module", params=WITH_MEMORY)
def exported(request, robot, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    trainer = trainer_of(robot, request.param)
    trainer.ppo.learn(240)  # Learning must keep the symmetry.
    trainer.export(folder / "policy.onnx")
    return trainer.ppo.policy.networks, Policy(folder, robot)


def test_stepping_the_policy_file_equals_the_training_pass(exported):
    networks, policy = exported
    networks.train()
    rng = np.random.default_rng(0)
    seen = rng.normal(0, 0.7, (60, 9, networks.actor_size)).astype(np.float32)
    first = rng.random((60, 9)) < np.linspace(0, 0.5, 9)
    memory, stepped, before = policy.blank_memory(9), [], []
    for step in range(60):
        memory[first[step]] = 0
        before.append(torch.tensor(memory))
        stepped.append(policy.act(seen[step], memory))
    for part in (np.s_[0:23], np.s_[23:60]):  # The second begins with a full memory.
        episodes = Episodes.of(torch.tensor(first[part]))
        actions, _ = networks.actor(torch.tensor(seen[part]), before[part.start], episodes)
        np.testing.assert_allclose(stepped[part], actions.detach().clamp(-1, 1), rtol=0, atol=1e-5)
    assert np.abs(policy.act(seen[-1], policy.blank_memory(9)) - stepped[-1]).max() > 0.01


def test_a_network_with_memory_is_symmetric(exported):
    _, policy = exported
    source, sign = joined(MIRRORS.values())
    memory = policy.blank_memory(2)
    for seen in np.random.default_rng(0).normal(0, 0.7, (12, len(sign))):
        action, image = policy.act(np.array([seen, sign * seen[source]]), memory)
        np.testing.assert_allclose(
            image, ACTION_MIRROR.sign * action[ACTION_MIRROR.source], 0, 1e-5
        )


def test_each_walk_begins_with_a_blank_memory(robot, exported, monkeypatch):
    _, policy = exported
    blank, act = [], policy.act
    monkeypatch.setattr(policy, "act", lambda x, m: blank.append(not m.any()) or 0 * act(x, m))
    loop = ClosedLoop(robot, policy, [Trial(Conditions(), 0)])
    loop.stand_up()
    for _ in range(2):
        for _ in range(20):
            loop.tick(policy.standard_command)
        while loop.supervisor.mode is not Mode.STANDING:
            loop.tick(np.zeros(3))
    assert blank[0]
    assert sum(blank) == 2


def test_attention_sees_its_window_and_nothing_else(robot):
    networks = trainer_of(robot, "attention").ppo.policy.networks
    seen = torch.randn(20, 2, networks.actor_size, requires_grad=True)
    first = torch.zeros(20, 2, dtype=torch.bool)
    first[11, 1] = True
    actions, _ = networks.actor(seen, torch.zeros(2, networks.memory_size), Episodes.of(first))
    actions[12].square().sum().backward()
    heeded = [row.nonzero().flatten().tolist() for row in seen.grad.abs().sum(dim=2).T]
    assert heeded == [list(range(13 - WINDOW, 13)), [11, 12]]


@pytest.mark.parametrize("network", WITH_MEMORY)
def test_learning_replays_a_rollout_as_it_was_acted(robot, network):
    ppo = trainer_of(robot, network, "trajectory").ppo
    _, callback = ppo._setup_learn(1000)
    for _ in range(2):
        ppo.collect_rollouts(ppo.env, callback, ppo.rollout_buffer, ppo.n_steps)
    assert ppo.rollout_buffer.memory.any()
    assert ppo.rollout_buffer.episode_starts[0].any()
    ppo.policy.set_training_mode(True)
    batches = list(ppo.rollout_buffer.get(ppo.batch_size))
    assert sum(len(batch.actions) for batch in batches) == 6 * 20
    for batch in batches:
        log_prob = ppo.policy.log_prob(ppo.policy.means(batch.observations), batch.actions)
        torch.testing.assert_close(log_prob, batch.old_log_prob, rtol=0, atol=1e-4)


class Recall:
    """An episode shows a sign on its first step, and then pays for repeating it."""

    n, action_size, actor_size, mirrors, length = 64, 1, 1, None, 5

    def __init__(self):
        self._rng, self._sign, self._age = np.random.default_rng(0), *np.zeros((2, self.n))

    def reset(self, seed=None, options=None):
        self.restart(np.arange(self.n))

    def restart(self, robots):
        self._sign[robots], self._age[robots] = self._rng.choice([-1, 1], len(robots)), 0

    def observe(self):
        return np.column_stack([self._sign * (self._age == 0), self._age])

    def step(self, action):
        reward = self._sign * action[:, 0] * (self._age > 0) * self.length / (self.length - 1)
        self._age += 1
        return Outcome(reward, self._age == self.length, np.zeros(self.n, bool), {"hit": reward})


@pytest.mark.parametrize("network", Network)
def test_only_a_network_with_memory_learns_to_recall(robot, network):
    learner = {"network": network, "n_steps": 13, "hidden": [16, 16], "memory": {"size": 8}}
    learner |= {"n_epochs": 3, "learning_rate": 0.01, "final_learning_rate": 0.01}
    settings = settings_for("trajectory", robot, changes={"learner": learner})
    env = BatchEnv(Recall())
    ppo = make_ppo(env, env.task, settings).learn(12_000)
    env.take_terms()
    ppo.learn(1600, reset_num_timesteps=False)
    hit = env.take_terms()["hit"]
    assert abs(hit) < 0.15 if network is Network.MLP else hit > 0.8
