"""What the emulated devices are like, and what goes wrong with them."""

from typing import Annotated, Literal

from pydantic import Field

from stoch_description.quantities import Angle, NonNegative, Positive
from stoch_description.robot import JOINTS
from stoch_description.settings import Choice, Settings
from stoch_hw.hardware_file import Hardware

Short = Annotated[float, Field(ge=0, le=0.05)]


class Trouble(Choice):
    """The faults that can be injected. The first four are of one servo's replies."""

    SILENT = "silent"
    DROPPED_BYTE = "dropped_byte"
    EXTRA_BYTE = "extra_byte"
    CORRUPTED_BYTE = "corrupted_byte"
    HOT = "hot"
    JAMMED = "jammed"
    UNPLUGGED = "unplugged"
    IMU_FROZEN = "imu_frozen"
    IMU_SILENT = "imu_silent"
    IMU_CORRUPTED = "imu_corrupted"
    KNOCKED_OVER = "knocked_over"


class Fault(Settings):
    """A trouble, `at` so many seconds after the servos are first powered."""

    kind: Trouble
    at: NonNegative = 0.0
    lasts: Positive = 1e9
    joint: Literal[JOINTS] = "fl_hip"  # type: ignore[valid-type]


class Emulation(Settings):
    """An emulator file. The defaults are the robot file's servos, on a UART."""

    format: Literal[1] = 1
    version: Annotated[float, Field(ge=3.5, le=3.6)] = 3.5
    echo: bool = True
    turnaround: Short = 0.0001
    """Seconds before a servo replies."""
    latency: Short = 0.0
    """Seconds that the adapter holds each reply: 0.001 at best for USB."""
    stiffness: Annotated[float, Field(gt=0, le=20)] = 1.0
    """A factor on the robot file's figure, as are the next two."""
    damping: Annotated[float, Field(gt=0, le=20)] = 1.0
    inertia: Annotated[float, Field(gt=0, le=20)] = 1.0
    delay: Short = 0.0
    """Seconds, on top of the robot file's."""
    backlash: Annotated[Angle, Field(ge=0, le=0.2)] = 0.0
    on_stand: bool = False
    wiring: Hardware | None = None
    """How the devices are truly wired. By default, as the hardware file says."""
    faults: Annotated[tuple[Fault, ...], Field(max_length=100)] = ()
