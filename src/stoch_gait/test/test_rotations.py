import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stoch_gait.rotations import cross, heading, matrix, roll_pitch, to_body, to_world

angles = st.tuples(st.floats(-3, 3), st.floats(-1.5, 1.5), st.floats(-3, 3))


@given(angles)
def test_rotations_agree_with_mujocos(euler):
    quaternion, turned, vector = np.empty(4), np.empty(3), np.array([1.0, 2.0, 3.0])
    mujoco.mju_euler2Quat(quaternion, np.array(euler), "XYZ")
    mujoco.mju_rotVecQuat(turned, vector, quaternion)
    rotation = matrix(quaternion)
    assert (*roll_pitch(rotation[2]), heading(rotation)) == pytest.approx(euler, abs=1e-9)
    assert to_world(rotation, vector) == pytest.approx(turned)
    assert to_body(rotation, turned) == pytest.approx(vector)
    assert cross(vector, turned) == pytest.approx(np.cross(vector, turned), abs=1e-12)
