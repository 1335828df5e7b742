"""Explicit nulls, implausible values and reset options."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from stoch_description.errors import StochError
from stoch_description.robot import load_robot
from stoch_description.yaml_file import read_yaml
from stoch_rl.policy_info import TaskName
from stoch_rl.tasks.catalogue import PRESETS, make_task, settings_for
from stoch_rl.tasks.environment import StochEnv
from stoch_rl.tasks.randomisation import Randomisation
from stoch_rl.training.vector_env import BatchEnv


def load_config(text, task="velocity"):
    path = Path("config.yaml")
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return settings_for(task, TaskName(task).load_robot(), path)


def assert_null_round_trips(settings, *keys):
    """Assert that the dump has null at `keys`, and reads back both whole and as overrides."""
    assert load_config(pickle.loads(pickle.dumps(settings)).to_yaml(), settings.task) == settings
    assert type(settings).load(Path("config.yaml")) == settings
    values = read_yaml(Path("config.yaml"))
    for key in keys:
        values = values[key]
    assert values is None


@pytest.mark.parametrize("key", sorted(Randomisation.model_fields.keys() - {"push_interval"}))
def test_null_disables_one_kind_of_randomisation(robot, key):
    settings = load_config(f"randomisation: {{{key}: null}}")
    expected = dict(settings_for("velocity", robot).randomisation)
    assert expected[key] != getattr(Randomisation(), key)
    assert dict(settings.randomisation) == expected | {key: getattr(Randomisation(), key)}
    assert_null_round_trips(settings, "randomisation", key)


@pytest.mark.parametrize("task", TaskName)
def test_null_disables_all_randomisation_and_an_empty_heading_changes_nothing(task):
    settings = load_config("Randomisation: ~", task)
    assert settings.randomisation == Randomisation()
    assert_null_round_trips(settings, "randomisation")
    defaults = settings_for(task, task.load_robot())
    assert load_config("randomisation:\n  push:\nreward:\n  # fall: 1\n", task) == defaults


def test_null_disables_gaits_and_reward_terms(robot):
    settings = load_config(
        "{planner: {gaits: {Bound: null, trot: null}}, reward: {alive: null},"
        " own_terms: {unused: null}}"
    )
    assert list(settings.planner.gaits) == ["walk", "pace"]
    assert_null_round_trips(settings, "planner", "gaits", "bound")
    assert_null_round_trips(settings, "reward", "alive")
    env = StochEnv(settings, robot)
    terms = env.step(np.zeros(13))[4]
    assert terms["alive"] == 0
    assert "unused" not in terms


@pytest.mark.parametrize(
    ("task", "text", "message"),
    [
        ("velocity", "learner: null", "learner: it cannot be disabled"),
        ("velocity", "reward: null", "reward: it cannot be disabled"),
        ("velocity", "planner: {commands: null}", "commands: it cannot be disabled"),
        ("velocity", "planner: {gaits: null}", "gaits: it cannot be disabled"),
        ("velocity", "planner: {gaits: {bund: null}}", "no gait 'bund'"),
        ("velocity", "steps:", "steps has no value"),
        ("velocity", "randomisation: {push: off}", "write null"),
        ("trajectory", "randomisation: {slope: {most: 10}}", "no effect while its share is 0"),
        ("velocity", "randomisation: {slope: {most: 0.47}}", "most is 0.47, .* degrees"),
        ("velocity", "randomisation: {slope: {most: 60}}", "degrees"),
        ("velocity", "randomisation: {payload: {most: 500}}", "kilograms"),
        ("velocity", "randomisation: {push: {most: 3000}}", "newtons"),
        ("velocity", "randomisation: {roughness: {most: 0.3}}", "metres"),
        ("velocity", "randomisation: {trunk_mass: [80, 100]}", "trunk_mass .* a factor"),
        ("biped", "randomisation: {trunk_mass: [80, 120]}", "trunk_mass.* .a factor"),
        ("velocity", "randomisation: {strength: [9, 12]}", "a factor"),
        ("velocity", "randomisation: {stiffness: [40, 60]}", "a factor"),
        ("velocity", "randomisation: {extra_delay: 15}", "extra_delay is 15, .*seconds"),
        ("velocity", "randomisation: {push_interval: [1200, 3000]}", "seconds"),
        ("velocity", "randomisation: {sensors: {velocity_noise: 3}}", "m/s"),
        ("velocity", "randomisation: {friction: [0,5, 1,5]}", "decimal point"),
        ("velocity", "planner: {smoothing: 35}", "seconds"),
        ("velocity", "planner: {rate: 500}", "Hz"),
        ("velocity", "planner: {commands: {forward: 6}}", "m/s"),
        ("trajectory", "planner: {w_unit: 3}", "metres"),
        ("trajectory", "planner: {alpha_unit: 5}", "radians"),
        ("biped", "planner: {gait: {lift: 2.5}}", "lift is 2.5, .* metres"),
    ],
)
def test_an_invalid_override_is_refused_with_its_cause(task, text, message):
    with pytest.raises(StochError, match=message):
        load_config(text, task)


@pytest.mark.parametrize("name", ["kite", "big_stoch"])
def test_every_preset_is_a_plausible_config_for_the_example_robots(workspace, name):
    robot = load_robot(workspace / "examples" / f"{name}.yaml")
    for task in ("trajectory", "velocity"):
        for preset in PRESETS[task]:
            expected = settings_for(task, robot, preset)
            assert settings_for(task, robot, changes=expected.model_dump()) == expected


def test_stored_settings_load_without_the_plausibility_checks(robot):
    stored = settings_for("velocity", robot).updated({"planner": {"smoothing": 2}}, "test")
    Path("settings.yaml").write_bytes(stored.to_yaml())
    assert type(stored).load(Path("settings.yaml")) == stored


def test_reset_options_hold_for_one_episode(robot):
    env = StochEnv(settings_for("velocity", robot, changes={"command_time": 0.02}))
    command = np.array([0.1, 0, 0.2])
    options = {"command": command, "gait": "Pace", "slope": -10, "payload": 9, "friction": 0.9}
    env.reset(seed=0, options=options)
    for _ in range(15):
        env.step(np.zeros(13))
    task = env.task
    np.testing.assert_allclose(task.command[0], command)
    np.testing.assert_allclose(task.rig.simulation.up[0], (-0.1736, 0, 0.9848), atol=1e-4)
    assert (task.gait[0], task.rig.friction[0]) == (2, 0.9)
    assert task.rig.simulation.mass[0] == pytest.approx(13, abs=0.3)
    env.reset()
    for _ in range(15):
        env.step(np.zeros(13))
    assert not np.allclose(task.command[0], command)
    assert task.rig.simulation.mass[0] < 10


def test_a_batch_takes_the_same_reset_options_for_all_robots(robot):
    env = BatchEnv(make_task(robot, settings_for("trajectory", robot), 2))
    env.set_options({"payload": 1})
    env.reset()
    np.testing.assert_allclose(env.task.rig.simulation.mass, 5)
    env.set_options([{"payload": 1}, {"payload": 2}])
    with pytest.raises(StochError, match="the same for all robots"):
        env.reset()


@pytest.mark.parametrize(
    ("task", "options", "message"),
    [
        ("velocity", {"slop": 5}, "did you mean 'slope'"),
        ("velocity", {"gait": "gallop"}, "not one of: trot, walk"),
        ("velocity", {"command": (2, 0, 0)}, "outside the gait's range"),
        ("velocity", {"roughness": 0.02}, "compiled into the model"),
        ("trajectory", {"command": (0.3, 0, 0)}, "only the velocity task"),
    ],
)
def test_a_reset_option_that_cannot_apply_is_refused(task, options, message):
    with pytest.raises(StochError, match=message):
        StochEnv(task).reset(options=options)
