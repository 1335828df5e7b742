"""An IMU that another node publishes, with the driver on emulated servos."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from sensor_msgs.msg import Imu

from stoch_bringup.composed import create_node
from stoch_bringup.options import RobotOptions
from stoch_bringup.robot_graph import robot_graph
from stoch_gait.nodes import topics
from stoch_gait.nodes.messages import read_odometry, write_vector
from stoch_gait.rotations import from_roll_pitch_yaw, matrix
from stoch_hw.emulators.devices import Devices
from stoch_hw.emulators.ports import emulated_hardware
from stoch_hw.emulators.settings import Emulation
from stoch_sim.conditions import Conditions, Trial

MOUNTING = (3.0, 0.3, 1.6)


class ExternalImuRig:
    """The robot's graph in lockstep, and an IMU whose stamps are all zero."""

    def __init__(self, bench, devices, frame_id, axes, stand):
        self.is_frozen = False
        self.simulation = devices.body.simulation
        self._body = devices.body
        self._frame_id = frame_id
        self._rotation = from_roll_pitch_yaw(*axes)
        self._rng = np.random.default_rng(0)
        options = RobotOptions(hardware="h.yaml", stand=stand, cmd=(0.3, 0, 0), duration=60)
        for spec in robot_graph(options).nodes[1:-1]:
            parameters = spec.parameters | {"lockstep": True}
            self.plant = bench.add(create_node(spec._replace(parameters=parameters)))
        self._publisher = bench.publisher(topics.IMU_RAW, lockstep=True)
        self._message = Imu()
        bench.probe(lockstep=True).subscribe(topics.JOINT_STATES, self._publish_reading)

    def _publish_reading(self, state):
        if not self.is_frozen:
            gyro, force = self._body.imu @ self._rotation + self._rng.normal(0, 0.002, (2, 3))
            self._message.header.frame_id = self._frame_id
            write_vector(self._message.angular_velocity, gyro)
            write_vector(self._message.linear_acceleration, force)
        for _ in range(self._rng.integers(1, 4)):
            self._publisher.publish(self._message)


@pytest.fixture
def create_rig(bench, robot):
    with ExitStack() as stack:

        def create(frame_id, axes=(0, 0, 0), mounting=(0, 0, 0), stand=True):
            imu = {"port": None, "mounting": mounting}
            hardware = emulated_hardware().updated({"imu": imu}, "test")
            Path("h.yaml").write_bytes(hardware.to_yaml())
            wiring = hardware.updated({"imu": {"mounting": (0, 0, 0)}}, "test")
            devices = Devices(robot, wiring, Emulation(), Trial(Conditions(), 0), lockstep=True)
            return ExternalImuRig(bench, stack.enter_context(devices), frame_id, axes, stand)

        yield create


def assert_walks_upright(bench, rig):
    estimates = bench.record(topics.ODOM, lockstep=True)
    bench.until(lambda: rig.plant.guard.cause or rig.simulation.trunk.position[0, 0] > 0.4)
    assert not rig.plant.guard.cause
    estimate = read_odometry(estimates[-1])
    assert matrix(estimate.orientation) == pytest.approx(rig.simulation.trunk.rotation, abs=0.06)
    assert estimate.position == pytest.approx(rig.simulation.trunk.position, abs=0.06)


def test_an_imu_in_the_trunks_axes_works_on_any_clock_and_is_monitored(bench, create_rig):
    rig = create_rig("imu_link")
    assert_walks_upright(bench, rig)
    rig.is_frozen = True
    frozen_tick = rig.plant.ticks
    bench.until(lambda: rig.plant.guard.cause)
    assert rig.plant.guard.cause == "the IMU is frozen"
    assert rig.plant.ticks - frozen_tick == pytest.approx(15, abs=3)


def test_the_hardware_files_mounting_rotates_it(bench, create_rig):
    assert_walks_upright(bench, create_rig("imu", axes=MOUNTING, mounting=MOUNTING))


def test_its_frame_is_looked_up_in_the_static_transforms(bench, create_rig):
    rig = create_rig("imu", axes=MOUNTING)
    # As from tf_static, whose message type the wheels lack.
    rotation = from_roll_pitch_yaw(*MOUNTING)
    rig.plant.external_imu.rotations.add_transform("base_link", "imu", rotation)
    assert_walks_upright(bench, rig)


def test_an_unknown_frame_is_a_fault_that_names_it(bench, create_rig):
    rig = create_rig("imu", axes=MOUNTING, stand=False)
    bench.until(lambda: rig.plant.guard.cause)
    assert "no static transform joins the IMU's frame 'imu' to base_link" in rig.plant.guard.cause
    assert rig.plant.external_imu.take() is None
