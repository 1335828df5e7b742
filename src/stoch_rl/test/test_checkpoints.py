"""Resuming a run: its episode statistics, damaged checkpoints, and failures."""

import numpy as np
import pytest
import torch

from stoch_description.errors import StochError
from stoch_rl.tasks.catalogue import settings_for
from stoch_rl.training.checkpoints import list_checkpoints, read_latest_checkpoint, write_checkpoint
from stoch_rl.training.run import train
from stoch_rl.training.run_folder import RunFolder
from stoch_rl.training.trainer import Trainer

TINY_LEARNER = {"n_envs": 10, "n_steps": 5, "hidden": [8], "n_epochs": 1, "minibatches": 1}


def create_trainer(robot, **changes):
    changes = {"steps": 50, "episode_time": 1, "learner": TINY_LEARNER} | changes
    return Trainer(robot, settings_for("velocity", robot, changes=changes))


@pytest.mark.parametrize("has_episodes", [True, False])
def test_the_episode_reward_continues_across_a_resume(robot, tmp_path, has_episodes):
    """With `alive` as the only term, every whole episode of 1 s earns exactly its weight."""
    reward = dict.fromkeys(dict(settings_for("velocity", robot).reward)) | {"alive": 3}
    changes = {"reward": reward, "randomisation": None}
    changes["learner"] = TINY_LEARNER | {"n_envs": 100}  # One generation fills the window.
    first = create_trainer(robot, **changes | {"steps": 10_000})
    first.learn(lambda steps, reward: True)
    checkpoint = first.checkpoint()
    if not has_episodes:  # As version 0.1.0 wrote it.
        del checkpoint["episodes"], checkpoint["divergences"]
    write_checkpoint(tmp_path, checkpoint)
    resumed = create_trainer(robot, **changes | {"steps": 12_000})
    resumed.restore(read_latest_checkpoint(tmp_path))
    resumed.learn(lambda steps, reward: True)
    rewards = [episode_reward for _, _, episode_reward in resumed.curve]
    assert rewards[19:] == pytest.approx([3] * 5, rel=0.03)


def write_checkpoints(directory, steps):
    for step in steps:
        weights = torch.arange(1.0, 1000) + step
        write_checkpoint(directory, {"steps": step, "weights": weights})
    return list_checkpoints(directory)


def test_zeroed_bytes_anywhere_in_a_checkpoint_select_the_one_before(tmp_path, caplog):
    *_, newest = write_checkpoints(tmp_path, [1, 2])
    content = newest.read_bytes()
    for offset in range(0, len(content), 128):
        damaged = np.frombuffer(content, np.uint8).copy()
        damaged[offset : offset + 512] = 0
        newest.write_bytes(damaged.tobytes())
        caplog.clear()
        state = read_latest_checkpoint(tmp_path)
        assert torch.equal(state["weights"], torch.arange(1.0, 1000) + 1), offset
        assert f"{newest} is damaged; using step_000000000001.pt" in caplog.text


def test_a_flipped_directory_bit_in_the_archive_index_is_damage(tmp_path):
    *_, newest = write_checkpoints(tmp_path, [1, 2])
    content = bytearray(newest.read_bytes())
    content[content.rindex(b"archive/data/0") - 8] ^= 0x10
    newest.write_bytes(content)
    assert read_latest_checkpoint(tmp_path)["steps"] == 1


def test_damaged_checkpoints_never_displace_intact_ones(tmp_path):
    paths = write_checkpoints(tmp_path, [10, 20, 30, 40, 50, 60])
    for path in paths[1:]:
        path.write_bytes(b"")
    assert read_latest_checkpoint(tmp_path)["steps"] == 20
    assert [path.stem[-2:] for path in write_checkpoints(tmp_path, [21])] == ["20", "21"]
    assert len(list(tmp_path.glob("*.damaged"))) == 4


def test_a_run_without_an_intact_checkpoint_keeps_its_policy(robot, tmp_path):
    directory = RunFolder(tmp_path)
    trainer = create_trainer(robot)
    directory.write_setup(robot, trainer.settings, trainer.checkpoint())
    directory.policy.write_text("trained")
    (path,) = list_checkpoints(tmp_path / "checkpoints")
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(StochError, match="damaged, and no earlier checkpoint is intact"):
        train(trainer, directory, "test")
    path.unlink()
    with pytest.raises(StochError, match="would overwrite its policy"):
        train(trainer, directory, "test")
    assert directory.policy.read_text() == "trained"


def test_a_new_run_that_fails_before_its_first_update_leaves_an_empty_directory(robot, tmp_path):
    trainer = create_trainer(robot, reward={"alive": 1e38})
    with pytest.raises(StochError, match="diverged"), np.errstate(all="ignore"):
        train(trainer, RunFolder(tmp_path), "test")
    assert not list(tmp_path.iterdir())
