import numpy as np
import pytest

from stoch_gait.gyro_bias import GyroBias

BIAS = np.array([[0.02, -0.01, 0.015]])


def learnt(robot, spin=0.0, leg_rate=0.0, tremor=0.0):
    bias, rng = GyroBias(robot, 1), np.random.default_rng(0)
    for i in range(200):
        reading = BIAS + spin + tremor * np.sin(i) + rng.normal(0, robot.imu.gyro_noise, (1, 3))
        unbiased = bias.remove(reading, np.full((1, 4, 3), leg_rate * i / 100))
    return reading - unbiased


def test_the_bias_is_learnt_at_rest(robot):
    np.testing.assert_allclose(learnt(robot), BIAS, atol=6e-4)


def test_the_bias_is_learnt_while_the_trunk_trembles(robot):
    np.testing.assert_allclose(learnt(robot, tremor=0.02), BIAS, atol=1e-3)


@pytest.mark.parametrize("motion", [{"spin": 0.2}, {"spin": 0.01, "leg_rate": 0.3}])
def test_a_steady_motion_is_not_taken_for_bias(robot, motion):
    assert not learnt(robot, **motion).any()
