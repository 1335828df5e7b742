"""The device's end of a serial line, on a pseudo-terminal."""

import fcntl
import os
import pty
import struct
import termios
import tty
from contextlib import suppress
from pathlib import Path

_TCGETS2, _TCSETS2 = 0x802C542A, 0x402C542B
_TERMIOS2 = struct.Struct("4I20s2I")


class Terminal:
    """`path` is a link to the other end, for a driver to open as its port."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.fd: int | None = None
        self.plug()

    @property
    def baud(self) -> int:
        """The speed that the driver has set."""
        assert self.fd is not None
        return int(_TERMIOS2.unpack(fcntl.ioctl(self.fd, _TCGETS2, bytes(_TERMIOS2.size)))[-1])

    def plug(self) -> None:
        """Make the port appear."""
        self.fd, self._far_end = pty.openpty()
        tty.setraw(self._far_end)
        os.set_blocking(self.fd, False)
        self.path.symlink_to(os.ttyname(self._far_end))

    def unplug(self) -> None:
        """Make the port go away, as a USB adapter's does."""
        if self.fd is not None:
            self.path.unlink(missing_ok=True)
            os.close(self.fd)
            os.close(self._far_end)
            self.fd = None

    def read(self) -> bytes:
        """Return what the driver has sent."""
        try:
            return os.read(self.fd, 4096) if self.fd is not None else b""
        except BlockingIOError:
            return b""

    def write(self, data: bytes) -> None:
        """Send to the driver. What it does not take is lost, as on a wire."""
        if self.fd is not None:
            with suppress(BlockingIOError):
                os.write(self.fd, data)

    def allow_reopening(self) -> None:
        """Change a setting that means nothing here.

        A pseudo-terminal has no parity, and the C library refuses settings of which none takes
        effect. So a driver could open the port only once.
        """
        if self.fd is not None:
            flags = bytearray(fcntl.ioctl(self.fd, _TCGETS2, bytes(_TERMIOS2.size)))
            flags[0] |= termios.IGNBRK
            fcntl.ioctl(self.fd, _TCSETS2, bytes(flags))
