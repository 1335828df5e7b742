"""`stoch doctor`."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from getpass import getuser
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from typer import Exit

from stoch_bringup.cli import options as o
from stoch_bringup.extras import EXTRAS, require
from stoch_description.errors import StochError


def doctor(
    policy: o.PolicyName = None,
    robot: o.RobotFile = None,
    hardware: o.HardwareFile = None,
    emulate: o.Emulate = False,
) -> None:
    """Check the install, the files, the ports and the devices. No servo is powered or let go."""
    from stoch_description.robot import load_robot
    from stoch_hw import checkup
    from stoch_hw.hardware_file import DEFAULT, Hardware, load_calibrated
    from stoch_rl.policy import DEFAULT as DEFAULT_POLICY
    from stoch_rl.policy import Policy

    failures = []

    def check(what: str, action: Callable[[], str]) -> bool:
        try:
            print(f"ok       {what}: {action()}")
        except StochError as error:
            print(f"PROBLEM  {what}: {error}")
            failures.append(what)
        return what not in failures

    model, path = load_robot(robot), hardware or DEFAULT.expanduser()
    check("ROS", _check_ros)
    check("extras", _check_extras)
    check("priority", _check_priority)
    check("policy", lambda: str(Policy(policy or DEFAULT_POLICY, model).path))
    with ExitStack() as stack:
        if emulate:
            wiring = _emulate(stack, model, hardware)
        elif not hardware and not path.exists():
            print(f"skipped  devices: there is no {path}; for a real robot, run `stoch calibrate`")
            raise Exit(bool(failures))
        else:
            check("calibration", lambda: str(load_calibrated(path, model) and path))
            wiring = Hardware.load(path)
        check("servos", lambda: checkup.check_servos(model, wiring))
        check("IMU", lambda: checkup.check_imu(wiring))
    raise Exit(bool(failures))


def _check_ros() -> str:
    require("rclpy")
    wheels = any(metadata.distributions(name="ros-rclpy"))
    if wheels and "/opt/ros/" in os.environ.get("AMENT_PREFIX_PATH", ""):
        raise StochError("the ROS wheels are beside a real ROS; delete .venv and run `make setup`")
    from stoch_gait.nodes.runtime import ros

    with ros(args=[]):
        source = "the community wheels" if wheels else os.environ.get("ROS_DISTRO", "elsewhere")
        return f"rclpy from {source}, on Python {sys.version.split()[0]}"


def _check_extras() -> str:
    absent = [
        extra for extra, (module, *_) in EXTRAS.items() if extra != "ros" and not find_spec(module)
    ]
    return (
        f"the robot needs none; not installed: {', '.join(absent)}" if absent else "all installed"
    )


def _check_priority() -> str:
    from stoch_gait.priority import CRITICAL, WATCHDOG, present, real_time

    with real_time(CRITICAL):
        if present():
            return "the loop may run in real time"
    return (
        "ordinary, so other programs can delay a tick; for real time, add the line"
        f" '{getuser()} - rtprio {WATCHDOG}' to /etc/security/limits.conf and log in again"
    )


def _emulate(stack: ExitStack, robot: Any, path: Path | None) -> Any:
    from stoch_hw.emulators.devices import Devices
    from stoch_hw.emulators.ports import emulated_hardware
    from stoch_hw.emulators.settings import Emulation
    from stoch_sim.conditions import Conditions, Trial

    wiring = emulated_hardware(path)
    stack.enter_context(Devices(robot, wiring, Emulation(), Trial(Conditions(), 0)))
    return wiring
