"""A BNO055 as its UART sees it: bytes in, bytes out."""

import numpy as np

from stoch_gait.rotations import from_roll_pitch_yaw
from stoch_hw import bno055 as chip
from stoch_hw.emulators.body import Body
from stoch_hw.emulators.settings import Trouble
from stoch_hw.hardware_file import Hardware

OVERRUN_SHARE = 0.02
WRITE_FAILED, BAD_ADDRESS, BAD_START = 0x03, 0x04, 0x06
REGISTERS = 0x6B
PER_DEGREE = 16
"""The gyro's counts in a degree a second, which is its unit until `UNITS` says radians."""
MILLI_G_BIT, RADIANS_BIT = 0x01, 0x02
"""Bits of `UNITS`. With `MILLI_G_BIT` set, one accelerometer count is 1 mg, not 0.01 m/s²."""
MILLI_G = 9.80665e-3


class Bno055Chip:
    """It has the robot file's noise and bias. It measures nothing in its config mode."""

    def __init__(self, body: Body, wiring: Hardware, rng: np.random.Generator) -> None:
        self._body, self._rng, imu = body, rng, body.robot.imu
        self._rotation = from_roll_pitch_yaw(*wiring.imu.mounting)
        self._bias = np.array([rng.uniform(-imu.gyro_bias, imu.gyro_bias, 3), np.zeros(3)])
        self._noise = np.array([[imu.gyro_noise], [imu.accelerometer_noise]])
        self._registers = bytearray(REGISTERS)
        self._registers[chip.CHIP_ID] = chip.CHIP
        self._pending = b""

    def hear(self, data: bytes) -> list[tuple[bytes, bytes]]:
        """Take bytes from the wire; return each request that they complete, with its reply."""
        exchanges, self._pending = [], self._pending + data
        while len(self._pending) >= 4:
            start, reading, _, length = self._pending[:4]
            size = len(self._pending) if start != chip.START else 4 + (0 if reading else length)
            if len(self._pending) < size:
                break
            request, self._pending = self._pending[:size], self._pending[size:]
            silent = self._body.has(Trouble.IMU_SILENT)
            exchanges.append((request, b"" if silent else self._answer(request)))
        return exchanges

    def _answer(self, request: bytes) -> bytes:
        start, reading, register, length = request[:4]
        if start != chip.START or register + length > REGISTERS:
            return bytes([chip.STATUS, BAD_START if start != chip.START else BAD_ADDRESS])
        if self._rng.random() < OVERRUN_SHARE:
            return bytes([chip.STATUS, chip.OVERRUN])
        configuring = self._registers[chip.MODE] == chip.CONFIG_MODE
        if not reading:
            if not configuring and register not in (chip.MODE, chip.PAGE):
                return bytes([chip.STATUS, WRITE_FAILED])
            self._registers[register : register + length] = request[4:]
            return bytes([chip.STATUS, chip.WRITTEN])
        if not configuring and not self._body.has(Trouble.IMU_FROZEN):
            self._measure()
        data = self._registers[register : register + length]
        if data and self._body.has(Trouble.IMU_CORRUPTED):
            data[int(self._rng.integers(length))] ^= int(self._rng.integers(1, 256))
        return bytes([chip.DATA, length, *data])

    def _measure(self) -> None:
        errors = self._bias + self._noise * self._rng.standard_normal((2, 3))
        spin, force = self._body.imu @ self._rotation + errors
        units = self._registers[chip.UNITS]
        per_spin = chip.PER_SPIN if units & RADIANS_BIT else np.degrees(PER_DEGREE)
        per_acceleration = 1 / MILLI_G if units & MILLI_G_BIT else chip.PER_ACCELERATION
        counts = np.concatenate([np.clip(force, -39.2, 39.2) * per_acceleration, spin * per_spin])
        values = np.clip(np.round(counts), -32768, 32767).astype(int)
        chip.MOTION.pack_into(self._registers, chip.ACCELERATION, *values)
