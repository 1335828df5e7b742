import numpy as np
import pytest
import torch
from stable_baselines3 import PPO
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from stoch_description.errors import Diverged, StochError
from stoch_rl.evaluation import evaluate
from stoch_rl.policy import Policy
from stoch_rl.tasks.catalogue import settings_for
from stoch_rl.training.ppo import ParallelPPO
from stoch_rl.training.run import adopt, train
from stoch_rl.training.run_folder import RunFolder
from stoch_rl.training.trainer import Trainer
from stoch_sim.conditions import Conditions, Trial

TINY = {"steps": 128, "learner": {"n_envs": 8, "n_steps": 8}}


def trained(path, robot, task, changes=TINY, config="default", **options):
    path.mkdir(exist_ok=True)
    trainer = Trainer(robot, settings_for(task, robot, config, changes))
    train(trainer, RunFolder(path), "test", **options)
    return trainer


@pytest.mark.parametrize(
    ("task", "config"),
    [("trajectory", "default"), ("trajectory", "paper"), ("velocity", "default")],
)
def test_the_exported_policy_equals_predict(robot, tmp_path, task, config):
    trainer = trained(tmp_path / "run", robot, task, config=config)
    with torch.no_grad():  # Large weights, so that the clipping is tested too.
        for weights in trainer.ppo.policy.parameters():
            weights += 0.1 * torch.randn_like(weights)
    trainer.export(tmp_path / "run/policy.onnx")
    size = trainer.env.observation_space.shape[0]
    seen = np.random.default_rng(0).normal(size=(200, size)).astype(np.float32)
    expected, _ = trainer.ppo.predict(seen, deterministic=True)
    actions = Policy(tmp_path / "run", robot).act(seen[:, : trainer.env.task.actor_size])
    assert expected.std() > 0.1
    np.testing.assert_allclose(actions, expected, atol=1e-5)


def test_the_shipped_velocity_policy_is_symmetric(robot):
    from stoch_rl.planners.symmetry import joined
    from stoch_rl.planners.velocity import ACTION_MIRROR, MIRRORS

    policy, (source, sign) = Policy("velocity", robot), joined(MIRRORS.values())
    seen = np.random.default_rng(0).normal(0, 0.5, (20, len(sign)))
    mirrored = ACTION_MIRROR.sign * policy.act(seen)[:, ACTION_MIRROR.source]
    np.testing.assert_allclose(policy.act(sign * seen[:, source]), mirrored, atol=1e-4)


def test_a_seed_repeats_a_run_and_another_seed_does_not(robot, tmp_path):
    runs = [
        trained(tmp_path / f"run{i}", robot, "velocity", TINY | {"seed": seed})
        for i, seed in enumerate((1, 1, 2))
    ]
    first, again, other = (run.ppo.policy.parameters_to_vector() for run in runs)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_one_thread_learns_the_same_as_two(robot):
    def weights(threads):
        torch.set_num_threads(threads)
        trainer = Trainer(robot, settings_for("velocity", robot, changes=TINY))
        trainer.learn(lambda steps, reward: True)
        assert torch.get_num_threads() == threads
        return trainer.ppo.policy.parameters_to_vector()

    before = torch.get_num_threads()
    try:
        np.testing.assert_allclose(weights(1), weights(2), atol=1e-4)
    finally:
        torch.set_num_threads(before)


def test_an_update_is_stable_baselines3s(robot):
    """Without symmetry and the gradient's clipping, one optimiser does what our two do."""
    learner = TINY["learner"] | {"max_grad_norm": 1e9, "ent_coef": 0.02, "minibatches": 1}
    settings = settings_for("trajectory", robot, changes={"learner": learner})
    ours, stock = (Trainer(robot, settings).ppo for _ in range(2))
    _, callback = ours._setup_learn(1000)
    ours.collect_rollouts(ours.env, callback, ours.rollout_buffer, ours.n_steps)
    stock._setup_learn(1000)
    stock.rollout_buffer, stock.vf_coef, policy = ours.rollout_buffer, 1.0, stock.policy
    policy.optimizer = torch.optim.Adam(policy.parameters(), eps=1e-5)
    policy.share_features_extractor = False
    before = policy.parameters_to_vector()
    ours.train()
    PPO.train(stock)
    assert np.abs(policy.parameters_to_vector() - before).max() > 0.01
    np.testing.assert_allclose(
        ours.policy.parameters_to_vector(), policy.parameters_to_vector(), atol=1e-4
    )


