"""All of a robot's servos, a bus cycle at a time: what they say, and whether to believe it."""

import time
from itertools import cycle, product
from math import ceil
from statistics import median

import numpy as np

from stoch_description.arrays import Flags, Floats
from stoch_description.errors import StochError
from stoch_description.robot import Robot
from stoch_gait.guard import patience
from stoch_gait.signals import Joints
from stoch_hw import ics
from stoch_hw.hardware_file import Hardware
from stoch_hw.ics import Register
from stoch_hw.joint_map import JointMap
from stoch_hw.servo_bus import PATIENT_TIMEOUT, ServoBus, open_bus

ANSWER_TIME = 0.001
"""The part of a tick, in seconds, that a cycle must leave for the command to come back in."""
SWEEP_TIME = 0.06
"""Seconds in which to read every temperature, if the bus has the time."""
FASTEST = 2.5
"""In no-load speeds. A joint that seems to have moved faster was misread."""
TIMING_PATIENCE = 3.0
SLACK = 0.01
RECOVERY_REPLY_COUNT = 4
"""Consecutive valid replies that end a run of errors. One garbled reply in five looks valid."""
RANGE_MARGIN = 100
"""Counts by which a limp servo may be found past the ends of its travel."""


class Servos:
    """Making one only asks who is there. Call `prepare` before the first `exchange`."""

    def __init__(self, robot: Robot, hardware: Hardware) -> None:
        self._robot, self._settings = robot, hardware.bus
        self._map, self._names = JointMap(robot, hardware), robot.joint_names
        self.bus, found = open_bus(hardware.bus.port, hardware.bus.baud, self._map.ids)
        if missing := [self._name(i) for i, id in enumerate(self._map.ids) if id not in found]:
            self.bus.close()
            hint = "check the cable, and that no two servos have the same id"
            raise StochError(f"no answer from {', '.join(missing)}; {hint}")
        n = len(self._names)
        self.temperatures, self.currents = np.zeros((2, n))
        self.glitches = 0
        self.timeout = PATIENT_TIMEOUT
        self._counts, self._rates = np.zeros((2, n))
        self._unheard = np.zeros(n, dtype=int)
        """Ticks since each servo's last believable reading."""
        self._misses = np.zeros(n, dtype=int)
        """Invalid replies in each servo's present run of errors, which began `_error_ticks` ago."""
        self._error_ticks = np.zeros(n, dtype=int)
        self._valid_streak = np.zeros(n, dtype=int)
        self._lost = np.zeros(n, dtype=bool)
        self._hot = np.zeros(n, dtype=bool)
        self._turns, self._polls = cycle(range(n)), 0
        self._polls_per_tick = ceil(n * robot.tick / SWEEP_TIME)

    @property
    def joints(self) -> Joints:
        """The latest angles, and their rates."""
        values = np.zeros((2, 12))
        values[:, self._robot.joint_slots] = self._map.angles(self._counts), self._rates
        return Joints(*values.reshape(2, 1, 4, 3))

    @property
    def stale(self) -> Flags:
        """Which of `joints`, (1, 4, 3), come from a servo that is lost."""
        flags = np.zeros(12, dtype=bool)
        flags[self._robot.joint_slots] = self._lost
        return flags.reshape(1, 4, 3)

    @property
    def problem(self) -> str:
        """What has been wrong for too long to be a glitch, if anything."""
        if len(lost := np.flatnonzero(self._lost)):
            who = "any servo" if self._lost.all() else ", ".join(map(self._name, lost.tolist()))
            return f"no believable answer from {who}"
        if len(hot := np.flatnonzero(self._hot)):
            return (
                f"{self._name(int(hot[0]))} is overheating, at {self.temperatures[hot[0]]:.0f} °C"
            )
        return ""

    def prepare(self, stiffness: int | None = None) -> None:
        """Make every servo limp, learn its angle, and `configure` it."""
        for i, servo in enumerate(self._map.ids):
            readings = [self.bus.insist(ics.move(servo, ics.LIMP, self.bus.baud)) for _ in range(3)]
            if None in readings:
                raise StochError(f"{self._name(i)} does not answer a move")
            self._counts[i] = median(reading or 0 for reading in readings)
        self.configure(stiffness)

    def configure(self, stiffness: int | None = None) -> None:
        """Set each servo's stiffness, by default the file's, and its speed; and read them back."""
        wanted = {
            Register.STIFFNESS: stiffness or self._settings.stiffness,
            Register.SPEED: self._settings.speed,
        }
        for (i, servo), (register, value) in product(enumerate(self._map.ids), wanted.items()):
            self.bus.insist(ics.write(servo, register, value))
            if (found := self.bus.insist(ics.read(servo, register))) != value:
                what = register.name.lower()
                raise StochError(f"{self._name(i)} has {what} {found} after being set to {value}")

    def time_cycle(self) -> float:
        """Return the seconds that a cycle takes, and suit `timeout` to it. Nothing is moved.

        Other nodes may still be starting, so a slow result is believed only if it lasts.
        """
        deadline, best = time.monotonic() + TIMING_PATIENCE, self._time_once()
        while best > self._robot.tick - ANSWER_TIME and time.monotonic() < deadline:
            best = min(best, self._time_once())
        return best

    def _time_once(self) -> float:
        requests = [ics.read(servo, Register.SPEED) for servo in self._map.ids]
        times = []
        for request in requests * 5:
            started = time.perf_counter()
            self.bus.ask(request)
            times.append(time.perf_counter() - started)
        self.timeout = min(2 * median(times) + 0.004, PATIENT_TIMEOUT)
        # A move has six bytes where a read has five; and a cycle has at least one read.
        one_byte = ics.BITS_PER_BYTE / self.bus.baud
        return len(requests) * (median(times) + one_byte) + median(times)

    def check_fit(self, seconds: float) -> None:
        """Refuse a loop rate that a cycle of this length does not fit, and say what would help."""
        robot, baud = self._robot, self.bus.baud
        if seconds <= robot.tick - ANSWER_TIME:
            return
        wire = (len(self._names) + 1) * 6 * ics.BITS_PER_BYTE / baud
        cures = [f"set the servos to {ics.BAUDS[0]} baud"] if wire > seconds / 4 else []
        if (seconds - wire) / len(self._names) > 0.008:
            cures.append("set the USB adapter's latency_timer to 1")
        elif (seconds - wire) / len(self._names) > 0.0005:
            cures.append("use a UART in place of the USB adapter")
        if rate := next((r for r in (200, 100, 50) if seconds <= 1 / r - ANSWER_TIME), None):
            cures.append(f"set rate to {rate} in a robot file, and train a policy on it")
        raise StochError(
            f"a bus cycle takes {1000 * seconds:.1f} ms, too long for a {robot.rate} Hz loop: "
            + ("; or ".join(cures) or "use a faster computer")
        )

    def exchange(self, set_points: Floats | None, ticks: int = 1) -> None:
        """Send each servo its set-point, (1, 4, 3), or limp, `ticks` after the last time."""
        robot, ids, bus = self._robot, self._map.ids, self.bus
        targets = [ics.LIMP] * len(ids)
        if set_points is not None:
            targets = self._map.counts(set_points.take(robot.joint_slots)).tolist()
        answers = [
            bus.ask(ics.move(servo, target, bus.baud), timeout) or 0
            for servo, target, timeout in zip(ids, targets, self._timeouts(), strict=True)
        ]
        readings = np.array(answers, dtype=float)
        self._unheard += ticks
        elapsed = self._unheard * robot.tick
        moved = self._map.angles(readings) - self._map.angles(self._counts)
        believable = (np.abs(readings - ics.CENTRE) <= ics.HIGHEST - ics.CENTRE + RANGE_MARGIN) & (
            np.abs(moved) <= FASTEST * robot.motor.no_load_speed * elapsed + SLACK
        )
        self._rates = np.where(believable, moved / elapsed, 0.0)
        self._counts[believable], self._unheard[believable] = readings[believable], 0
        self._count_errors(believable, ticks)
        self.glitches += int((~believable).sum())

    def poll(self, until: float) -> None:
        """Read a temperature, and more of them and a current while it is before `until`."""
        for _ in range(self._polls_per_tick):
            i = next(self._turns)
            if not self._lost[i]:
                self._read_temperature(i)
            if time.monotonic() > until:
                return
        self._polls += 1
        i = self._polls // 4 % len(self._names)
        if self._polls % 4 == 0 and not self._lost[i]:
            reading = self.bus.ask(ics.read(self._map.ids[i], Register.CURRENT), self.timeout)
            self.currents[i] = self.currents[i] if reading is None else ics.amperes(reading)

    def reopen(self) -> None:
        """Open the port again after it was unplugged. The servos may have been moved meanwhile."""
        bus = ServoBus(self.bus.port, self.bus.baud)
        self.bus = bus
        self._misses[:] = 0
        self._lost[:] = False
        self._unheard[:] = self._robot.rate

    def _count_errors(self, valid: Flags, ticks: int) -> None:
        self._valid_streak = (self._valid_streak + 1) * valid
        recovered = self._valid_streak >= RECOVERY_REPLY_COUNT
        self._misses = (self._misses + ~valid) * ~recovered
        self._error_ticks = (self._error_ticks + ticks) * (self._misses > 0)
        # Require 3 invalid replies as well as the timeout: one scheduling delay can exceed it.
        timed_out = ~valid & (self._error_ticks > patience(self._robot)) & (self._misses >= 3)
        self._lost = (self._lost | timed_out) & ~recovered

    def _timeouts(self) -> list[float]:
        """Waiting in full for a servo that is lost would starve the others."""
        return np.where(self._lost, self.timeout / 4, self.timeout).tolist()

    def _read_temperature(self, i: int) -> None:
        """Believe a hot reading only three times running."""
        for _ in range(3):
            reading = self.bus.ask(ics.read(self._map.ids[i], Register.TEMPERATURE), self.timeout)
            if reading is None:
                return
            if (degrees := ics.celsius(reading)) < self._settings.max_temperature:
                break
        self.temperatures[i] = degrees
        self._hot[i] = degrees >= self._settings.max_temperature

    def _name(self, i: int) -> str:
        return f"{self._names[i]} (id {self._map.ids[i]})"
