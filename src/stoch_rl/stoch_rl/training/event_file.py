"""A run's figures, for TensorBoard."""

import time
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import KVWriter
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from stoch_description.files import writing


class EventFile(KVWriter):
    """Writes at once. TensorBoard's own writer would meet a full disk on a thread of its own."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / f"events.out.tfevents.{time.time_ns()}"

    def write(self, key_values: dict[str, Any], key_excluded: Any, step: int = 0) -> None:
        """Add the figures of a step."""
        figures = [{"tag": key, "simple_value": value} for key, value in key_values.items()]
        event = Event(wall_time=time.time(), step=step, summary={"value": figures})
        with writing(self._path):
            self._path.parent.mkdir(exist_ok=True)
            with self._path.open("ab") as file:
                RecordWriter(file).write(event.SerializeToString())

    def close(self) -> None:
        """Nothing stays open."""
