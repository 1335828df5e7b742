import numpy as np
import pytest

from stoch_gait.rotations import from_roll_pitch_yaw
from stoch_hw.imu_alignment import StaticRotations

FIRST = from_roll_pitch_yaw(0.1, 0.2, 0.3)
SECOND = from_roll_pitch_yaw(3.0, -0.4, 1.5)
THIRD = from_roll_pitch_yaw(0.0, 0.7, -2.0)


def test_a_chain_may_pass_through_an_ancestor_of_base_link():
    rotations = StaticRotations()
    rotations.add_transform("mast", "imu", SECOND)
    rotations.add_transform("chassis", "mast", FIRST)
    assert rotations.find_rotation("imu") is None
    rotations.add_transform("chassis", "base_link", THIRD)
    assert rotations.find_rotation("imu") == pytest.approx(THIRD.T @ FIRST @ SECOND)


def test_the_urdfs_identity_does_not_replace_the_users_imu_link():
    rotations = StaticRotations()
    for frame in ("", "base_link", "imu_link"):
        assert rotations.find_rotation(frame) == pytest.approx(np.eye(3))
    rotations.add_transform("base_link", "imu_link", SECOND)
    rotations.add_transform("base_link", "imu_link", np.eye(3))
    assert rotations.find_rotation("imu_link") == pytest.approx(SECOND)


def test_a_cycle_of_frames_joins_nothing():
    rotations = StaticRotations()
    rotations.add_transform("a", "b", FIRST)
    rotations.add_transform("b", "a", FIRST.T)
    assert rotations.find_rotation("a") is None
