"""Bags as `ros2 bag record` writes them: each storage, compression and split, at any path."""

import os
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest
import zstandard
from mcap.writer import CompressionType, Writer

from stoch_bringup.bags.reader import Bag
from stoch_bringup.bags.record import Record
from stoch_bringup.composed import create_node
from stoch_bringup.graph import replay_graph
from stoch_bringup.options import ReplayOptions
from stoch_description.errors import StochError

MESSAGE_TYPE = "sensor_msgs/msg/JointState"
CDR_HEADER = b"\0\1\0\0"
NOBODY = 65534
MCAP_PRESETS = {
    "none": {"compression": CompressionType.NONE, "enable_crcs": False},
    "fastwrite": {"use_chunking": False},
    "zstd": {"compression": CompressionType.ZSTD},
    "lz4": {"compression": CompressionType.LZ4},
}
SQLITE_SCHEMA = """
CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT, offered_qos_profiles TEXT);
CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB);
CREATE INDEX timestamp_idx ON messages (timestamp ASC);
"""


def create_records(count, names=("/joint_states",)):
    rng = np.random.default_rng(0)
    return [
        Record(name, time, time, CDR_HEADER + rng.bytes(300))
        for time in range(1, count + 1)
        for name in names
    ]


def write_mcap(file, records, preset="none"):
    with file.open("wb") as stream:
        writer = Writer(stream, **MCAP_PRESETS[preset])
        writer.start(profile="ros2")
        schema = writer.register_schema(MESSAGE_TYPE, "ros2msg", b"")
        names = {record.topic for record in records}
        channels = {name: writer.register_channel(name, "cdr", schema) for name in sorted(names)}
        for record in records:
            writer.add_message(channels[record.topic], record.time, record.data, record.sent)
        writer.finish()


def insert_records(database, records):
    database.executescript(SQLITE_SCHEMA)
    database.execute("INSERT INTO topics VALUES (1, ?, ?, '')", (records[0].topic, MESSAGE_TYPE))
    rows = [(record.time, record.data) for record in records]
    database.executemany("INSERT INTO messages VALUES (NULL, 1, ?, ?)", rows)
    database.commit()


def write_bag(directory, records, storage, compression="none", split_count=1):
    """Write a bag, and return its storage files."""
    directory.mkdir()
    if compression == "message":
        records = [record._replace(data=zstandard.compress(record.data)) for record in records]
    split_size = len(records) // split_count
    files = []
    for index in range(split_count):
        split = records[index * split_size : (index + 1) * split_size]
        file = directory / f"{directory.name}_{index}.{'db3' if storage == 'sqlite3' else 'mcap'}"
        if storage == "sqlite3":
            with closing(sqlite3.connect(file)) as database:
                insert_records(database, split)
        else:
            write_mcap(file, split, storage)
        if compression == "file":
            file.write_bytes(zstandard.compress(file.read_bytes()))
            file = file.rename(f"{file}.zstd")
        files.append(file)
    metadata = {"rosbag2_bagfile_information": {"relative_file_paths": [f.name for f in files]}}
    (directory / "metadata.yaml").write_text(str(metadata))
    return files


def assert_complete(path, expected):
    bag = Bag(path)
    assert bag.damage == ""
    assert [record._replace(topic=f"/{record.topic}") for record in bag.records()] == expected


@contextmanager
def drop_root_privileges():
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)


