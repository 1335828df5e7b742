"""Files that a release wrote open in this version. `released/README.md` lists them."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from stoch_bringup.bags.reader import Bag
from stoch_description.biped import load_biped
from stoch_description.robot import load_robot
from stoch_description.settings import read_yaml
from stoch_hw.emulators.settings import Emulation
from stoch_hw.hardware_file import load_calibrated
from stoch_rl.policy import Policy, read_info

RELEASED = Path(__file__).parent / "released" / "format_1"


def copy_released(name):
    return shutil.copytree(RELEASED / name, Path(name))


def assert_contains(actual, expected):
    """Assert that every stored key has its stored value; a later version may add keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value)
    else:
        assert actual == expected


@pytest.mark.parametrize("name", ["trajectory", "velocity", "biped", "memory"])
def test_a_policy_computes_the_same_actions(name):
    path = RELEASED / "policies" / f"{name}.onnx"
    info = read_info(path)
    policy = Policy(path, info.task.load_robot())
    memory = policy.blank_memory(1)
    indices = np.arange(sum(info.observation.values()))
    actions = [policy.act(np.sin(indices + step)[None], memory) for step in range(3)]
    expected = json.loads(path.with_name("actions.json").read_text())[name]
    assert actions[-1][0] == pytest.approx(expected, abs=1e-6)
    assert bool(info.memory) == (name == "memory")


@pytest.mark.parametrize(
    ("name", "load_file"),
    [
        ("robot.yaml", load_robot),
        ("run/robot.yaml", load_robot),
        ("biped.yaml", load_biped),
        ("emulator.yaml", Emulation.load),
        ("hardware.yaml", lambda path: load_calibrated(path, load_robot())),
    ],
)
def test_a_settings_file_keeps_every_value(name, load_file):
    assert_contains(load_file(RELEASED / name).model_dump(mode="json"), read_yaml(RELEASED / name))


def test_the_geometry_digests_that_policies_hold_are_unchanged():
    assert load_robot(RELEASED / "robot.yaml").geometry_digest == "3b964b0a8573da4a"
    assert load_biped(RELEASED / "biped.yaml").geometry_digest == "4517f931717a0694"


def test_a_run_resumes_from_its_checkpoint(stoch):
    run = copy_released("run")
    process = stoch("train", "velocity", "--out", run, "--resume", "--steps", 192)
    assert process.returncode == 0, process.stderr
    origin = read_info(run).origin
    assert origin.steps == 192
    assert read_info(run).calibration.gaits["trot"].commands.forward < 0.5
    assert origin.command.startswith(f"{read_info(RELEASED / 'run').origin.command} && ")


def test_a_comparison_keeps_its_finished_runs(stoch):
    comparison = copy_released("comparison")
    run = comparison / "lstm" / "seed_0"
    options = ("--config", run / "settings.yaml", "--seeds", 1, "--steps", 64, "--network", "lstm")
    process = stoch("compare", "biped", "--out", comparison, "--json", *options)
    assert process.returncode == 0, process.stderr
    expected = json.loads((RELEASED / comparison / "comparison.json").read_text())["networks"]
    assert json.loads(process.stdout) == expected
    assert (run / "policy.onnx").read_bytes() == (RELEASED / run / "policy.onnx").read_bytes()


def test_a_study_extends_and_reports(stoch):
    study = copy_released("study")
    process = stoch("tune", "biped", "--study", study, "--trials", 3, "--jobs", 1)
    assert process.returncode == 0, process.stderr
    assert re.findall(r"trial (\d+): ", process.stderr) == ["2"]
    assert stoch("report", study).returncode == 0


def test_a_bag_reads_whole_and_replays(stoch):
    bag = Bag(RELEASED / "bag")
    metadata = (RELEASED / "bag" / "metadata.yaml").read_text()
    expected_count = int(re.search(r"message_count: (\d+)", metadata)[1])
    assert (bag.damage, sum(1 for _ in bag.records())) == ("", expected_count)
    assert stoch("replay", bag.path, "--rate", 10).returncode == 0
    differing = stoch("replay", bag.path, "--verify")
    assert "of 750 commands differ, the first at tick 153" in differing.stderr  # As it rises.
    assert "the bag is from another version of Stoch" in differing.stderr


def test_a_bag_reports(stoch):
    assert stoch("report", RELEASED / "bag", "--out", "page.html").returncode == 0
    speed = re.search(r"Mean speed<td>([\d.]+)", Path("page.html").read_text())[1]
    assert float(speed) == pytest.approx(0.137, abs=0.02)
