import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from stoch_description.frames import Frame, compute_footprint

tilts = st.floats(-1.2, 1.2)


@given(tilts, tilts, st.floats(-np.pi, np.pi), st.floats(0, 1))
def test_the_footprint_is_level_on_the_ground_with_the_trunks_yaw(roll, pitch, yaw, height):
    trunk = Rotation.from_euler("xyz", (roll, pitch, yaw))
    x, y, z, w = trunk.as_quat()
    footprint = compute_footprint(Frame("base_link", "odom", (2.0, 3.0, height), (w, x, y, z)))
    assert trunk.apply(footprint.position) == pytest.approx((0, 0, -height), abs=1e-9)
    in_odom = trunk * Rotation.from_quat(np.roll(footprint.orientation, -1))
    assert in_odom.approx_equal(Rotation.from_euler("z", yaw))
