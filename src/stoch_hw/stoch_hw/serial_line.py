"""A serial port on which we ask and a device answers."""

import errno
import fcntl
import os
import select
import termios
import time
from array import array
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import serial
from serial.serialposix import BOTHER, TCGETS2, TCSETS2

from stoch_description.errors import StochError

MAX_REPLY_BYTES = 256
_CURES = {
    errno.ENOENT: "it does not exist; is the adapter plugged in?",
    errno.EACCES: "permission denied; add yourself to the group dialout",
    errno.EAGAIN: "another program is using it",
}


class Unplugged(StochError):
    """The port has gone away."""


def await_ports(paths: list[str | None], seconds: float) -> None:
    """Refuse ports that do not appear within so many seconds."""
    deadline = time.monotonic() + seconds
    while missing := [path for path in paths if path and not Path(path).exists()]:
        if time.monotonic() >= deadline:
            raise StochError(f"cannot open {missing[0]}: {_CURES[errno.ENOENT]}")
        time.sleep(0.05)


def _set_baud_rate(descriptor: int, baud: int) -> None:
    """Set any rate. pyserial 3.5 fails on non-standard ones from glibc 2.42 (Ubuntu 26.04) on."""
    termios2 = array("I", [0] * 11)  # Four flags, the line and 19 control bytes, two speeds.
    fcntl.ioctl(descriptor, TCGETS2, termios2)
    termios2[2] = termios2[2] & ~(termios.CBAUD | termios.CIBAUD) | BOTHER
    termios2[9] = termios2[10] = baud
    fcntl.ioctl(descriptor, TCSETS2, termios2)


class SerialLine:
    """Holds the port for this process alone."""

    def __init__(self, path: str, baud: int, parity: str = serial.PARITY_NONE) -> None:
        self.path = path
        try:
            self._port = serial.Serial(path, parity=parity, exclusive=True)
            _set_baud_rate(self._port.fileno(), baud)
        except (OSError, ValueError, termios.error) as error:
            cause = _CURES.get(getattr(error, "errno", None) or 0, error)
            raise StochError(f"cannot open {path}: {cause}") from error
        with suppress(ValueError):  # Only USB adapters have a latency timer to shorten.
            self._port.set_low_latency_mode(True)

    def ask[T](
        self, request: bytes, parse: Callable[[bytes], T | None], timeout: float
    ) -> T | None:
        """Send a request, and return what `parse` first makes of all that has come since."""
        # Pyserial's own timeout cannot change without setting the whole port up again.
        fd, received = self._port.fileno(), b""
        try:
            termios.tcflush(fd, termios.TCIFLUSH)
            os.write(fd, request)
            deadline = time.monotonic() + timeout
            while len(received) < MAX_REPLY_BYTES:
                if not select.select([fd], [], [], max(deadline - time.monotonic(), 0))[0]:
                    break
                if not (more := os.read(fd, MAX_REPLY_BYTES)):
                    raise OSError(errno.EIO, "end of file")
                received += more
                if (answer := parse(received)) is not None:
                    return answer
        except BlockingIOError:
            pass  # The adapter takes no more: as good as silence.
        except (OSError, termios.error) as error:
            raise Unplugged(f"{self.path} was unplugged") from error
        return None

    def close(self) -> None:
        """Give the port up."""
        self._port.close()
