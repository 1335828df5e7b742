import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from stoch_gait.commands import ONE_SPEED, Abilities, CommandRange
from stoch_gait.driver import Driver

RANGE = CommandRange()
DEADBAND = (0.03, 0.03, 0.08)
STEERABLE = Abilities(
    commands=RANGE, gaits={"trot": 1, "walk": 0.35}, stop_ticks=1, deadband=DEADBAND
)
PLANAR = STEERABLE.updated({"commands": {"sideways": 0}}, "test")
FIXED_SPEED = Abilities(
    commands=ONE_SPEED.scale(0.055),
    gaits={"trot": 1},
    stop_ticks=1,
    deadband=DEADBAND,
    fixed_speed=True,
)


@given(arrays(float, 3, elements=st.floats(allow_nan=False, allow_infinity=False)))
def test_any_command_is_scaled_into_the_range_along_its_own_direction(command):
    fitted = RANGE.fit(command)
    assert np.linalg.norm(fitted / RANGE.extent(fitted)) <= 1 + 1e-12
    if np.abs(command).max() > 1e-100:
        direction = command / np.abs(command).max()
        np.testing.assert_allclose(fitted / np.abs(fitted).max(), direction, atol=1e-12)


@pytest.mark.parametrize("command", [(0.5, 0, 0), (-0.25, 0, 0), (0, -0.15, 0), (0.3, 0.1, 1)])
def test_a_command_in_range_is_left_alone(command):
    assert RANGE.fit(np.array(command)).tolist() == list(command)


def test_an_axis_that_the_policy_lacks_is_dropped():
    planar = CommandRange(sideways=0)
    assert planar.fit(np.array([0.3, 0.2, 0.5])).tolist() == [0.3, 0, 0.5]


@pytest.mark.parametrize("abilities", [STEERABLE, PLANAR, FIXED_SPEED])
def test_an_accepted_command_is_neither_much_faster_nor_in_another_direction(abilities):
    rng = np.random.default_rng(0)
    commands = rng.normal(size=(20_000, 3)) * 10 ** rng.uniform(-3, 0.5, (20_000, 3))
    fitted = abilities.fit(commands, None)
    moving = fitted.any(axis=1)
    assert 500 < moving.sum() < 19_000
    asked = commands[moving] / DEADBAND
    made = fitted[moving] / DEADBAND
    factor = np.abs(made).max(axis=1) / np.abs(asked).max(axis=1)
    assert factor.max() <= 1.2
    deviation = np.abs(made / factor[:, None] - asked).max(axis=1)
    assert (deviation <= np.maximum(0.1 * np.abs(asked).max(axis=1), 1)).all()
    assert (np.abs(asked).max(axis=1) >= 1).all()


@pytest.mark.parametrize(
    ("abilities", "command", "expected"),
    [
        (FIXED_SPEED, (0.3, 0, 0), "at 0.55 m/s, and needs a forward command of at least 0.458"),
        (FIXED_SPEED, (1, 0, 0), "scaled into the policy's range: [0.55 "),
        (STEERABLE, (0.002, 0, 0), "inside the policy's deadband"),
        (PLANAR, (0.1, 0.1, 0), "gait 'trot' of the policy cannot follow sideways"),
    ],
)
def test_a_changed_command_is_explained(abilities, command, expected):
    assert expected in abilities.describe_fit(np.array(command), None)


@pytest.mark.parametrize(
    ("abilities", "gait", "axes"),
    [
        (STEERABLE, "walk", (0, 1 / 6, 0)),
        (STEERABLE, "trot", (1, 1, 1)),
        (FIXED_SPEED, None, (1 / 6, 0, 1)),
    ],
)
def test_any_key_press_gives_a_command_that_is_accepted_unchanged(abilities, gait, axes):
    command = abilities.convert_manual_input(np.array(axes), gait)
    assert command.any()
    assert (abilities.fit(command, gait) == command).all()


def test_a_script_repeats_until_cmd_vel_takes_over_and_then_silence_stops():
    driver = Driver(np.array([[0.2, 1, 0, 0], [0.1, 2, 0, 0]]), rate=10)
    assert driver.tick(upright=False)[0] == 0
    assert [driver.tick(upright=True)[0] for _ in range(5)] == [1, 1, 2, 1, 1]
    assert driver.hear(np.array([3.0, 0, 0]))
    assert not driver.hear(np.array([np.nan, 0, 0]))
    assert [driver.tick(upright=True)[0] for _ in range(7)] == [3, 3, 3, 3, 3, 0, 0]
