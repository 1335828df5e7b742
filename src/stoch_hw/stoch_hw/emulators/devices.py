"""Both devices on their ports, served by one thread that also runs the physics."""

import ctypes
import select
import threading
import time
from collections import deque
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from stoch_description.robot import Robot
from stoch_hw import bno055, ics
from stoch_hw.emulators.bno055_chip import Bno055Chip
from stoch_hw.emulators.body import Body
from stoch_hw.emulators.ics_servos import IcsServos
from stoch_hw.emulators.settings import Emulation, Trouble
from stoch_hw.emulators.terminal import Terminal
from stoch_hw.hardware_file import Hardware
from stoch_sim.conditions import Trial

LOG_LENGTH = 100_000
MAX_CATCH_UP = 4
"""Ticks. After a longer pause of this process the physics loses time, and does not leap."""
_PR_SET_TIMERSLACK = 29


CLOSE_TIMEOUT = 5.0


class Frame(NamedTuple):
    """A request on the servo bus and its reply, at a tick of the physics."""

    tick: int
    request: bytes
    reply: bytes


class Devices:
    """A context manager. The ports appear where the hardware file says that they are.

    In real time, replies take as long as on the wire. In lockstep they come at once, and the
    physics takes one tick for each bus cycle.
    """

    def __init__(
        self,
        robot: Robot,
        hardware: Hardware,
        emulation: Emulation,
        trial: Trial,
        lockstep: bool = False,
    ) -> None:
        wiring = emulation.wiring or hardware
        bus_rng, imu_rng = np.random.default_rng(trial.seed).spawn(2)
        self.body = Body(robot, emulation, trial)
        self.servos = IcsServos(self.body, wiring, emulation, bus_rng, self._next_cycle)
        self.log: deque[Frame] = deque(maxlen=LOG_LENGTH)
        self.last_heard = 0.0
        self._chip = Bno055Chip(self.body, wiring, imu_rng)
        self._emulation, self._baud, self._lockstep = emulation, wiring.bus.baud, lockstep
        self._ports = [Path(port) for port in (hardware.bus.port, hardware.imu.port) if port]
        self._replies: list[tuple[float, Terminal, bytes]] = []
        self._closing = False
        self._thread = threading.Thread(target=self._serve, name="devices", daemon=True)

    def __enter__(self) -> Self:
        self._terminals = [Terminal(port) for port in self._ports]
        self._simulated = time.monotonic()
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing = True
        self._thread.join(CLOSE_TIMEOUT)
        for terminal in self._terminals:
            terminal.unplug()

    def _serve(self) -> None:
        ctypes.CDLL(None).prctl(_PR_SET_TIMERSLACK, 1)  # By default a sleep runs 50 µs over.
        bus, tick = self._terminals[0], self.body.robot.tick
        while not self._closing:
            wake = min((due for due, *_ in self._replies), default=time.monotonic() + tick)
            plugged = {t.fd: t for t in self._terminals if t.fd is not None}
            ready = select.select(list(plugged), [], [], max(wake - time.monotonic(), 0))[0]
            now = time.monotonic()
            for fd in ready:
                (self._hear_bus if plugged[fd] is bus else self._hear_imu)(plugged[fd], now)
            self._send_due()
            idle = now - max(self.last_heard, self._simulated) > 1.5 * tick
            if bus.fd is None or (idle and not self._lockstep):
                self._catch_up()
            if self.body.has(Trouble.UNPLUGGED):
                bus.unplug()
            elif bus.fd is None:
                bus.plug()

    def _hear_bus(self, terminal: Terminal, now: float) -> None:
        data, baud, emulation = terminal.read(), terminal.baud, self._emulation
        if now - self.last_heard > 0.002 or self._lockstep:
            terminal.allow_reopening()
        self.last_heard = now
        exchanges = self.servos.hear(data) if baud == self._baud else []
        self.log.extend(Frame(self.body.ticks, *exchange) for exchange in exchanges)
        replies = b"".join(reply for _, reply in exchanges)
        wire = (len(data) + len(replies)) * ics.BITS_PER_BYTE / baud
        due = now + wire + emulation.turnaround + emulation.latency
        self._replies.append((due, terminal, data * emulation.echo + replies))

    def _hear_imu(self, terminal: Terminal, now: float) -> None:
        data = terminal.read()
        exchanges = self._chip.hear(data) if terminal.baud == bno055.BAUD else []
        replies = b"".join(reply for _, reply in exchanges)
        self._replies.append(
            (now + (len(data) + len(replies)) * 10 / bno055.BAUD, terminal, replies)
        )

    def _send_due(self) -> None:
        now, waiting, self._replies = time.monotonic(), self._replies, []
        for due, terminal, data in waiting:
            if self._lockstep or due <= now:
                terminal.write(data)
            else:
                self._replies.append((due, terminal, data))

    def _next_cycle(self) -> None:
        """The physics moves between cycles, so that all of a cycle's angles are of one moment."""
        if self._lockstep:
            self.body.step()
        else:
            self._catch_up(pull=0.1)

    def _catch_up(self, pull: float = 0.0) -> None:
        """`pull` draws our ticks towards the bus cycles, so that jitter never splits one."""
        tick = self.body.robot.tick
        behind = (time.monotonic() - self._simulated) / tick
        ticks = round(behind)
        self._simulated += (ticks + pull * (behind - ticks)) * tick
        for _ in range(min(ticks, MAX_CATCH_UP)):
            self.body.step()
