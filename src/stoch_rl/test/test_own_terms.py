import sys

import numpy as np
import pytest

from stoch_description.errors import StochError
from stoch_description.robot import load_robot
from stoch_rl.policy_info import TaskName
from stoch_rl.tasks.catalogue import make_task, settings_for

SLIPS = """
constant = 3
def raises(moment): return moment.speed
def scalar(moment): return moment.action.sum()
def nan(moment): return moment.action[:, 0] * float("nan")
"""


@pytest.mark.parametrize("task", TaskName)
def test_the_tutorials_term_joins_the_reward_of_any_task(workspace, monkeypatch, task):
    examples = workspace / "examples"
    monkeypatch.syspath_prepend(examples)
    robot = task.load_robot() if task is TaskName.BIPED else load_robot(examples / "kite.yaml")
    outcomes = []
    for config in ("default", examples / "kite_train.yaml"):
        played = make_task(robot, settings_for(task, robot, config), 3)
        played.reset(0)
        outcomes.append(played.step(np.full((3, played.action_size), 0.3)))
    plain, own = outcomes
    expected = -200 * played.dt * played.rig.trunk.velocity[:, 2] ** 2
    assert (expected < 0).all()
    np.testing.assert_allclose(own.terms["smooth_ride"], expected)
    np.testing.assert_allclose(own.reward, plain.reward + expected)


@pytest.mark.parametrize(
    ("name", "function", "message"),
    [
        ("mine", "absent:term", "No module named 'absent'; is its folder on PYTHONPATH"),
        ("mine", "slips:absent", "has no attribute 'absent'"),
        ("mine", "slips:constant", "is not a function"),
        ("mine", "slips:raises", r"slips.py, line 3: .*'speed'"),
        ("mine", "slips:scalar", "one number for each of 2 robots"),
        ("mine", "slips:nan", "NaN"),
        ("mine", "slips.py", "own_terms.mine.function"),
        ("slip", "slips:nan", "already has a term 'slip'"),
    ],
)
def test_a_faulty_term_is_named(robot, tmp_path, monkeypatch, name, function, message):
    (tmp_path / "slips.py").write_text(SLIPS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "slips", raising=False)

    def step():
        changes = {"own_terms": {name: {"function": function}}}
        task = make_task(robot, settings_for("velocity", robot, changes=changes), 2)
        task.reset(0)
        task.step(np.zeros((2, task.action_size)))

    with pytest.raises(StochError, match=message):
        step()


IN_PLACE_TERMS = """
def overwrite(moment):
    for array in (*moment.trunk, *moment.joints, *moment.effort, *moment[4:]):
        array[:] = 1
    return moment.action[:, 0]

def compute_error_in_place(moment):
    error = moment.command
    error -= moment.trunk.velocity
    return error[:, 0]
"""


@pytest.mark.parametrize("task_name", TaskName)
def test_a_term_that_writes_to_its_moment_changes_neither_the_task_nor_other_terms(
    tmp_path, monkeypatch, task_name
):
    (tmp_path / "in_place_terms.py").write_text(IN_PLACE_TERMS)
    monkeypatch.syspath_prepend(tmp_path)
    own_terms = {
        "overwrite": {"function": "in_place_terms:overwrite", "weight": 0},
        "error": {"function": "in_place_terms:compute_error_in_place", "weight": 1},
    }
    robot = task_name.load_robot()
    plain, custom = (
        make_task(robot, settings_for(task_name, robot, changes=changes), 2)
        for changes in ({}, {"own_terms": own_terms})
    )
    plain.reset(0)
    custom.reset(0)
    for _ in range(3):
        command = plain.command.copy()
        action = np.full((2, plain.action_size), 0.3)
        reward = plain.step(action).reward
        error = plain.dt * (command - plain.rig.trunk.velocity)[:, 0]
        np.testing.assert_allclose(custom.step(action).reward, reward + error)
        np.testing.assert_array_equal(custom.observe(), plain.observe())
