"""A websocket connection that bounds the age of each message, with no clock on the page.

The server pings with its own time, and the browser's pong travels in the same ordered stream as
the page's messages. So a message that follows a pong was sent after that ping was.
"""

import math
import struct
import time
from collections import deque
from collections.abc import Awaitable
from contextvars import ContextVar
from typing import Any

from websockets.asyncio.server import ServerConnection
from websockets.frames import Frame, Opcode

PING_INTERVAL = 0.05
_PING_PAYLOAD = struct.Struct("d")

earliest_send_time: ContextVar[float] = ContextVar("earliest_send_time", default=-math.inf)
"""In an async viser callback: the `time.monotonic()` after which the page sent its message."""


class TimestampedConnection(ServerConnection):
    """Sets `earliest_send_time` in the task that receives a message, and in its child tasks."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._acknowledged_time = -math.inf
        self._send_times: deque[float] = deque()

    async def ping(self, data: Any = None) -> Awaitable[float]:
        """Send a ping whose payload is the current time."""
        return await super().ping(_PING_PAYLOAD.pack(time.monotonic()))

    def process_event(self, event: Any) -> None:
        """Follow frames in stream order: by `recv`, later pongs may have been processed already."""
        if isinstance(event, Frame):
            if event.opcode is Opcode.PONG and len(event.data) == _PING_PAYLOAD.size:
                (self._acknowledged_time,) = _PING_PAYLOAD.unpack(event.data)
            elif event.opcode in (Opcode.TEXT, Opcode.BINARY):
                self._send_times.append(self._acknowledged_time)
        super().process_event(event)

    async def recv(self, decode: bool | None = None) -> Any:
        """Return the next message."""
        message = await super().recv(decode)
        earliest_send_time.set(self._send_times.popleft())
        return message
