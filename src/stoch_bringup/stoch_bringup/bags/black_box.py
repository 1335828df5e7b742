"""The last half minute of the graph, kept in memory and saved when something goes wrong."""

import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

from stoch_bringup.bags.record import Record
from stoch_bringup.bags.recording import Recording
from stoch_bringup.bags.retention import prune_fault_bags
from stoch_description.errors import StochError
from stoch_gait.nodes.messages import NANO

BEFORE, AFTER = 30, 1.5
"""The seconds around a fault that its bag holds."""
MAX_RECORDS = 400_000
"""The plant's clock may stand still while other topics go on."""
SAVE_TIMEOUT = 15.0
"""Seconds that `close` waits for the disk."""


class BlackBox:
    """Each fault gets a folder of its own, named by the time."""

    def __init__(
        self, folder: Path, begin: Callable[[Path], Recording], tell: Callable[[str], None]
    ) -> None:
        self._folder, self._begin, self._tell = folder, begin, tell
        self._records: deque[Record] = deque(maxlen=MAX_RECORDS)
        self._latched: dict[str, Record] = {}
        self._due: float | None = None
        self._triggered = -AFTER
        self._savers: list[threading.Thread] = []

    def add(self, record: Record, latched: bool) -> None:
        """Keep a record; a latched one for good."""
        if latched:
            self._latched[record.topic] = record
            return
        self._records.append(record)
        while self._due is None and record.time - self._records[0].time > BEFORE * NANO:
            self._records.popleft()

    def trigger(self) -> None:
        """Note a fault. One that is still being reported is not a new one."""
        before, self._triggered = self._triggered, time.monotonic()
        if self._due is None and self._triggered - before >= AFTER:
            self._due = self._triggered + AFTER

    def save_if_due(self) -> None:
        """Save on a thread, so that no message is missed meanwhile."""
        if self._due is not None and time.monotonic() >= self._due:
            self._save_now()

    def close(self) -> None:
        """Save a fault that has only just happened, and wait up to `SAVE_TIMEOUT` for the disk."""
        if self._due is not None:
            self._save_now()
        deadline = time.monotonic() + SAVE_TIMEOUT
        for saver in self._savers:
            saver.join(deadline - time.monotonic())
        if any(saver.is_alive() for saver in self._savers):
            self._tell(f"a fault's bag in {self._folder} is incomplete after {SAVE_TIMEOUT:g} s")

    def _save_now(self) -> None:
        self._due, records = None, list(self._records)
        latched = [record._replace(time=records[0].time) for record in self._latched.values()]
        self._savers = [saver for saver in self._savers if saver.is_alive()]
        saver = threading.Thread(target=self._save, args=[latched + records], daemon=True)
        self._savers.append(saver)
        saver.start()

    def _save(self, records: list[Record]) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            prefix = time.strftime("fault_%Y-%m-%d_%H-%M-%S_")
            directory = Path(tempfile.mkdtemp(prefix=prefix, dir=self._folder))
            prune_fault_bags(directory)
            recording = self._begin(directory)
            for record in records:
                recording.write(record)
            recording.bag.close()
        except (OSError, StochError) as error:
            self._tell(f"could not save the fault's bag: {error}")
        else:
            self._tell(f"saved the last {BEFORE} s in {recording.bag.folder}")
