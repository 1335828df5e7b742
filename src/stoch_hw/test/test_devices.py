"""The drivers on pseudo-terminals."""

from contextlib import closing

import numpy as np
import pytest

from stoch_description.errors import StochError
from stoch_description.kinematics import Kinematics
from stoch_hw import checkup, ics
from stoch_hw.emulators.hands import Hands
from stoch_hw.emulators.settings import Trouble
from stoch_hw.hardware_file import TEMPLATE, Hardware, load_calibrated
from stoch_hw.imu_reader import ImuReader
from stoch_hw.joint_map import JointMap
from stoch_hw.servos import Servos


def moves(devices):
    return [frame for frame in devices.log if frame.request[0] & 0xE0 == ics.MOVE]


@pytest.mark.parametrize(
    ("version", "echo", "baud"), [(3.5, True, 1250000), (3.6, False, 625000), (3.5, True, 115200)]
)
def test_servos_are_set_up_limp_and_then_follow(robot, hardware, emulate, version, echo, baud):
    hardware = hardware.updated({"bus": {"baud": baud}, "servos": {"fl_hip": {"id": 0}}}, "test")
    devices = emulate(version=version, echo=echo, wiring=hardware, on_stand=True)
    servos = Servos(robot, hardware)
    with closing(servos.bus):
        assert (servos.bus.echo, moves(devices)) == (echo, [])
        servos.prepare()
        assert not devices.body.stiffness.any()
        assert all(list(registers.values()) == [60, 127] for registers in devices.servos.registers)
        goal = servos.joints.position + 0.2
        rates = []
        for _ in range(60):
            servos.exchange(goal)
            servos.poll(until=np.inf)
            rates.append(servos.joints.velocity)
    assert servos.joints.position == pytest.approx(goal, abs=0.01)
    assert np.sum(rates, axis=0) * robot.tick == pytest.approx(np.full_like(goal, 0.2), abs=0.01)
    assert servos.temperatures == pytest.approx([35] * 12, abs=1)


def test_a_reading_that_no_joint_could_reach_is_rejected(robot, hardware, emulate):
    devices = emulate(on_stand=True)
    servos = Servos(robot, hardware)
    with closing(servos.bus):
        servos.prepare()
        pose = servos.joints.position
        for _ in range(60):
            devices.body.inject(Trouble.CORRUPTED_BYTE, lasts=robot.tick, joint="br_knee")
            for _ in range(2):
                servos.exchange(pose)
                assert np.abs(servos.joints.position - pose).max() < 0.13
    assert servos.glitches > 30


@pytest.mark.parametrize("kind", [Trouble.CORRUPTED_BYTE, Trouble.EXTRA_BYTE])
def test_lasting_garbled_replies_are_a_fault_within_the_timeout(robot, hardware, emulate, kind):
    devices = emulate(on_stand=True)
    servos = Servos(robot, hardware)
    delays = []
    with closing(servos.bus):
        servos.prepare()
        for _ in range(10):
            devices.body.inject(kind, joint="br_knee")
            delays.append(0)
            while not servos.problem:
                servos.exchange(None)
                delays[-1] += robot.tick
            devices.body.faults = []
            while servos.problem:
                servos.exchange(None)
    assert 0.05 < np.median(delays) < 0.075
    assert max(delays) < 0.2


@pytest.mark.parametrize(
    ("truth", "cause"),
    [
        ({"bus": {"baud": 115200}}, "talk at 115200 baud, not 1250000"),
        ({"servos": {"bl_knee": {"id": 30}}}, r"no answer from bl_knee \(id 11\)"),
    ],
)
def test_wrong_wiring_is_named_before_any_move(robot, hardware, emulate, truth, cause):
    devices = emulate(wiring=hardware.updated(truth, "test"))
    with pytest.raises(StochError, match=cause):
        Servos(robot, hardware)
    assert not moves(devices)


