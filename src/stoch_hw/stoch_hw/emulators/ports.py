"""Where emulated devices appear. It needs no MuJoCo."""

from pathlib import Path

from stoch_description.files import scratch_folder
from stoch_hw.hardware_file import TEMPLATE, Hardware


def emulated_hardware(path: Path | None = None) -> Hardware:
    """Return a hardware file, or else the stock one, with ports that cannot be a real robot's."""
    folder = scratch_folder()
    ports = {"bus": {"port": str(folder / "servos")}, "imu": {"port": str(folder / "imu")}}
    hardware = Hardware.load(path or TEMPLATE)
    return hardware.updated(ports | {"calibrated": hardware.calibrated or not path}, "ports")
