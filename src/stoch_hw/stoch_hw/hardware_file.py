"""How one robot is wired. `hardware.yaml` explains each figure."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, create_model, model_validator

from stoch_description.errors import StochError
from stoch_description.quantities import Angle, Metres, Radians, declare_unit
from stoch_description.robot import JOINTS, Robot
from stoch_description.settings import NULL_WORDS, Settings, spelling

TEMPLATE = Path(__file__).with_name("hardware.yaml")
DEFAULT = Path("~/.config/stoch/hardware.yaml")
MAX_TRIM = 0.01
Register = Annotated[int, Field(ge=1, le=127)]
Trim = Annotated[float, Field(ge=-MAX_TRIM, le=MAX_TRIM), Metres]


def _check_imu_port(port: str) -> str:
    if spelling(port) in NULL_WORDS:
        raise ValueError(f"'{port}' is not a device path; without a BNO055, write null")
    return port


class Bus(Settings):
    """The servos' serial line."""

    port: Annotated[str, Field(min_length=1)]
    baud: Literal[115200, 625000, 1250000]
    stiffness: Register = 60
    speed: Register = 127
    max_temperature: Annotated[float, Field(ge=40, le=90), declare_unit("degrees Celsius")] = 70


class ImuWiring(Settings):
    """The IMU's serial line, and how it is turned."""

    port: Annotated[str, AfterValidator(_check_imu_port)] | None
    mounting: tuple[Angle, Angle, Angle] = (0.0, 0.0, 0.0)


class Servo(Settings):
    """One joint's servo."""

    id: Annotated[int, Field(ge=0, le=31)]
    sign: Literal[1, -1]
    offset: Annotated[Angle, Field(ge=-2.4, le=2.4), Radians]


class Trims(Settings):
    """Metres added to each leg's length."""

    fl: Trim = 0.0
    fr: Trim = 0.0
    bl: Trim = 0.0
    br: Trim = 0.0


_SERVO_FIELDS: dict[str, Any] = dict.fromkeys(JOINTS, (Servo | None, None))
Servos: Any = create_model("Servos", __base__=Settings, **_SERVO_FIELDS)


class Hardware(Settings):
    """A hardware file."""

    format: Literal[1]
    calibrated: bool
    bus: Bus
    imu: ImuWiring
    servos: Servos
    trims: Trims = Trims()

    def wiring(self, robot: Robot) -> dict[str, Servo]:
        """Return the servo of each of the robot's joints."""
        servos = {joint: getattr(self.servos, joint) for joint in robot.joint_names}
        if missing := [joint for joint, servo in servos.items() if servo is None]:
            raise StochError(f"the hardware file has no servo for {', '.join(missing)}")
        return servos

    @model_validator(mode="after")
    def _check_unique(self) -> Self:
        owners: dict[int, str] = {}
        for joint, servo in self.servos:
            if servo and owners.setdefault(servo.id, joint) != joint:
                raise ValueError(f"{owners[servo.id]} and {joint} both have id {servo.id}")
        if self.bus.port == self.imu.port:
            raise ValueError(f"the bus and the IMU both have the port {self.bus.port}")
        return self


def load_calibrated(path: Path | str | None, robot: Robot) -> Hardware:
    """Read a hardware file that a robot may be powered with."""
    path = Path(path or DEFAULT).expanduser()
    if not path.exists():
        raise StochError(f"there is no calibration at {path}; run `stoch calibrate`")
    hardware = Hardware.load(path)
    if not hardware.calibrated:
        raise StochError(f"{path} is not calibrated; run `stoch calibrate`")
    hardware.wiring(robot)
    return hardware
