"""The fault table. Each row runs the driver on emulated devices, and reads the bytes on the bus."""

import numpy as np
import pytest
from sensor_msgs.msg import JointState

from stoch_description.kinematics import Kinematics
from stoch_description.robot import JOINTS
from stoch_hw.emulators.settings import Emulation, Trouble
from stoch_hw.hardware_file import TEMPLATE, Hardware


@pytest.fixture
def walking(emulated, bench):
    run = emulated(stand=True, cmd=(0.3, 0, 0)).reach("walking")
    run.run(0.5)
    run.devices = bench.nodes["emulator"].devices
    return run


def inject(run, kind, **how):
    run.devices.body.inject(kind, **how)
    return run.devices.body.ticks + 1


def cause(bench):
    return bench.nodes["supervisor"].health()["fault"]


def test_nothing_moves_until_stand_nor_walks_until_cmd_vel_has_been_zero(emulated, bench, bus_log):
    run = emulated(policy="trajectory").reach("limp")
    devices = bench.nodes["emulator"].devices
    run.drive(1.2, vx=0.5)
    assert not any(frame.request[0] < 0xA0 and frame.request[1] for frame in devices.log)
    assert bench.call("stand").success
    run.drive(2.5, vx=0.5)
    assert run.mode == "standing"
    assert bus_log(devices).steps.max() < 2 / 200
    run.drive(0.1)
    run.drive(1, vx=0.5)
    assert run.mode == "walking"
    run.run(1.2)
    assert run.mode == "standing"


def test_passing_glitches_are_ridden_out(walking, bench, bus_log):
    for kind in ("silent", "dropped_byte", "extra_byte", "corrupted_byte", "imu_corrupted"):
        for joint in ("fl_abduction", "bl_knee"):
            inject(walking, kind, lasts=0.025, joint=joint)
            walking.run(0.1)
    for kind in ("imu_frozen", "imu_silent"):
        inject(walking, kind, lasts=0.025)
        walking.run(0.1)
    walking.run(0.5)
    log, score = bus_log(walking.devices), bench.nodes["scorekeeper"].score
    log.assert_no_jump()
    assert (walking.mode, log.limp[1:].any(), score.fell) == ("walking", False, False)
    assert score.mean_velocity[0] > 0.2
    assert int(walking.sim.health()["bus_glitches"]) > 20


@pytest.mark.parametrize(
    ("kind", "said"),
    [
        (Trouble.SILENT, "no believable answer from fr_knee (id 1)"),
        (Trouble.DROPPED_BYTE, "no believable answer from fr_knee (id 1)"),
        (Trouble.HOT, "fr_knee (id 1) is overheating, at 85 °C"),
        (Trouble.IMU_FROZEN, "the IMU is frozen"),
        (Trouble.IMU_SILENT, "the IMU is silent"),
    ],
)
def test_a_lasting_fault_lowers_the_robot_and_nothing_resumes(walking, bench, bus_log, kind, said):
    began = inject(walking, kind, lasts=0.2, joint="fr_knee")
    walking.drive(1.8, vx=0.3)
    bus_log(walking.devices).assert_lowered_gently(after=began)
    assert (walking.mode, cause(bench)) == ("halted", said)


def test_a_stalled_servo_makes_the_robot_limp(walking, bench, bus_log):
    inject(walking, Trouble.JAMMED, joint="fl_knee")
    walking.drive(1, vx=0.3)
    log, jammed = bus_log(walking.devices), walking.sim.joints.position[0, 0, 2]
    straining = np.abs(log.angles[:, 2] - jammed) > 0.22
    log.assert_limp_at_once(after=log.ticks[~straining & ~log.limp][-1])
    assert bench.diagnostics("hardware_interface")["fault"] == "fl_knee is stalled"


def test_a_servo_that_jams_while_another_is_hot_loses_power_too(walking, bench, bus_log):
    inject(walking, Trouble.HOT, joint="fr_knee")
    walking.reach("halted")
    inject(walking, Trouble.JAMMED, joint="fl_knee")
    walking.run(1.5)
    log = bus_log(walking.devices)
    straining = np.abs(log.angles[:, 2] - walking.sim.joints.position[0, 0, 2]) > 0.22
    assert straining.any()
    log.assert_limp_at_once(after=log.ticks[~straining & ~log.limp][-1])


