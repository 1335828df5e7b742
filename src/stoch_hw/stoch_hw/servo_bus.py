"""The one wire that all the servos share."""

import time
from collections.abc import Iterable
from functools import partial

import serial

from stoch_description.errors import StochError
from stoch_hw import ics
from stoch_hw.ics import Exchange, Register
from stoch_hw.serial_line import SerialLine

PATIENT_TIMEOUT = 0.04
"""Seconds. Enough for a USB adapter at its slowest."""
ATTEMPTS = 3


class ServoBus:
    """Opening it asks only for a register, so no servo is powered or let go."""

    def __init__(self, port: str, baud: int) -> None:
        self.port, self.baud = port, baud
        self._line = SerialLine(port, baud, serial.PARITY_EVEN)
        request = ics.read(0, Register.STIFFNESS).request
        self.echo = any(
            self._line.ask(request, lambda got: request in got or None, PATIENT_TIMEOUT)
            for _ in range(ATTEMPTS)
        )
        """Whether the adapter hands back each request before the reply, as Kondo's own does."""
        time.sleep(PATIENT_TIMEOUT / 4)  # Let a servo with id 0 finish.

    def ask(self, exchange: Exchange, timeout: float = PATIENT_TIMEOUT) -> int | None:
        """Return a servo's answer, or None if no well-formed one comes in time."""
        return self._line.ask(exchange.request, partial(exchange.parse, echo=self.echo), timeout)

    def insist(self, exchange: Exchange, attempts: int = ATTEMPTS) -> int | None:
        """Ask again if need be. It is too slow for the control loop."""
        answers = (self.ask(exchange) for _ in range(attempts))
        return next((answer for answer in answers if answer is not None), None)

    def present(self, ids: Iterable[int], attempts: int = ATTEMPTS) -> list[int]:
        """Return those of these servos that answer."""
        return [i for i in ids if self.insist(ics.read(i, Register.SPEED), attempts) is not None]

    def close(self) -> None:
        """Give the port up. The servos keep doing what they were last told."""
        self._line.close()


def open_bus(port: str, baud: int, ids: Iterable[int]) -> tuple[ServoBus, list[int]]:
    """Return the bus, and those of `ids` that answer. If none does, find out why."""
    ids = list(ids)
    for tried in sorted(ics.BAUDS, key=lambda other: other != baud):
        bus = ServoBus(port, tried)
        found = bus.present(ids, attempts=1)
        if found and tried == baud:
            return bus, found + bus.present((i for i in ids if i not in found), attempts=1)
        bus.close()
        if found:
            raise StochError(f"the servos on {port} talk at {tried} baud, not {baud}")
    raise StochError(f"no servo answers on {port} at any baud rate; are they switched on?")
