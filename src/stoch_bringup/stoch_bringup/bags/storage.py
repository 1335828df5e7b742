"""One file of a bag, read front to back, so that one without an end still gives what it holds."""

import io
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

from mcap import records
from mcap.stream_reader import StreamReader
from rosbags.interfaces import QosDurability
from rosbags.rosbag2.metadata import parse_qos

from stoch_bringup.bags.compression import MAX_RECORD_BYTES, decompress_message, open_decompressed
from stoch_bringup.bags.layout import MCAP_SUFFIX, get_storage_suffix, is_compressed
from stoch_bringup.bags.record import FORMAT, FORMAT_KEY, Record
from stoch_description.errors import StochError

_SQLITE_JOURNAL_SUFFIXES = ("-wal", "-journal")
_SQLITE_ACCESS_ERRORS = (
    "SQLITE_CANTOPEN",
    "SQLITE_PERM",
    "SQLITE_IOERR",
    "SQLITE_FULL",
    "SQLITE_NOMEM",
)


class Channel(NamedTuple):
    """A topic of a bag."""

    type: str
    latched: bool


class Damaged(Exception):
    """The rest of a file cannot be read."""


class _ExactReader(io.BufferedReader):
    """Raises on a short read, which mcap would return as a truncated message."""

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        if len(data) < (size or 0):
            raise EOFError
        return data


def read_storage(file: Path, channels: dict[str, Channel]) -> Iterator[Record]:
    """Yield a file's records under their full names, and add each topic to `channels`."""
    read_records = _read_mcap if get_storage_suffix(file) == MCAP_SUFFIX else _read_sqlite
    try:
        yield from read_records(file, channels)
    except OSError as error:
        raise StochError(
            f"cannot read {error.filename or file}: {error.strerror or error}"
        ) from error
    except StochError:
        raise
    except Exception as error:  # Damage shows as the errors of struct, zstd, lz4, SQLite or mcap.
        if getattr(error, "sqlite_errorname", "").startswith(_SQLITE_ACCESS_ERRORS):
            raise StochError(f"cannot read {file}: {error}") from error
        raise Damaged(file.name) from error


def _read_mcap(file: Path, channels: dict[str, Channel]) -> Iterator[Record]:
    types: dict[int, str] = {}
    names: dict[int, str] = {}
    with open_decompressed(file) as stream:
        reader = StreamReader(
            _ExactReader(stream), validate_crcs=True, record_size_limit=MAX_RECORD_BYTES
        )
        for item in reader.records:
            if isinstance(item, records.Message):
                data = decompress_message(item.data)
                yield Record(names[item.channel_id], item.log_time, item.publish_time, data)
            elif isinstance(item, records.Schema):
                types[item.id] = item.name
            elif isinstance(item, records.Channel):
                names[item.id] = item.topic
                channels[item.topic] = _create_channel(types.get(item.schema_id, ""), item.metadata)
            elif isinstance(item, records.Metadata):
                found = item.metadata.get(FORMAT_KEY, FORMAT)
                if found != FORMAT:
                    raise StochError(f"{file} has format {found}; this version reads {FORMAT}")


def _read_sqlite(file: Path, channels: dict[str, Channel]) -> Iterator[Record]:
    with _connect_sqlite(file) as database:
        database.row_factory = sqlite3.Row
        # Otherwise SQLite refuses the whole of a file that is shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        names: dict[int, str] = {}
        for topic in map(dict, database.execute("SELECT * FROM topics")):
            names[topic["id"]] = topic["name"]
            channels[topic["name"]] = _create_channel(topic["type"], topic)
        query = "SELECT topic_id, timestamp, data FROM messages ORDER BY id"
        for topic_id, time, data in database.execute(query):
            yield Record(names[topic_id], time, time, decompress_message(data))


@contextmanager
def _connect_sqlite(file: Path) -> Iterator[sqlite3.Connection]:
    """Open a database without writing to its directory.

    A recorder that was killed leaves a journal, which SQLite applies by writing. So such a
    database is copied first, as is a compressed one.
    """
    source = file.resolve()
    journals = [Path(f"{source}{suffix}") for suffix in _SQLITE_JOURNAL_SUFFIXES]
    journals = [journal for journal in journals if journal.exists()]
    with ExitStack() as stack:
        stream = stack.enter_context(open_decompressed(file))
        uri = f"{source.as_uri()}?immutable=1"
        if journals or is_compressed(file):
            directory = Path(stack.enter_context(TemporaryDirectory(prefix="stoch_")))
            _copy_stream(stream, directory / source.name)
            for journal in journals:
                _copy_stream(stack.enter_context(journal.open("rb")), directory / journal.name)
            uri = (directory / source.name).as_uri()
        yield stack.enter_context(closing(sqlite3.connect(uri, uri=True)))


def _copy_stream(stream: IO[bytes], destination: Path) -> None:
    try:
        with destination.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
    except OSError as error:
        raise StochError(
            f"cannot copy the bag to {destination}: {error.strerror}; TMPDIR selects the directory"
        ) from error


def _create_channel(message_type: str, metadata: dict[str, Any]) -> Channel:
    return Channel(message_type, _is_latched(metadata.get("offered_qos_profiles", "")))


@lru_cache  # Every split repeats each topic's YAML, which is slow to parse.
def _is_latched(qos_profiles: str) -> bool:
    offers = parse_qos(qos_profiles)
    return any(offer.durability is QosDurability.TRANSIENT_LOCAL for offer in offers)