def test_services_are_refused_while_the_plant_lowers_the_robot(walking, bench):
    inject(walking, Trouble.IMU_SILENT, lasts=0.2)
    walking.reach("halted").run(0.3)
    assert "still lowering" in bench.call("clear_fault").message
    assert not bench.call("stand").success
    bench.until(lambda: walking.sim.guard.is_limp)
    walking.run(0.1)
    assert bench.call("clear_fault").success
    assert bench.call("stand").success
    walking.reach("standing")


def test_estop_makes_the_robot_limp_even_while_it_is_being_lowered(walking, bench, bus_log):
    inject(walking, Trouble.HOT)
    walking.reach("halted").run(0.2)
    bench.call("estop")
    called = walking.devices.body.ticks - 3
    walking.run(0.3)
    bus_log(walking.devices).assert_limp_at_once(after=called)


def test_after_a_fall_it_stands_only_once_cleared_and_righted(walking, bench, bus_log, robot):
    body = walking.devices.body
    inject(walking, Trouble.KNOCKED_OVER, lasts=0.01)
    bench.until(lambda: body.simulation.trunk.rotation[0, 2, 2] < np.cos(1.1))
    fell = body.ticks - 2
    walking.run(1)
    bus_log(walking.devices).assert_limp_at_once(after=fell)
    assert "fell" in bench.call("stand").message
    bench.call("clear_fault")
    walking.run(0.1)
    assert "tilted" in bench.call("stand").message
    batch, sitting = body.simulation.batch, Kinematics(robot).pose(robot.leg.sit)
    for _ in range(200):  # Someone lifts it, turns it upright, tidies its legs and puts it down.
        legs = body.simulation.joints.position
        body.simulation.pose_legs(np.arange(1), legs + 0.02 * (sitting - legs))
        x, y, z = body.simulation.trunk.rotation[0, 2]
        turning = 6 * np.arccos(z) * np.array([-y, x, 0]) / np.hypot(x, y)
        batch.qpos[0, 2], batch.qvel[0] = 0.3, (0, 0, 0, *turning, *[0] * 20)
        walking.run(0.005)
    batch.qpos[0, 2] = 0.2
    walking.run(1)
    assert bench.call("stand").success
    walking.reach("standing").run(0.5)
    assert (walking.mode, body.simulation.trunk.position[0, 2] > 0.225) == ("standing", True)
    bus_log(walking.devices).assert_no_jump()


def test_an_unplugged_adapter_leaves_the_servos_holding_until_cleared(walking, bench):
    devices = walking.devices
    inject(walking, Trouble.UNPLUGGED)
    walking.run(0.1)
    assert (walking.mode, "was unplugged" in cause(bench)) == ("halted", True)
    frames, held = len(devices.log), devices.body.targets.copy()
    devices.body.faults = []
    bench.until(lambda: not devices.body.troubles)
    walking.run(0.5)
    assert (len(devices.log), devices.body.stiffness.all()) == (frames, True)

    bench.call("clear_fault")
    while devices.body.stiffness.any():
        walking.run(0.005)
        assert np.abs(devices.body.targets - held).max() < 0.06
        held = devices.body.targets.copy()
    assert walking.mode == "halted"


def test_nan_commands_reach_no_servo(walking, bench, bus_log):
    tracker = bench.nodes["pd_tracker"]
    real, began = tracker._commands, walking.devices.body.ticks + 1

    class Spoiling:
        def publish(self, message):
            real.publish(JointState(header=message.header, name=JOINTS, position=[np.nan] * 12))

    tracker._commands = Spoiling()
    # No tick is answered now, so the test plays the plant's clock.
    bench.probe().every(0.002, walking.sim._cycle)
    walking.run(1.6)
    bus_log(walking.devices).assert_lowered_gently(after=began)
    assert int(bench.diagnostics("hardware_interface")["bad_joint_commands"]) > 10
    assert "no joint command" in walking.sim.health()["fault"]


def test_it_refuses_to_stand_on_a_leg_of_the_wrong_branch(emulated, bench, tmp_path):
    wiring = Hardware.load(TEMPLATE).updated({"servos": {"br_knee": {"offset": -1.6}}}, "test")
    (tmp_path / "e.yaml").write_bytes(Emulation(wiring=wiring, on_stand=True).to_yaml())
    emulated(emulator="e.yaml").reach("limp").run(0.1)
    assert bench.call("stand").message.startswith("br: on the wrong branch")
