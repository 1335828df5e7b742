"""Servos as the ICS bus sees them: bytes in, bytes out."""

from collections.abc import Callable

import numpy as np

from stoch_description.arrays import Floats
from stoch_hw import ics
from stoch_hw.emulators.body import Body
from stoch_hw.emulators.settings import Emulation, Trouble
from stoch_hw.hardware_file import Hardware
from stoch_hw.ics import Register

REQUEST_SIZES = {ics.MOVE: 3, ics.READ: 2, ics.WRITE: 3, ics.IDENTIFY: 4}
NOMINAL_STIFFNESS = 60
"""The setting at which a servo is as stiff as the robot file says. It scales in proportion."""
STALL_CURRENT = 4.0
COOL, HOT = 35, 85


class IcsServos:
    """A servo holds its last target until it is told otherwise."""

    def __init__(
        self,
        body: Body,
        wiring: Hardware,
        emulation: Emulation,
        rng: np.random.Generator,
        next_cycle: Callable[[], None],
    ) -> None:
        """`next_cycle` is called before a move of a servo that was moved since the last call."""
        self._body, self._emulation, self._rng, self._next_cycle = body, emulation, rng, next_cycle
        servos = wiring.wiring(body.robot).values()
        self._joints, self._baud = body.robot.joint_names, wiring.bus.baud
        self.ids = [servo.id for servo in servos]
        self._signs = [servo.sign for servo in servos]
        self._offsets = [servo.offset for servo in servos]
        self.registers = [{Register.STIFFNESS: 30, Register.SPEED: 127} for _ in servos]
        self._frame = bytearray()
        self._moved: set[int] = set()

    def hear(self, data: bytes) -> list[tuple[bytes, bytes]]:
        """Take bytes from the wire; return each request that they complete, with its reply."""
        exchanges = []
        for byte in data:
            if byte & 0x80:
                self._frame = bytearray()
            elif not self._frame:
                continue
            self._frame.append(byte)
            if len(self._frame) == REQUEST_SIZES[self._frame[0] & 0xE0]:
                request, self._frame = bytes(self._frame), bytearray()
                exchanges.append((request, self._answer(request)))
        return exchanges

    def _answer(self, request: bytes) -> bytes:
        command, servo = request[0] & 0xE0, request[0] & 0x1F
        if command == ics.MOVE:
            if servo in self._moved:
                self._moved.clear()
                self._next_cycle()
            self._moved.add(servo)
        listeners = [
            i
            for i, own in enumerate(self.ids)
            if (own == servo or command == ics.IDENTIFY) and not self._has(Trouble.SILENT, i)
        ]
        replies = [self._spoil(i, self._obey(i, command, request)) for i in listeners]
        if len(replies) > 1:  # They talk over each other.
            return bytes([0xFF] * len(replies[0]))
        return b"".join(replies)

    def _obey(self, i: int, command: int, request: bytes) -> bytes:
        first, registers = request[0] & 0x7F, self.registers[i]
        if command == ics.MOVE:
            self._move(i, request[1] << 7 | request[2])
            quirk = self.ids[i] == 0 and self._baud == 115200
            return bytes([request[0] if quirk else first, *divmod(self._count(i), 128)])
        if command == ics.IDENTIFY:
            if request[1:] == b"\x01\x01\x01":
                self.ids[i] = request[0] & 0x1F
            return bytes([ics.IDENTIFY + self.ids[i]])
        if command == ics.WRITE and request[1] in registers and request[2]:
            registers[Register(request[1])] = request[2]
            return bytes([first, *request[1:]])
        value = self._read(i, request[1]) if command == ics.READ else []
        return bytes([first, request[1], *value]) if value else b""

    def _move(self, i: int, count: int) -> None:
        body = self._body
        if count == ics.LIMP:
            body.stiffness[i] = 0.0
        elif ics.LOWEST <= count <= ics.HIGHEST:
            body.targets[i] = self.angle(i, count)
            body.stiffness[i] = self.registers[i][Register.STIFFNESS] / NOMINAL_STIFFNESS

    def angle(self, i: int, count: Floats | int) -> Floats | float:
        """Return the true angle of a joint whose servo is at this count."""
        return self._signs[i] * (count - ics.CENTRE) * ics.RADIANS_PER_COUNT + self._offsets[i]

    def _count(self, i: int) -> int:
        turned = self._signs[i] * (float(self._body.angles[i]) - self._offsets[i])
        return min(max(round(ics.CENTRE + turned / ics.RADIANS_PER_COUNT), ics.LOWEST), ics.HIGHEST)

    def _read(self, i: int, register: int) -> list[int]:
        if register == Register.CURRENT:
            load = self._signs[i] * self._body.torques[i] / self._body.robot.motor.stall_torque
            return [round(10 * STALL_CURRENT * abs(load)) + 64 * int(load < 0)]
        if register == Register.TEMPERATURE:
            return [ics.temperature_reading(HOT if self._has(Trouble.HOT, i) else COOL)]
        if register == Register.ANGLE:
            return list(divmod(self._count(i), 128)) if self._emulation.version >= 3.6 else []
        return [value for name, value in self.registers[i].items() if name == register]

    def _has(self, kind: Trouble, i: int) -> bool:
        return (kind, self._joints[i]) in self._body.troubles

    def _spoil(self, i: int, reply: bytes) -> bytes:
        if not reply or not self._body.troubles:
            return reply
        spoilt, place = bytearray(reply), int(self._rng.integers(len(reply)))
        if self._has(Trouble.DROPPED_BYTE, i):
            del spoilt[place]
        elif self._has(Trouble.EXTRA_BYTE, i):
            spoilt.insert(place, int(self._rng.integers(256)))
        elif self._has(Trouble.CORRUPTED_BYTE, i):
            spoilt[place] ^= int(self._rng.integers(1, 256))
        return bytes(spoilt)
