"""The IMU on a thread of its own, so that its 2 ms on the wire never hold up the servos."""

import threading
import time
from collections import deque
from contextlib import suppress

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.errors import StochError
from stoch_gait.rotations import from_roll_pitch_yaw
from stoch_hw import bno055
from stoch_hw.bno055 import Bno055
from stoch_hw.hardware_file import ImuWiring

RANGES = np.array([[35.0], [40.0]])
"""rad/s and m/s²: all that the gyro and the accelerometer can read."""
CLOSE_TIMEOUT = 5.0
MAX_SPIN_STEP = 5.0
"""rad/s. A larger change from one sample to the next is believed only if it stays."""


class ImuReader:
    """Gives readings, (2, 3), in `base_link`'s axes."""

    def __init__(self, wiring: ImuWiring) -> None:
        assert wiring.port
        self._port, self._rotation = wiring.port, from_roll_pitch_yaw(*wiring.mounting)
        self._device: Bno055 | None = Bno055(wiring.port)
        self._readings: deque[Floats] = deque(maxlen=bno055.RATE // 25)
        self._last: Floats = np.zeros((2, 3))
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="imu", daemon=True)

    def start(self) -> None:
        """Read at the device's own rate from now on."""
        self._thread.start()

    def take(self) -> Floats | None:
        """Return the mean of the readings since the last call. Without the thread, read now."""
        if not self._thread.ident:
            self._read()
        readings = [self._readings.popleft() for _ in range(len(self._readings))]
        return np.mean(readings, axis=0) if readings else None

    def close(self) -> None:
        """Stop, and give the port up."""
        self._closing.set()
        if self._thread.ident:
            self._thread.join(CLOSE_TIMEOUT)
        if self._device:
            self._device.close()

    def _run(self) -> None:
        while not self._closing.wait(-time.monotonic() % (1 / bno055.RATE)):
            self._read()
            if self._device is None and not self._closing.wait(0.5):
                with suppress(StochError):
                    self._device = Bno055(self._port)

    def _read(self) -> None:
        if self._device is None:
            return
        try:
            reading = self._device.motion()
        except StochError:
            self._device.close()
            self._device = None
            return
        if reading is None or (np.abs(reading) > RANGES).any():
            return
        before, self._last = self._last, reading
        if np.abs(reading[0] - before[0]).max() <= MAX_SPIN_STEP:
            self._readings.append(reading @ self._rotation.T)
