import numpy as np
import pytest

from stoch_description.errors import StochError
from stoch_gait.rotations import from_roll_pitch_yaw
from stoch_hw.calibration.procedure import calibrate
from stoch_hw.emulators.hands import Hands, miswired
from stoch_hw.emulators.settings import Trouble
from stoch_hw.hardware_file import Hardware, load_calibrated


@pytest.mark.parametrize(("seed", "mounting"), [(0, None), (1, [0.3, np.pi / 2, 0])])
def test_it_recovers_hidden_wiring(robot, hardware, emulate, tmp_path, seed, mounting):
    hidden = miswired(robot, hardware, seed)
    hidden = hidden.updated({"imu": {"mounting": mounting or hidden.imu.mounting}}, "test")
    devices = emulate(wiring=hidden, on_stand=True)
    calibrate(robot, hardware, Hands(devices), tmp_path / "h.yaml")
    found = load_calibrated("h.yaml", robot)
    for ours, true in zip(found.wiring(robot).values(), hidden.wiring(robot).values(), strict=True):
        assert (ours.id, ours.sign) == (true.id, true.sign)
        assert ours.offset == pytest.approx(true.offset, abs=np.radians(0.5))
    turn = from_roll_pitch_yaw(*found.imu.mounting).T @ from_roll_pitch_yaw(*hidden.imu.mounting)
    assert np.trace(turn) > 1 + 2 * np.cos(np.radians(0.5))
    assert not devices.body.stiffness.any()
    assert [path.name for path in tmp_path.iterdir()] == ["h.yaml"]


def test_a_leg_that_is_too_short_is_trimmed(robot, hardware, emulate, tmp_path):
    devices = emulate(
        wiring=hardware.updated({"servos": {"bl_hip": {"offset": -0.04}}}, "t"), on_stand=True
    )
    trims = calibrate(robot, hardware, Hands(devices), tmp_path / "h.yaml", by_hand=False).trims
    assert (trims.fl, trims.fr, trims.br) == (0, 0, 0)
    assert 0.004 < trims.bl < 0.009


def test_a_failed_check_leaves_it_limp_and_loses_nothing(robot, hardware, emulate, tmp_path):
    (tmp_path / "h.yaml").write_text("the old calibration")
    devices = emulate(on_stand=True, faults=[{"kind": Trouble.JAMMED, "at": 1, "joint": "fr_hip"}])
    with pytest.raises(StochError, match=r"fr_hip does not follow.*--check"):
        calibrate(robot, hardware, Hands(devices), tmp_path / "h.yaml")
    assert not devices.body.stiffness.any()
    assert (tmp_path / "h.yaml").read_text() == "the old calibration"
    assert not Hardware.load(tmp_path / "h.unchecked.yaml").calibrated


def test_a_joint_that_is_never_moved_is_named(robot, hardware, emulate, tmp_path):
    hands = Hands(emulate(on_stand=True))
    hands.pose = lambda text, angles: Hands.pose(hands, text, np.zeros((4, 3)))
    with pytest.raises(StochError, match="which servo turns with fl_abduction"):
        calibrate(robot, hardware, hands, tmp_path / "h.yaml")
