import itertools

import numpy as np
import pytest

from stoch_gait.gaits import GAITS, GaitClock

HOME = np.array([[0.12, 0.15, 0], [0.12, -0.15, 0], [-0.15, 0.15, 0], [-0.15, -0.15, 0]])
DT, LIFT = 0.002, 0.03


def paths(first, then, command=(0.2, 0.1, 0.5), seconds=3.0):
    """Return the feet's offsets and swing phases while `first` changes to `then`."""
    clock, gait = GaitClock([GAITS[first], GAITS[then]], 1), np.array([1])
    offsets, swings = [], []
    for _ in range(round(seconds / DT)):
        clock.advance(DT, gait, np.ones(1))
        offsets.append(clock.foot_offsets(HOME, np.array([command]), np.ones(1), LIFT)[0])
        swings.append(clock.swing[0])
    return np.array(offsets), np.array(swings)


@pytest.mark.parametrize("name", GAITS)
def test_stance_feet_move_with_the_ground_and_swing_feet_lift(name):
    offsets, swings = paths(name, name, seconds=2 / GAITS[name].frequency)
    planted = (swings[1:] == 0) & (swings[:-1] == 0)
    ground = -(np.array([0.2, 0.1, 0]) + np.cross([0, 0, 0.5], HOME))
    error = np.diff(offsets, axis=0) / DT - ground
    assert np.abs(error[planted]).max() < 1e-9
    assert planted.mean() == pytest.approx(GAITS[name].duty, abs=0.02)
    assert offsets[..., 2].max(axis=0) == pytest.approx(LIFT, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "lifted"),
    [
        ("trot", {(0, 3), (1, 2)}),
        ("pace", {(0, 2), (1, 3)}),
        ("bound", {(0, 1), (2, 3)}),
        ("walk", {(0,), (1,), (2,), (3,)}),
    ],
)
def test_a_change_of_gait_ends_in_that_gaits_footfalls(name, lifted):
    _, swings = paths("bound" if name == "trot" else "trot", name)
    middle = np.abs(swings[-500:] - 0.5) < 0.2
    assert {tuple(np.flatnonzero(legs)) for legs in middle} - {()} == lifted


@pytest.mark.parametrize(("first", "then"), list(itertools.permutations(GAITS, 2)))
def test_no_foot_jumps_while_the_gait_changes(first, then):
    offsets, _ = paths(first, then, seconds=1.5)
    assert np.abs(np.diff(offsets, axis=0)).max() / DT < 1.6
