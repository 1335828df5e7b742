"""The bytes of both protocols, against known frames and against noise."""

from contextlib import closing

import numpy as np
import pytest
import serial
from hypothesis import given
from hypothesis import strategies as st

from stoch_hw import bno055, ics
from stoch_hw.emulators.bno055_chip import Bno055Chip
from stoch_hw.emulators.hands import Hands
from stoch_hw.ics import Register

KNOWN = [
    (ics.move(1, 7500, 1250000), "81 3A 4C", "01 3A 4C", 7500),
    (ics.read(1, Register.STIFFNESS), "A1 01", "21 01 1E", 30),
    (ics.write(10, Register.SPEED, 100), "CA 02 64", "4A 02 64", 100),
    (ics.read(1, Register.ANGLE), "A1 05", "21 05 3A 4C", 7500),
]
noise = st.binary(max_size=40)


@pytest.mark.parametrize(("exchange", "request_text", "reply", "value"), KNOWN)
def test_the_driver_speaks_the_known_frames(exchange, request_text, reply, value):
    assert exchange.request == bytes.fromhex(request_text)
    assert exchange.parse(bytes.fromhex(reply), echo=False) == value
    assert exchange.parse(bytes.fromhex(request_text + reply), echo=True) == value
    assert exchange.parse(bytes.fromhex(request_text), echo=True) is None


@pytest.mark.parametrize("echo", [True, False])
def test_the_emulator_speaks_the_known_frames(emulate, hardware, echo):
    devices = emulate(version=3.6, echo=echo, on_stand=True)
    devices.body.held = np.zeros((4, 3))
    devices.body.step()
    with serial.Serial(hardware.bus.port, 1250000, parity="E", timeout=5) as port:
        for _, request, reply, _ in KNOWN:
            port.write(bytes.fromhex(request))
            expected = bytes.fromhex(request * echo + reply)
            assert port.read(len(expected)) == expected


def test_one_servo_alone_takes_a_new_id(emulate):
    servos = emulate().servos
    servos.ids = [3]
    assert servos.hear(bytes.fromhex("F4 01 01 01"))[0][1] == b"\xf4"
    assert servos.hear(bytes.fromhex("FF 00 00 00"))[0][1] == b"\xf4"
    assert servos.hear(bytes.fromhex("B4 05"))[0][1] == b""  # ICS 3.5 cannot read its angle.


def test_servo_0_at_the_factory_baud_rate_answers_like_its_own_echo():
    exchange = ics.move(0, 7500, 115200)
    assert exchange.parse(exchange.request, echo=True) is None
    assert exchange.parse(exchange.request + bytes.fromhex("80 3A 4D"), echo=True) == 7501


def test_temperatures_and_currents_decode():
    assert [ics.celsius(reading) for reading in (123, 99, 75, 30)] == [30, 50, 70, 100]
    assert [ics.amperes(reading) for reading in (5, 69)] == [0.5, -0.5]


@given(st.sampled_from(ics.IDS), noise, st.booleans())
def test_the_ics_parser_accepts_only_a_well_formed_reply_at_the_end(servo, received, echo):
    exchange = ics.move(servo, 7500, 1250000)
    if (value := exchange.parse(received, echo)) is not None:
        assert received[-3:] == bytes([servo, *divmod(value, 128)])
    reply = exchange.request * echo + bytes([servo, 0x3A, 0x4C])
    assert exchange.parse(received + reply, echo) == 7500


@given(noise, st.binary(min_size=18, max_size=18))
def test_the_bno055_parser_accepts_only_a_whole_reply(received, data):
    answer = bno055.parse(received, 18)
    assert answer is None or received.endswith(
        (b"\xbb\x12" + bytes(answer), b"\xee" + received[-1:])
    )
    assert bno055.parse(received + b"\xbb\x12" + data, 18) == data
    assert bno055.parse(b"\xbb\x12" + data[:-1], 18) is None


def test_noise_upsets_neither_emulator(emulate, hardware):
    devices, rng = emulate(on_stand=True), np.random.default_rng(0)
    chip = Bno055Chip(devices.body, hardware, rng)
    for _ in range(300):
        devices.servos.hear(rng.bytes(9))
        chip.hear(bytes([0xAA, 1]) * int(rng.integers(2)) + rng.bytes(4))
    assert np.isfinite(devices.body.angles).all()
    replies = [reply for _ in range(200) for _, reply in chip.hear(bytes.fromhex("AA010001"))]
    assert b"\xbb\x01\xa0" in replies


@pytest.mark.parametrize(("units", "expected"), [(bno055.SI_UNITS, 9.81), (0x83, 10.0)])
def test_the_bno055_reads_gravity_in_the_unit_that_bit_0_selects(
    emulate, hardware, monkeypatch, units, expected
):
    monkeypatch.setattr(bno055, "SI_UNITS", units)
    Hands(emulate(on_stand=True)).pose("", np.zeros((4, 3)))
    with closing(bno055.Bno055(hardware.imu.port)) as imu:
        readings = [reading for _ in range(100) if (reading := imu.motion()) is not None]
    assert np.linalg.norm(np.mean(readings, axis=0)[1]) == pytest.approx(expected, abs=0.03)
