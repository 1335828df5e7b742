"""An operator for the emulated robot, who does just as told."""

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.kinematics import Kinematics
from stoch_description.robot import Robot
from stoch_hw import ics
from stoch_hw.emulators.devices import Devices
from stoch_hw.hardware_file import Hardware


class Hands:
    """For devices in lockstep, on a stand."""

    def __init__(self, devices: Devices) -> None:
        self._body = devices.body

    def pose(self, text: str, angles: Floats, nose_up: float = 0.0) -> None:
        """Hold the legs and the trunk."""
        assert self._body.stand
        self._body.held = angles
        self._body.stand.tilt((np.cos(nose_up / 2), 0.0, -np.sin(nose_up / 2), 0.0))
        for _ in range(2 * self._body.robot.ticks_per_imu_sample):
            self._body.step()

    def agrees(self, question: str) -> bool:
        """Let go, with the trunk level."""
        assert self._body.stand
        self._body.held = None
        self._body.stand.tilt((1.0, 0.0, 0.0, 0.0))
        return True

    def measure(self, text: str, leg: int, expected: float) -> float:
        """Return the true length, to the millimetre."""
        angles = self._body.simulation.joints.position[0]
        return round(float(abs(Kinematics(self._body.robot).feet_in_plane(angles)[leg])), 3)

    def wait(self, seconds: float) -> None:
        """In lockstep, time passes with the bus cycles."""


def miswired(robot: Robot, hardware: Hardware, seed: int) -> Hardware:
    """Return `hardware` with ids, signs, offsets and an IMU mounting drawn at random."""
    rng = np.random.default_rng(seed)
    servos = {
        joint: {"id": int(i), "sign": int(rng.choice([-1, 1])), "offset": rng.uniform(-0.5, 0.5)}
        for joint, i in zip(robot.joint_names, rng.permutation(ics.IDS), strict=False)
    }
    imu = {"port": hardware.imu.port, "mounting": rng.uniform(-1, 1, 3) * (np.pi, 1.5, np.pi)}
    return Hardware.parse(dict(hardware) | {"servos": servos, "imu": imu}, "the hidden wiring")
