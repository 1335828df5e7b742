import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stoch_description.kinematics import Kinematics
from stoch_description.robot import load_robot

ROBOT = load_robot()
KINEMATICS = Kinematics(ROBOT)
anywhere = st.floats(-1e5, 1e5)
near = st.tuples(st.floats(-0.5, 0.5), st.floats(-0.12, 0.12), st.floats(-0.26, -0.13))


def on_all_legs(target):
    return np.tile(target, (4, 1)).astype(float)


@pytest.mark.parametrize(
    ("foot", "motors"),
    [
        ((0, -0.22), (0.0816, 0.1974)),
        ((0, -0.18), (-0.1892, 0.2395)),
        ((0.04, -0.20), (0.1645, 0.5140)),
        ((-0.06, -0.20), (-0.2909, -0.2078)),
        ((0, -0.245), (0.2954, 0.2126)),
    ],
)
def test_inverse_kinematics_gives_the_known_angles(foot, motors):
    assert KINEMATICS.pose(foot)[0, 1:] == pytest.approx(motors, abs=1e-4)


@given(near)
def test_forward_undoes_inverse(target):
    target = KINEMATICS.clamp(on_all_legs(target))
    feet = KINEMATICS.feet(KINEMATICS.joint_angles(target))
    np.testing.assert_allclose(KINEMATICS.foot_targets(feet), target, atol=1e-9)


@given(near)
def test_jacobian_matches_finite_differences(target):
    angles, step = KINEMATICS.joint_angles(on_all_legs(target)), 1e-6
    columns = [KINEMATICS.feet(angles + d) - KINEMATICS.feet(angles - d) for d in step * np.eye(3)]
    expected = np.stack(columns, axis=-1) / (2 * step)
    np.testing.assert_allclose(KINEMATICS.jacobian(angles), expected, atol=1e-7)


@given(st.floats(-0.06, 0.06), st.floats(-0.23, -0.16), st.tuples(*[st.floats(-1, 1)] * 3))
def test_joint_rates_give_the_asked_foot_velocity(x, y, velocity):
    target, velocity, step = on_all_legs((0.1, x, y)), on_all_legs(velocity), 1e-7
    angles, rates, clamped = KINEMATICS.joint_targets(target, velocity)
    moved = KINEMATICS.joint_angles(target + step * velocity)
    assert not clamped.any()
    np.testing.assert_allclose(rates, (moved - angles) / step, atol=1e-4)


@given(st.tuples(anywhere, anywhere, anywhere))
def test_any_target_gives_safe_angles(target):
    angles, rates, _ = KINEMATICS.joint_targets(on_all_legs(target), np.ones((4, 3)))
    lowest, highest = ROBOT.joint_limits
    assert np.isfinite(rates).all()
    assert ((lowest <= angles) & (angles <= highest)).all()
    assert not ROBOT.leg.overreach(angles[:, 1], angles[:, 2]).any()
    # The safe zone of the robot's own firmware.
    foot = KINEMATICS.feet_in_plane(angles)[0]
    assert -0.245 - 1e-9 <= foot.imag <= -0.145 + 1e-9
    assert abs(foot.real) <= (-foot.imag - 0.01276) / 1.9737


def test_only_the_unreachable_leg_is_reported_and_held_still():
    target = on_all_legs((0, 0, -0.2))
    target[2] = (0, 0, 0)
    _, rates, clamped = KINEMATICS.joint_targets(target, np.ones((4, 3)))
    assert clamped.tolist() == [False, False, True, False]
    assert rates.any(axis=1).tolist() == [True, True, False, True]
