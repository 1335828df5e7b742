"""The whole calibration, and its file."""

from contextlib import ExitStack, closing
from pathlib import Path

from stoch_description.errors import StochError
from stoch_description.files import write_file
from stoch_description.robot import Robot
from stoch_hw import ics
from stoch_hw.bno055 import Bno055
from stoch_hw.calibration.by_hand import find_mounting, find_servos
from stoch_hw.calibration.on_stand import check_and_trim
from stoch_hw.calibration.operator import Operator
from stoch_hw.hardware_file import Hardware, Trims
from stoch_hw.servo_bus import open_bus


def calibrate(
    robot: Robot, given: Hardware, operator: Operator, path: Path, by_hand: bool = True
) -> Hardware:
    """Calibrate the devices on the ports of `given`, and write the result to `path`.

    A result that fails its check is kept beside `path`, which changes only on success.
    """
    draft = path.with_suffix(".unchecked.yaml")
    if by_hand:
        given = _by_hand(robot, given, operator)
        write_file(draft, given.to_yaml())
    try:
        trims = check_and_trim(robot, given, operator)
    except StochError as error:
        kept = f"; `stoch calibrate --check {draft}` goes on from here" if by_hand else ""
        raise StochError(f"{error}{kept}") from error
    hardware = given.model_copy(update={"trims": trims, "calibrated": True})
    write_file(path, hardware.to_yaml())
    if by_hand:
        draft.unlink()
    return hardware


def _by_hand(robot: Robot, given: Hardware, operator: Operator) -> Hardware:
    with ExitStack() as opened:
        imu = opened.enter_context(closing(Bno055(given.imu.port))) if given.imu.port else None
        bus, ids = open_bus(given.bus.port, given.bus.baud, ics.IDS)
        opened.enter_context(closing(bus))
        if not operator.agrees("The servos will go limp. Is the trunk on a stand?"):
            raise StochError("put the robot on a stand first")
        servos = find_servos(robot, bus, ids, operator)
        mounting = find_mounting(robot, imu, operator) if imu else given.imu.mounting
    found = {"servos": servos, "imu": {"port": given.imu.port, "mounting": mounting}}
    return Hardware.parse(dict(given) | found | {"calibrated": False, "trims": Trims()}, "result")
