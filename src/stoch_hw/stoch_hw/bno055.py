"""Bosch's BNO055 over its UART. The protocol has no checksum."""

import struct
import time
from functools import partial

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.errors import StochError
from stoch_hw.serial_line import SerialLine

BAUD, RATE = 115200, 100
START, DATA, STATUS, WRITTEN, OVERRUN = 0xAA, 0xBB, 0xEE, 0x01, 0x07
CHIP_ID, PAGE, ACCELERATION, UNITS, MODE = 0x00, 0x07, 0x08, 0x3B, 0x3D
CHIP, SI_UNITS, CONFIG_MODE, IMU_MODE = 0xA0, 0x82, 0x00, 0x08
"""`SI_UNITS` has bit 1 set for rad/s, and bit 0 clear for m/s² rather than mg."""
MOTION = struct.Struct("<3h6x3h")
"""From `ACCELERATION` on: that, the magnetometer, and the gyro."""
PER_ACCELERATION, PER_SPIN = 100, 900
TIMEOUT = 0.03
ATTEMPTS = 5


def parse(received: bytes, size: int) -> bytes | int | None:
    """Return the `size` bytes of a read, or a status; None until what has come ends with either."""
    if size and received[-size - 2 : -size] == bytes([DATA, size]):
        return received[-size:]
    # Data can end like a status too, so a status must come alone.
    return received[1] if len(received) == 2 and received[0] == STATUS else None


class Bno055:
    """Opening it checks that it is one, and sets it to give motion in SI units."""

    def __init__(self, port: str) -> None:
        self._line = SerialLine(port, BAUD)
        try:
            self._configure()
        except StochError:
            self.close()
            raise

    def motion(self) -> Floats | None:
        """Return the gyro and accelerometer readings in its own axes, (2, 3); None on a glitch."""
        data = self._read(ACCELERATION, MOTION.size)
        if data is None:
            return None
        force, spin = np.reshape(MOTION.unpack(data), (2, 3))
        return np.array([spin / PER_SPIN, force / PER_ACCELERATION])

    def close(self) -> None:
        """Give the port up."""
        self._line.close()

    def _configure(self) -> None:
        self._write(PAGE, 0)
        if not any(self._read(CHIP_ID, 1) == bytes([CHIP]) for _ in range(ATTEMPTS)):
            raise StochError(f"no BNO055 answers on {self._line.path}; is it wired for UART?")
        for register, value in ((MODE, CONFIG_MODE), (UNITS, SI_UNITS), (MODE, IMU_MODE)):
            if not self._write(register, value):
                raise StochError(f"the BNO055 refuses a write to register {register:#04x}")
            time.sleep(0.025)  # A change of mode takes up to 19 ms.

    def _read(self, register: int, size: int) -> bytes | None:
        request = bytes([START, 0x01, register, size])
        for _ in range(2):  # An overrun is routine, and answered at once.
            answer = self._line.ask(request, partial(parse, size=size), TIMEOUT)
            if answer != OVERRUN:
                break
        return answer if isinstance(answer, bytes) else None

    def _write(self, register: int, value: int) -> bool:
        request = bytes([START, 0x00, register, 1, value])
        answers = (
            self._line.ask(request, partial(parse, size=0), TIMEOUT) for _ in range(ATTEMPTS)
        )
        return WRITTEN in answers
