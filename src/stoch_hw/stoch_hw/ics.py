"""Kondo's ICS 3.5 and 3.6 servo protocol. It has no checksum and no error status."""

from enum import IntEnum
from math import radians
from typing import NamedTuple

import numpy as np

BAUDS = (1250000, 625000, 115200)
BITS_PER_BYTE = 11
IDS = range(32)
MOVE, READ, WRITE, IDENTIFY = 0x80, 0xA0, 0xC0, 0xE0
"""A request's first byte is one of these plus the id. No other byte has bit 7 set."""
LIMP, LOWEST, CENTRE, HIGHEST = 0, 3500, 7500, 11500
RADIANS_PER_COUNT = radians(270) / (HIGHEST - LOWEST)
_HEAT = ((30, 60, 75, 87, 99, 123), (100, 80, 70, 60, 50, 30))
"""Readings, and their degrees Celsius: lower is hotter."""


class Register(IntEnum):
    """What can be read; the first two can be written."""

    STIFFNESS = 1
    SPEED = 2
    CURRENT = 3
    TEMPERATURE = 4
    ANGLE = 5
    """On ICS 3.6 only."""


class Exchange(NamedTuple):
    """A request, how its reply begins, and how many bytes of value follow."""

    request: bytes
    reply_start: bytes
    value_size: int

    def parse(self, received: bytes, echo: bool) -> int | None:
        """Return the value, if what has come ends with a whole reply.

        So stray bytes before a reply, such as the late answer to the last request, do no harm.
        """
        size = len(self.reply_start) + self.value_size
        if len(received) < size + echo * len(self.request):
            return None
        reply = received[-size:]
        value = reply[len(self.reply_start) :]
        if not reply.startswith(self.reply_start) or max(value) > 0x7F:
            return None
        return value[0] if len(value) == 1 else value[0] << 7 | value[1]


def move(servo: int, count: int, baud: int) -> Exchange:
    """Set a servo's target, or make it `LIMP`. It answers with its present position."""
    first = MOVE if servo == 0 and baud == 115200 else servo  # A quirk that ICS 3.5 kept.
    return Exchange(bytes([MOVE + servo, count >> 7, count & 0x7F]), bytes([first]), 2)


def read(servo: int, register: Register) -> Exchange:
    """Ask for a register."""
    size = 2 if register is Register.ANGLE else 1
    return Exchange(bytes([READ + servo, register]), bytes([0x20 + servo, register]), size)


def write(servo: int, register: Register, value: int) -> Exchange:
    """Set a register. The servo answers with the value."""
    return Exchange(bytes([WRITE + servo, register, value]), bytes([0x40 + servo, register]), 1)


def celsius(reading: int) -> float:
    """Return the temperature of a reading, within 30 to 100 °C."""
    return float(np.interp(reading, *_HEAT))


def temperature_reading(degrees: float) -> int:
    """Return the reading of a temperature."""
    return round(float(np.interp(degrees, _HEAT[1][::-1], _HEAT[0][::-1])))


def amperes(reading: int) -> float:
    """Return the current of a reading; negative in reverse."""
    return 0.1 * (reading if reading < 64 else 64 - reading)
