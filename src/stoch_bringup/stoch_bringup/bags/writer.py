"""A rosbag2 folder, as ROS 2 Jazzy writes it: one MCAP file and metadata.yaml."""

import io
import os
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from mcap.writer import Writer
from rosbags.typesys import Stores, get_typestore
from ruamel.yaml import YAML

from stoch_bringup.bags.layout import METADATA_FILE
from stoch_bringup.bags.record import FORMAT, FORMAT_KEY, Record
from stoch_description.errors import StochError
from stoch_description.files import write_file, writing
from stoch_description.namespaces import topic_prefix

TYPES = get_typestore(Stores.ROS2_JAZZY)
FILE = "bag_0.mcap"
_FOREVER = {"sec": 9223372036, "nsec": 854775807}


class BagWriter:
    """Writes records in the order given. A failed write raises `StochError`."""

    def __init__(self, folder: Path, namespace: str = "/") -> None:
        self.folder, self._prefix = folder, topic_prefix(namespace)
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            self._file = (folder / FILE).open("xb")
        self._mcap = Writer(self._file)
        self._mcap.start(profile="ros2")
        self._mcap.add_metadata("stoch", {FORMAT_KEY: FORMAT})
        self._schemas: dict[str, int] = {}
        self._channels: dict[str, int] = {}
        self._topics: dict[str, dict[str, Any]] = {}
        self._counts: Counter[str] = Counter()
        self._start = self._end = 0

    def declare(self, topic: str, message_type: str, latched: bool = False) -> None:
        """Add a topic. A player needs its QoS, or rviz never hears a latched one."""
        if message_type not in self._schemas:
            text, _ = TYPES.generate_msgdef(message_type, ros_version=2)
            schema = self._mcap.register_schema(message_type, "ros2msg", text.encode())
            self._schemas[message_type] = schema
        name = topic if topic.startswith("/") else self._prefix + topic
        qos, digest = _offered_qos(latched), TYPES.hash_rihs01(message_type)
        about = {"offered_qos_profiles": _yaml(qos).decode(), "topic_type_hash": digest}
        schema = self._schemas[message_type]
        self._channels[topic] = self._mcap.register_channel(name, "cdr", schema, about)
        self._topics[topic] = {
            "name": name,
            "type": message_type,
            "serialization_format": "cdr",
            "offered_qos_profiles": qos,
            "type_description_hash": digest,
        }

    def write(self, record: Record) -> None:
        """Add a record of a declared topic."""
        try:
            self._mcap.add_message(
                self._channels[record.topic], record.time, record.data, record.sent
            )
        except OSError as error:
            raise self._abandon(error) from error
        self._start, self._end = self._start or record.time, max(self._end, record.time)
        self._counts[record.topic] += 1

    def flush(self) -> None:
        """Make all that has been written readable, even if this process is killed."""
        try:
            self._mcap.flush()
        except OSError as error:
            raise self._abandon(error) from error

    def close(self) -> None:
        """Add the index and metadata.yaml."""
        metadata = self._metadata()
        try:
            self._mcap.add_metadata("rosbag2", {"serialized_metadata": _yaml(metadata).decode()})
            self._mcap.finish()
            self._file.flush()
            os.fsync(self._file.fileno())
            self._file.close()
        except OSError as error:
            raise self._abandon(error) from error
        write_file(self.folder / METADATA_FILE, _yaml({"rosbag2_bagfile_information": metadata}))

    def _abandon(self, error: OSError) -> StochError:
        with suppress(OSError):
            self._file.close()
        return StochError(f"cannot write to {self.folder}: {error.strerror}")

    def _metadata(self) -> dict[str, Any]:
        def extent() -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": self._start},
                "duration": {"nanoseconds": self._end - self._start},
                "message_count": self._counts.total(),
            }

        return {
            "version": 9,
            "storage_identifier": "mcap",
            **extent(),
            "topics_with_message_count": [
                {"topic_metadata": about, "message_count": self._counts[topic]}
                for topic, about in self._topics.items()
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [FILE],
            "files": [{"path": FILE, **extent()}],
            "custom_data": {FORMAT_KEY: FORMAT},
            "ros_distro": "jazzy",
        }


def _offered_qos(latched: bool) -> list[dict[str, Any]]:
    qos = {
        "history": "keep_last",
        "depth": 1 if latched else 100,
        "reliability": "reliable",
        "durability": "transient_local" if latched else "volatile",
        "liveliness": "automatic",
        "avoid_ros_namespace_conventions": False,
    }
    limits = ("deadline", "lifespan", "liveliness_lease_duration")
    return [qos | {name: dict(_FOREVER) for name in limits}]


def _yaml(value: Any) -> bytes:
    text = io.BytesIO()
    YAML().dump(value, text)
    return text.getvalue()
