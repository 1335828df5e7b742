"""What a policy is run on, by default and when told otherwise."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from stoch_bringup.cli.evaluate import evaluate as run_evaluate
from stoch_bringup.cli.robustness import print_robustness
from stoch_bringup.graph import sim_graph
from stoch_bringup.options import RobotOptions, SimOptions
from stoch_bringup.scenario import Scoring
from stoch_description.errors import StochError
from stoch_gait.tally import Score
from stoch_rl import robustness
from stoch_rl.evaluation import evaluate
from stoch_rl.policy import Policy, read_info
from stoch_rl.robot_comparison import dump_robot
from stoch_sim.conditions import Conditions, Trial

RELEASED_RUN = Path(__file__).parent / "released" / "format_1" / "run"


@pytest.fixture
def ideal_policy(edited_policy):
    origin = {"command": "test", "settings": {"actuator": "ideal"}}
    return str(edited_policy("velocity", origin=origin))


def test_a_policy_runs_on_the_actuator_that_it_was_trained_with(ideal_policy, capsys):
    def get_cost(**options):
        run_evaluate([ideal_policy], duration=1, as_json=True, **options)
        return json.loads(capsys.readouterr().out)["cost_of_transport"]

    assert get_cost() == get_cost(actuator="ideal") != get_cost(actuator="servo")
    plant = sim_graph(SimOptions(policy=ideal_policy, fast=True)).nodes[-1]
    assert plant.parameters["actuator"] == "ideal"


def test_real_servos_under_a_policy_for_ideal_motors_get_a_warning(ideal_policy, capsys):
    RobotOptions(policy=ideal_policy).read()
    assert "actuator is servo, not ideal" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["run", "run/policy.onnx"])
def test_a_run_brings_its_own_robot(robot, edited_policy, capsys, name):
    other = robot.updated({"mass": 5, "trunk": {"side": 0.13}}, "test")
    run = shutil.copytree(RELEASED_RUN, Path("run"))
    (run / "robot.yaml").write_bytes(other.to_yaml())
    policy = edited_policy("velocity", geometry=other.geometry_digest, robot=dump_robot(other))
    policy.replace(run / "policy.onnx")
    assert Scoring(policy=name).read_any()[0] == other
    assert sim_graph(SimOptions(policy=name, fast=True)).robot == (run / "robot.yaml").resolve()
    assert not capsys.readouterr().err


@pytest.mark.parametrize("stores_robot", [True, False])
def test_the_values_that_differ_are_named(robot, edited_policy, capsys, stores_robot):
    policy = edited_policy(robot=dump_robot(robot)) if stores_robot else RELEASED_RUN
    assert (read_info(policy).robot is not None) == stores_robot
    changes = {"mass": 5, "motor": {"stiffness": 25}}
    Path("heavy.yaml").write_bytes(robot.updated(changes, "test").to_yaml())
    Scoring(policy=str(policy), robot="heavy.yaml").read_any()
    assert "mass is 5.0, not 4.0; motor.stiffness is 25.0, not 50.0" in capsys.readouterr().err

    changes |= {"trunk": {"side": 0.13}}
    Path("wide.yaml").write_bytes(robot.updated(changes, "test").to_yaml())
    with pytest.raises(StochError, match=r"geometry: trunk\.side is 0\.13, not 0\.115; train"):
        Scoring(policy=str(policy), robot="wide.yaml").read_any()


def test_calibrate_gives_a_released_policy_its_speed_and_a_checksum(stoch, robot):
    released = RELEASED_RUN.parent / "policies" / "trajectory.onnx"
    process = stoch("evaluate", released, "--calibrate", "new.onnx")
    assert (process.returncode, "has no measured range" in process.stderr) == (0, True)
    old, new = (Policy(path, robot) for path in (released, "new.onnx"))
    assert (old.info.checksum, len(new.info.checksum)) == (None, 64)
    assert (old.act(np.ones((1, 13))) == new.act(np.ones((1, 13)))).all()
    (walk,) = evaluate(robot, old, [Trial(Conditions(), 0)], old.standard_command, 12)
    assert new.standard_command[0] == pytest.approx(walk.score.mean_velocity[0], rel=0.1)
    assert "new.onnx exists" in stoch("evaluate", "velocity", "--calibrate", "new.onnx").stderr


def test_the_robustness_table_runs_on_the_seeds_that_seed_selects(monkeypatch):
    fallen = Score(True, 0, 0, 0, (0, 0, 0), None)
    batches = []
    monkeypatch.setattr(
        robustness, "make_loop", lambda robot, policy, trials, _: batches.append(trials)
    )
    monkeypatch.setattr(robustness, "walk", lambda *arguments, **options: [fallen] * 10)
    for seed in (0, 1):
        print_robustness([Scoring(seed=seed)], quick=True, plot=None, as_json=True)
    assert [trial.seed for trials in batches for trial in trials] == list(range(1000, 1020))