def test_a_rollout_is_stable_baselines3s(robot):
    learner = TINY["learner"] | {"n_steps": 12, "initial_std": 1}
    changes = {"learner": learner, "episode_time": 2}
    buffers = []
    for collect in (ParallelPPO.collect_rollouts, PPO.collect_rollouts):
        ppo = Trainer(robot, settings_for("trajectory", robot, changes=changes)).ppo
        _, callback = ppo._setup_learn(1000)
        nets = ppo.policy.networks
        nets.forward = lambda seen, nets=nets: (nets.forward_actor(seen), nets.critic(seen))
        collect(ppo, ppo.env, callback, ppo.rollout_buffer, ppo.n_steps)
        buffers.append(vars(ppo.rollout_buffer))
    ours, stock = buffers
    assert ours["episode_starts"][1:].any()
    for name in ("observations", "actions", "episode_starts", "log_probs", "returns", "advantages"):
        np.testing.assert_allclose(ours[name], stock[name], atol=2e-3, err_msg=name)


def test_learning_that_blows_up_says_so(robot):
    settings = settings_for("trajectory", robot, changes=TINY | {"reward": {"distance": 1e38}})
    with pytest.raises(Diverged, match="learning diverged"), np.errstate(all="ignore"):
        Trainer(robot, settings).learn(lambda steps, reward: True)


def test_a_stopped_run_resumes_with_its_network_optimiser_and_curve(robot, tmp_path):
    path = tmp_path / "run"
    stopped = trained(path, robot, "trajectory", report=lambda steps, reward: False)
    resumed = Trainer(*RunFolder(path).read_setup("trajectory"))
    resumed.restore(RunFolder(path).read_checkpoint())
    assert stopped.steps == resumed.steps == 64
    states = [
        (ppo.policy.state_dict(), ppo.actor.state, ppo.critic.state)
        for ppo in (stopped.ppo, resumed.ppo)
    ]
    assert all(part.any() for part in resumed.ppo.actor.state)
    torch.testing.assert_close(*states, rtol=0, atol=0)
    train(Trainer(resumed.robot, resumed.settings), RunFolder(path), "again")
    assert Policy(path, robot).info.origin.command == "test && again"
    logged = EventAccumulator(str(path / "tensorboard")).Reload().Scalars("reward/distance")
    assert [event.step for event in logged] == [64, 128]
    assert {"reward.png", "foot_paths.png", "settings.yaml"} < {
        file.name for file in path.iterdir()
    }


def test_a_run_begins_from_anothers_network_and_records_both_commands(robot, tmp_path):
    first = trained(tmp_path / "first", robot, "trajectory")
    (tmp_path / "second").mkdir()
    settings = settings_for("trajectory", robot, changes=TINY | {"seed": 1})
    second = Trainer(robot, settings)
    adopt(second, RunFolder(tmp_path / "first"))
    assert np.array_equal(*(run.ppo.policy.parameters_to_vector() for run in (first, second)))
    train(second, RunFolder(tmp_path / "second"), "more")
    assert Policy(tmp_path / "second", robot).info.origin.command == "test && more"
    other = Trainer(robot, settings.updated({"learner": {"network": "lstm"}}, "test"))
    with pytest.raises(StochError, match="not of this task and size"):
        adopt(other, RunFolder(tmp_path / "first"))


def test_a_folder_is_never_shared_or_overwritten(tmp_path):
    folder = RunFolder(tmp_path / "run")
    with folder.claim(resume=False):
        folder.policy.write_text("precious")
        with pytest.raises(StochError, match="another run"), folder.claim(resume=True):
            pass
    with pytest.raises(StochError, match="not empty"), folder.claim(resume=False):
        pass
    assert folder.policy.read_text() == "precious"


def test_a_short_run_learns_to_walk_on_a_robot_of_other_dimensions(robot, tmp_path):
    leg = robot.leg.model_dump()
    lengths = ("upper", "lower", "crank", "rod", "rod_joint", "knee_pivot", "stand", "sit")
    bigger = {name: (np.array(leg[name]) * 1.2).tolist() for name in lengths}
    bigger["workspace"] = {"min_depth": 0.145 * 1.2, "max_length": 0.245 * 1.2}
    other = robot.updated({"mass": 5, "leg": bigger | {"abduction_range": None}}, "test")
    trained(tmp_path / "run", other, "trajectory", {"steps": 34_000})
    policy = Policy(tmp_path / "run", other)
    (walk,) = evaluate(other, policy, [Trial(Conditions(), 7)], policy.standard_command, 5)
    assert not walk.score.fell
    assert walk.score.distance > 5 * 0.25


def test_a_run_that_died_before_its_settings_were_written_begins_again(robot, tmp_path):
    folder, settings = RunFolder(tmp_path / "run"), settings_for("trajectory", robot)
    with folder.claim(resume=False):
        (folder.path / "settings.yaml").mkdir()  # So that the last write fails.
        with pytest.raises(StochError, match="cannot write"):
            folder.write_setup(robot, settings, {"steps": 0})
        (folder.path / "settings.yaml").rmdir()
    with folder.claim(resume=False):
        folder.write_setup(robot, settings)
    assert folder.read_setup("trajectory") == (robot, settings)
    assert folder.read_checkpoint() is None
