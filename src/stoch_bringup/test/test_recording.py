import json
import resource
import time
from collections import defaultdict

import numpy as np
import psutil
import pytest
from rosbags.rosbag2 import Reader

from stoch_bringup.bags.reader import Bag
from stoch_bringup.bags.record import stamp
from stoch_bringup.bags.writer import TYPES
from stoch_description.errors import StochError
from stoch_description.links import link_tree
from stoch_description.robot import load_robot
from stoch_description.urdf import urdf
from stoch_gait.nodes import topics
from stoch_rl.policy import Policy


@pytest.fixture(scope="module")
def contents(walk_bag):
    """Each topic's log times and messages, according to a second library."""
    found = defaultdict(list)
    with Reader(walk_bag[0]) as reader:
        for connection, when, data in reader.messages():
            message = TYPES.deserialize_cdr(data, connection.msgtype)
            found[connection.topic.removeprefix("/dog/")].append((when, message))
        assert sum(map(len, found.values())) == reader.message_count
        offers = {c.topic: c.ext.offered_qos_profiles[0] for c in reader.connections}
    return found, offers


def seconds(header):
    return header.stamp.sec * 10**9 + header.stamp.nanosec


def test_every_tick_is_there_on_the_plants_clock(contents):
    found, _ = contents
    ticks = [when for when, _ in found["joint_states"]]
    assert set(np.diff(ticks)) == {5_000_000}
    assert len(ticks) > 6.7 * 200
    for topic in ("joint_states", "joint_commands", "odom", "mode", "cmd_vel_applied"):
        assert [seconds(message.header) for _, message in found[topic]] == ticks
    assert [seconds(message.header) for _, message in found["imu/data_raw"]] == ticks[::2]


def test_it_holds_the_robot_the_policy_and_the_settings_latched(contents, robot, bag):
    found, offers = contents
    assert found["robot_description"][0][1].data == urdf(robot)
    assert found["policy_file"][0][1].data.tobytes() == Policy("velocity", robot).content
    assert json.loads(found["settings"][0][1].data)["cmd"] == [0.3, 0, 0.2]
    assert load_robot(Bag(bag).extract(topics.ROBOT_FILE)) == robot
    for topic in ("robot_description", "tf_static", "policy_abilities"):
        offer = offers[f"/dog/{topic}"]
        assert (offer.durability.name, offer.reliability.name) == ("TRANSIENT_LOCAL", "RELIABLE")
    assert offers["/dog/joint_commands"].durability.name == "VOLATILE"


def test_tf_is_one_tree_with_the_imu_in_it(contents, robot):
    found, _ = contents
    parents, ticks = defaultdict(set), {when for when, _ in found["joint_states"]}
    for _, message in found["tf"] + found["tf_static"]:
        for transform in message.transforms:
            parents[transform.child_frame_id].add(transform.header.frame_id)
            assert seconds(transform.header) in ticks
    imu_frame = found["imu/data_raw"][0][1].header.frame_id
    assert set(parents) >= {imu_frame, "fl_foot", *(link.name for link in link_tree(robot))}
    assert parents["base_footprint"] == {"base_link"}
    for frame in list(parents):
        for _ in range(8):
            (frame,) = parents.get(frame, {frame})
        assert frame == "odom"


def test_a_bag_is_never_overwritten(stoch, bag):
    before = (bag / "bag_0.mcap").read_bytes()
    assert "never overwritten" in stoch("sim", "--fast", "--record", bag).stderr
    assert (bag / "bag_0.mcap").read_bytes() == before


def test_after_kill_9_all_but_the_last_two_seconds_can_be_read(bench, start, tmp_path):
    process = start("stoch", "sim", "--record", "bag")
    states = bench.record(topics.JOINT_STATES)
    bench.until(lambda: len(states) > 600)
    for victim in (*psutil.Process(process.pid).children(), process):
        victim.kill()
    last = states[-1].header.stamp
    bag = Bag(tmp_path / "bag")
    stamps = [stamp(record.data) for record in bag.records() if record.topic == "joint_states"]
    assert last.sec + last.nanosec / 1e9 - stamps[-1] / 1e9 < 2
    assert set(np.diff(stamps)) == {5_000_000}
    assert f"cut short or damaged {bag.duration:.2f} s into the bag" in bag.damage


def test_a_full_disk_stops_the_recording_and_not_the_robot(stoch, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (700_000, 700_000))

    options = ["--fast", "--duration", 3, "--cmd", 0.3, 0, 0, "--record", "bag", "--json"]
    process = stoch("sim", *options, preexec_fn=small_disk)
    assert (process.returncode, json.loads(process.stdout)["sim_time"]) == (0, 3)
    assert process.stderr.count("the recording has stopped") == 1
    assert "Traceback" not in process.stderr
    assert 0.2 < Bag(tmp_path / "bag").duration < 5


def test_a_fault_saves_what_led_to_it(graph, bench, tmp_path, monkeypatch):
    monkeypatch.setattr("stoch_bringup.bags.black_box.BEFORE", 2)
    run = graph(cmd=(0.3, 0, 0), faults=tmp_path / "faults").reach("walking")
    run.run(1)
    bench.call("estop")
    run.run(0.2)
    bench.call("pause")
    bench.until(lambda: list(tmp_path.glob("faults/*/metadata.yaml")) or time.sleep(0.01))
    (folder,) = (tmp_path / "faults").iterdir()
    bag = Bag(folder)
    modes = [record.data for record in bag.records() if record.topic == "mode"]
    assert 2 <= bag.duration < 2.6
    assert (b"rising" in modes[0], b"fault" in modes[-1]) == (True, True)
    assert bag.has(topics.POLICY_FILE)


@pytest.mark.parametrize("part", [0.3, 0.6, 0.999])
def test_a_truncated_bag_gives_what_it_holds_and_says_where_it_ends(bag, tmp_path, part):
    content = (bag / "bag_0.mcap").read_bytes()
    (tmp_path / "cut.mcap").write_bytes(content[: int(part * len(content))])
    cut = Bag(tmp_path / "cut.mcap")
    records = list(cut.records())
    assert records == list(Bag(bag).records())[: len(records)]
    assert f"{(records[-1].time - records[0].time) / 1e9:.2f} s into the bag" in cut.damage


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mcap", b"", "holds no messages"),
        ("a.mcap", b"\x89MCAP0\r\n\x01" + b"\xff" * 8, "cut short or damaged"),
        ("a.db3", b"not a database" * 100, "cut short or damaged"),
        ("a.txt", b"", "is not a bag"),
    ],
)
def test_what_is_not_a_bag_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(StochError, match=cause):
        Bag(tmp_path / name)
