import json
import re

import numpy as np
import pytest

from stoch_description.errors import StochError
from stoch_gait.trot import PUBLISHED_ACTION
from stoch_rl.policy import MAX_FILE_BYTES, SHIPPED, Policy, read_info


def test_the_published_policy_is_the_papers_action(robot):
    seen = np.random.default_rng(0).normal(size=(3, 13))
    np.testing.assert_allclose(Policy("published", robot).act(seen), [PUBLISHED_ACTION] * 3, 1e-6)


@pytest.mark.parametrize("name", ["trajectory", "velocity", "biped"])
def test_a_shipped_policy_says_how_it_was_trained(name):
    origin = read_info(name).origin
    assert origin.command.startswith(f"stoch train {name}")
    assert origin.seed == origin.settings["seed"]
    assert origin.steps >= origin.settings["steps"]


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.99])
def test_a_truncated_file_is_refused(robot, tmp_path, kept):
    content = (SHIPPED / "trajectory.onnx").read_bytes()
    (tmp_path / "cut.onnx").write_bytes(content[: int(kept * len(content))])
    with pytest.raises(StochError, match=r"cut\.onnx: .*truncated"):
        Policy(tmp_path / "cut.onnx", robot)


@pytest.mark.parametrize("name", ["published", "trajectory", "velocity", "biped"])
def test_damage_anywhere_in_a_file_is_refused(tmp_path, name):
    content = (SHIPPED / f"{name}.onnx").read_bytes()
    rng = np.random.default_rng(0)
    metadata_digits = [match.start() for match in re.finditer(rb"(?<=[.\d])\d(?=[,\d])", content)]
    damages = [(start, bytes(512)) for start in rng.integers(len(content) - 512, size=12)]
    flipped = [*rng.integers(len(content), size=12), *metadata_digits[-4:]]
    damages += [(start, bytes([content[start] ^ 1])) for start in flipped]
    for start, damage in damages:
        damaged = content[:start] + damage + content[start + len(damage) :]
        if damaged != content:
            (tmp_path / "damaged.onnx").write_bytes(damaged)
            with pytest.raises(StochError, match=r"damaged\.onnx: .*damaged"):
                read_info(tmp_path / "damaged.onnx")


def test_the_size_limit_admits_the_largest_network(robot):
    import torch

    from stoch_rl.tasks.catalogue import settings_for
    from stoch_rl.training.memory import MemoryActor

    largest = {"network": "lstm-attention", "hidden": [2048] * 8, "n_envs": 1}
    largest["memory"] = {"size": 1024, "window": 512, "heads": 1024}
    learner = settings_for("velocity", robot, changes={"learner": largest}).learner
    with torch.device("meta"):
        actor = MemoryActor(learner, inputs=100, outputs=13, ends=None)
    size = sum(tensor.nbytes for tensor in actor.state_dict().values())
    assert 128 * 2**20 < size < 0.9 * MAX_FILE_BYTES


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rate": 100}, r"loop rate \(Hz\) 200, but robot 'stoch2' has 100"),
        ({"trunk": {"side": 0.13}}, "geometry"),
        ({"leg": {"abduction_range": None}}, "joints fl_abduction"),
    ],
)
def test_another_robot_is_refused_by_name(robot, change, cause):
    with pytest.raises(StochError, match=cause):
        Policy("trajectory", robot.updated(change, "test"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "format 2; this version reads 1"),
        ({"delay_ticks": 1}, "delay"),
        ({"observation": {"x": 13}}, "observation"),
        ({"trot": None}, "action scales"),
        ({"task": "dance"}, "task is 'dance'"),
    ],
)
def test_mismatched_metadata_is_refused_by_name(robot, edited_policy, change, cause):
    with pytest.raises(StochError, match=cause):
        Policy(edited_policy(**change), robot)


def test_a_graph_that_does_not_fit_its_metadata_is_refused(robot, edited_policy):
    other = json.loads(Policy("velocity", robot).info.model_dump_json(exclude={"checksum"}))
    with pytest.raises(StochError, match="ports"):
        Policy(edited_policy(**other), robot)


def test_an_unknown_name_lists_the_shipped_ones(robot):
    with pytest.raises(StochError, match="biped, published, trajectory, velocity"):
        Policy("gallop", robot)
