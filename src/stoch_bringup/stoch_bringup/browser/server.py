"""A viser server that only this machine's own pages can use."""

import io
import re
from contextlib import redirect_stdout
from functools import partial
from unittest.mock import patch

import viser
from websockets.asyncio import server as websocket_server

from stoch_bringup.browser.connection import PING_INTERVAL, TimestampedConnection

HOST = "127.0.0.1"
OWN_PAGES = [re.compile(r"http://(127\.0\.0\.1|localhost):\d+"), None]
"""Any port, so that an SSH tunnel works. None is a client that is not a browser."""


class Server(viser.ViserServer):
    """Listens on loopback, on `port` or the next that is free."""

    def __init__(self, port: int) -> None:
        # A browser lets any site open a websocket to localhost, and viser has no setting against
        # it. Unchecked, a page from the internet could drive the robot.
        checked = partial(
            websocket_server.serve,
            origins=OWN_PAGES,
            create_connection=TimestampedConnection,
            ping_interval=PING_INTERVAL,
        )
        with patch.object(websocket_server, "serve", checked), redirect_stdout(io.StringIO()):
            super().__init__(HOST, port, label="Stoch", verbose=False)
        self.gui.configure_theme(control_layout="fixed", show_logo=False, show_share_button=False)

    @property
    def address(self) -> str:
        """What to open in a browser."""
        return f"http://{HOST}:{self.get_port()}"

    def request_share_url(self, verbose: bool = True) -> None:
        """Refuse to open viser's tunnel to the internet."""

    def stop(self) -> None:
        """Stop, without a word on standard output, whose last line may have to be JSON."""
        with redirect_stdout(io.StringIO()):
            super().stop()
