"""`stoch calibrate`."""

import time
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from stoch_bringup.cli import options as o
from stoch_description.errors import StochError


class Person:
    """The operator at the terminal."""

    def pose(self, text: str, angles: Any, nose_up: float = 0.0) -> None:
        """Wait for Enter."""
        typer.prompt(f"{text} Press Enter", default="", show_default=False)

    def agrees(self, question: str) -> bool:
        """Ask; the default is no."""
        return typer.confirm(question)

    def measure(self, text: str, leg: int, expected: float) -> float:
        """Ask for millimetres; Enter means no trim."""
        return float(typer.prompt(f"{text}, in mm", round(1000 * expected, 1), type=float)) / 1000

    def wait(self, seconds: float) -> None:
        """Sleep."""
        time.sleep(seconds)


def calibrate(
    hardware: Annotated[
        Path | None,
        Option(help="To write. Default: ~/.config/stoch/hardware.yaml.", metavar="FILE"),
    ] = None,
    robot: o.RobotFile = None,
    bus: Annotated[str | None, Option(help="Default: /dev/stoch_servos.", metavar="PORT")] = None,
    baud: Annotated[int | None, Option(help="Default: 1250000.", metavar="N")] = None,
    imu: Annotated[str | None, Option(help="Default: /dev/stoch_imu.", metavar="PORT|none")] = None,
    check: Annotated[
        Path | None, Option(help="Only check and trim this hardware file.", metavar="FILE")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace a calibration.")] = False,
    emulate: Annotated[
        bool, Option("--emulate", help="Emulated hands, on a robot wired at random.")
    ] = False,
    seed: Annotated[int, Option(help="With --emulate: decides it.", metavar="N", min=0)] = 0,
) -> None:
    """Find the servos' ids, signs and zeros and the IMU's mounting, check them, and trim."""
    from stoch_description.files import check_writable, writing
    from stoch_description.robot import load_robot
    from stoch_gait.interrupts import as_keyboard_interrupts
    from stoch_hw.calibration import procedure
    from stoch_hw.hardware_file import DEFAULT, TEMPLATE, Hardware

    if emulate and (not hardware or check):
        raise StochError("--emulate needs --hardware FILE, and no --check")
    path, model = hardware or DEFAULT.expanduser(), load_robot(robot)
    present = Hardware.load(path) if path.exists() else None
    if present and present.calibrated and not force:
        raise StochError(f"{path} holds a calibration; add --force to replace it")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    check_writable(path)
    changes: dict[str, Any] = {"bus": o.given({"port": bus, "baud": baud})}
    if imu:
        changes["imu"] = {"port": None, "mounting": [0] * 3} if imu == "none" else {"port": imu}
    start = Hardware.load(check) if check else present or Hardware.load(TEMPLATE)
    with as_keyboard_interrupts():
        if emulate:
            _calibrate_emulated(model, path, seed)
        else:
            procedure.calibrate(model, start.updated(changes, "options"), Person(), path, not check)
    print(f"Wrote {path}")


def _calibrate_emulated(robot: Any, path: Path, seed: int) -> None:
    from stoch_hw.calibration import procedure
    from stoch_hw.emulators.devices import Devices
    from stoch_hw.emulators.hands import Hands, miswired
    from stoch_hw.emulators.ports import emulated_hardware
    from stoch_hw.emulators.settings import Emulation
    from stoch_sim.conditions import Conditions, Trial

    ports = emulated_hardware()
    emulation = Emulation(on_stand=True, wiring=miswired(robot, ports, seed))
    with Devices(robot, ports, emulation, Trial(Conditions(), seed), lockstep=True) as devices:
        procedure.calibrate(robot, ports, Hands(devices), path)