@pytest.fixture
def public_directory():
    """A directory that any user may enter, unlike `tmp_path`."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.mark.parametrize("compression", ["none", "file", "message"])
@pytest.mark.parametrize("storage", [*MCAP_PRESETS, "sqlite3"])
def test_every_storage_and_compression_reads_at_any_path(public_directory, storage, compression):
    directory = public_directory / "run 2? #1 100%25 é"
    records = create_records(36)
    files = write_bag(directory, records, storage, compression, split_count=12)
    assert_complete(directory, records)
    assert_complete(directory / "metadata.yaml", records)
    (directory / "metadata.yaml").unlink()
    (directory / f"._{files[0].name}").write_bytes(b"AppleDouble")
    directory.chmod(0o555)
    with drop_root_privileges():
        assert_complete(directory, records)
        assert_complete(files[1], records[3:6])


@pytest.mark.parametrize("storage", ["none", "sqlite3"])
def test_splits_that_continue_an_earlier_zstd_frame_read(tmp_path, storage):
    records = create_records(12)
    files = write_bag(tmp_path / "bag", records, storage, "file", split_count=4)
    frame = zstandard.ZstdCompressor().compressobj()
    for file in (files[0], files[2], files[3]):
        content = frame.compress(zstandard.decompress(file.read_bytes()))
        file.write_bytes(content + frame.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK))
    assert_complete(tmp_path / "bag", records)
    assert_complete(files[3], records[9:])


def test_a_killed_recorders_write_ahead_log_is_read_and_left_unchanged(tmp_path):
    records = create_records(20)
    (tmp_path / "live").mkdir()
    with closing(sqlite3.connect(tmp_path / "live/bag_0.db3")) as database:
        database.execute("PRAGMA journal_mode = WAL")
        insert_records(database, records)
        killed = shutil.copytree(tmp_path / "live", tmp_path / "killed")
    contents = {file: file.read_bytes() for file in killed.iterdir()}
    assert_complete(killed, records)
    assert {file: file.read_bytes() for file in killed.iterdir()} == contents


@pytest.mark.parametrize("interrupted", ["compression", "decompression"])
def test_of_two_forms_of_a_split_the_complete_one_is_read(tmp_path, interrupted):
    records = create_records(20)
    (compressed,) = write_bag(tmp_path / "bag", records, "none", "file")
    plain = compressed.with_suffix("")
    plain.write_bytes(zstandard.decompress(compressed.read_bytes()))
    if interrupted == "compression":
        (tmp_path / "bag/metadata.yaml").unlink()
    os.truncate(compressed if interrupted == "compression" else plain, 100)
    assert_complete(tmp_path / "bag", records)


@pytest.mark.parametrize(("index", "metadata"), [(2, None), (1, ""), (1, "{[")])
def test_a_missing_split_is_named(tmp_path, index, metadata):
    write_bag(tmp_path / "bag", create_records(6), "none", split_count=3)[index].unlink()
    if metadata is not None:
        (tmp_path / "bag/metadata.yaml").write_text(metadata)
    bag = Bag(tmp_path / "bag")
    assert bag.damage == f"bag_{index}.mcap is missing from the bag"
    assert len(list(bag.records())) == 4


@pytest.mark.parametrize("compression", ["none", "file"])
@pytest.mark.parametrize("storage", ["fastwrite", "sqlite3"])
def test_a_truncated_file_gives_only_complete_messages(tmp_path, storage, compression):
    records = create_records(2000)
    (file,) = write_bag(tmp_path / "bag", records, storage, compression)
    os.truncate(file, int(0.7 * file.stat().st_size))
    bag = Bag(file)
    payloads = [record.data for record in bag.records()]
    assert "cut short or damaged" in bag.damage
    assert len(payloads) > 500
    assert payloads == [record.data for record in records[: len(payloads)]]


@pytest.mark.parametrize("denied", ["file", "directory", "parent"])
@pytest.mark.parametrize("compression", ["none", "file"])
@pytest.mark.parametrize("storage", ["none", "sqlite3"])
def test_a_permission_error_is_not_damage(public_directory, storage, compression, denied):
    directory = public_directory / "bag"
    files = write_bag(directory, create_records(4), storage, compression, split_count=2)
    {"file": files[1], "directory": directory, "parent": public_directory}[denied].chmod(0)
    with drop_root_privileges(), pytest.raises(StochError, match=r"cannot read .*Permission den"):
        Bag(directory)


def list_robot_topics(prefix):
    names = ["joint_states", "joint_commands", "mode", "display/joint_states"]
    names += ["ground_truth/joint_states", "ros2_control/joint_commands"]
    return [prefix + name for name in (*names, "ros2_control/joint_states")]


@pytest.mark.parametrize(
    ("names", "prefix"),
    [
        (list_robot_topics("/"), "/"),
        ([*list_robot_topics("/dog/"), "/joint_states"], "/dog/"),
        (["/joint_states", "/display/joint_states", "/ground_truth/joint_states"], "/"),
        (list_robot_topics("/display/"), "/display/"),
    ],
)
def test_a_robots_other_joint_topics_are_not_other_robots(tmp_path, names, prefix):
    write_mcap(tmp_path / "a.mcap", create_records(1, names))
    assert set(Bag(tmp_path / "a.mcap").channels) == {name.removeprefix(prefix) for name in names}


def test_source_accepts_each_offered_name_and_plays_only_that_robot(tmp_path, bench):
    prefixes = ["/", "/display/", "/lab/dog/"]
    names = [name for prefix in prefixes for name in list_robot_topics(prefix)]
    file = tmp_path / "a.mcap"
    write_mcap(file, create_records(1, names))
    with pytest.raises(StochError, match="several robots") as refusal:
        Bag(file)
    choices = str(refusal.value).rpartition(": ")[2]
    assert choices == "/, /display, /lab/dog"
    with pytest.raises(StochError, match=f"namespace cat; .*{re.escape(choices)}"):
        Bag(file, "cat")
    for source in choices.split(", "):
        graph, _ = replay_graph(ReplayOptions(bag=file, source=source))
    player = bench.add(create_node(graph.nodes[-1], graph.namespace))
    assert player.count_publishers("/replay/joint_states") == 1
