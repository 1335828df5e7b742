"""Checks of the devices that power no servo, and let none go."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np

from stoch_description.errors import StochError
from stoch_description.robot import Robot
from stoch_gait.tally import G
from stoch_hw import bno055, ics
from stoch_hw.hardware_file import Hardware
from stoch_hw.ics import Register
from stoch_hw.servos import Servos


def check_servos(robot: Robot, hardware: Hardware) -> str:
    """Return what the servos are like, or raise what is wrong with them."""
    servos = Servos(robot, hardware)
    with closing(servos.bus) as bus:
        cycle = servos.time_cycle()
        servos.check_fit(cycle)
        for _ in robot.joint_names:
            servos.poll(until=0)
        if servos.problem:
            raise StochError(servos.problem)
        first = next(iter(hardware.wiring(robot).values())).id
        version = 3.5 if bus.insist(ics.read(first, Register.ANGLE)) is None else 3.6
    return (
        f"{len(robot.joint_names)} answer, ICS {version}, {'with' if bus.echo else 'no'} echo; a"
        f" cycle takes {1000 * cycle:.1f} ms; the hottest is {servos.temperatures.max():.0f} °C"
    )


def check_imu(hardware: Hardware) -> str:
    """Return what the IMU is like, or raise what is wrong with it."""
    if not hardware.imu.port:
        return "not checked: another node publishes imu/data_raw"
    with closing(bno055.Bno055(hardware.imu.port)) as imu:
        readings = np.array(list(_readings(imu)))
    if len(readings) < 20 or not np.ptp(readings, axis=0).any():
        raise StochError("the BNO055 is there, but its readings are missing or frozen")
    gravity = float(np.linalg.norm(np.median(readings[:, 1], axis=0)))
    if abs(gravity - G) > 0.1 * G:
        raise StochError(f"the BNO055 reads {gravity:.1f} m/s² at rest, not gravity")
    return f"a BNO055, which reads {gravity:.2f} m/s²"


def _readings(imu: bno055.Bno055) -> Iterator[np.ndarray]:
    return (reading for _ in range(40) if (reading := imu.motion()) is not None)