def test_two_servos_with_one_id_are_named_before_any_move(robot, hardware, emulate):
    devices = emulate()
    devices.servos.ids[0] = devices.servos.ids[1]
    with pytest.raises(StochError, match=r"fl_abduction .* fl_hip .* the same id"):
        Servos(robot, hardware)
    assert not moves(devices)


def test_a_port_that_is_missing_or_in_use_is_named(robot, hardware, emulate):
    with pytest.raises(StochError, match="servos: it does not exist"):
        Servos(robot, hardware)
    emulate()
    with closing(Servos(robot, hardware).bus), pytest.raises(StochError, match="another program"):
        Servos(robot, hardware)


@pytest.mark.parametrize(
    ("latency", "baud", "cure"),
    [
        (0.001, 1250000, "use a UART"),
        (0.016, 1250000, "latency_timer to 1"),
        (0, 115200, "1250000 baud.* set rate to (100|50)"),
    ],
)
def test_a_bus_too_slow_for_the_loop_names_the_cure(
    robot, hardware, emulate, latency, baud, cure, monkeypatch
):
    monkeypatch.setattr("stoch_hw.servos.TIMING_PATIENCE", 0)
    hardware = hardware.updated({"bus": {"baud": baud}}, "test")
    devices = emulate(lockstep=False, latency=latency, wiring=hardware)
    with pytest.raises(StochError, match=f"too long for a 200 Hz loop.*{cure}"):
        checkup.check_servos(robot, hardware)
    assert not moves(devices)


def test_the_imu_reads_in_the_trunks_axes_however_it_is_mounted(robot, hardware, emulate):
    hardware = hardware.updated({"imu": {"mounting": [2.0, -0.7, 1.0]}}, "test")
    devices = emulate(wiring=hardware, on_stand=True)
    Hands(devices).pose("", np.zeros((4, 3)), nose_up=0.5)
    with closing(ImuReader(hardware.imu)) as imu:
        readings = [reading for _ in range(200) if (reading := imu.take()) is not None]
    spin, force = np.mean(readings, axis=0)
    assert len(readings) > 190  # Overruns are tried again.
    assert force == pytest.approx(9.81 * np.array([np.sin(0.5), 0, np.cos(0.5)]), abs=0.03)
    assert np.abs(spin).max() < 0.04


def test_a_trim_lengthens_its_leg_and_the_loop_does_not_see_it(robot, hardware):
    plain = JointMap(robot, hardware)
    trimmed = JointMap(robot, hardware.updated({"trims": {"fr": 0.01, "bl": -0.01}}, "test"))
    kinematics = Kinematics(robot)
    stand = kinematics.pose(robot.leg.stand).ravel()
    feet = kinematics.feet_in_plane(plain.angles(trimmed.counts(stand)).reshape(4, 3))
    assert feet == pytest.approx([-0.21j, -0.22j, -0.20j, -0.21j], abs=6e-4)
    assert trimmed.angles(trimmed.counts(stand)) == pytest.approx(stand, abs=4e-4)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("true", "false", "is not calibrated"),
        ("id: 5,", "id: 4,", "fl_hip and fl_knee both have id 4"),
        ("baud: 1250000", "baud: 9600", "baud is 9600"),
        ("  br_knee: {id: 7, sign: -1, offset: 0}\n", "", "no servo for br_knee"),
        ("fl_knee", "fl_kne", "did you mean 'fl_knee'"),
        ("id: 5, sign: 1, offset: 0", "id: 5, sign: 1, offset: 12", "radians"),
        ("fl: 0,", "fl: 5,", "trims.fl is 5"),
    ],
)
def test_a_bad_hardware_file_is_named(robot, tmp_path, old, new, cause):
    text = TEMPLATE.read_text().replace("calibrated: false", "calibrated: true")
    (tmp_path / "h.yaml").write_text(text.replace(old, new, 1))
    with pytest.raises(StochError, match=cause):
        load_calibrated("h.yaml", robot)


def test_a_hardware_file_survives_being_written(hardware, tmp_path):
    (tmp_path / "h.yaml").write_bytes(hardware.to_yaml())
    assert Hardware.load(tmp_path / "h.yaml") == hardware
