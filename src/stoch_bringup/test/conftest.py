import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from geometry_msgs.msg import Twist, Vector3
from rclpy.serialization import serialize_message
from rosbags.rosbag2 import Reader, StoragePlugin, Writer

from stoch_bringup.bags.writer import TYPES
from stoch_bringup.composed import create_node
from stoch_bringup.graph import sim_graph
from stoch_bringup.options import RobotOptions, SimOptions
from stoch_bringup.robot_graph import robot_graph
from stoch_gait.nodes import topics
from stoch_gait.posture import LEVELLING_TIME


class Graph:
    """A graph in lockstep, on a bench."""

    def __init__(self, bench, graph):
        self.bench = bench
        self.commands = bench.record(topics.JOINT_COMMANDS, lockstep=True)
        self._modes = bench.record(topics.MODE, lockstep=True)
        for spec in graph.nodes:
            bench.add(create_node(spec))
        self.sim = bench.nodes.get("hardware_interface") or bench.nodes["mujoco_sim"]
        self._cmd_vel = None

    @property
    def mode(self):
        return self._modes[-1].source.split("/")[0] if self._modes else None

    @property
    def gait(self):
        return self._modes[-1].source.split("/")[1]

    @property
    def height(self):
        return self.sim.plant.simulation.trunk.position[0, 2]

    def reach(self, mode):
        self.bench.until(lambda: self.mode == mode)
        return self

    def run(self, seconds):
        end = self.sim.ticks + round(seconds * 200)
        self.bench.until(lambda: self.sim.ticks >= end)

    def drive(self, seconds, vx=0.0, vy=0.0, wz=0.0):
        """Send cmd_vel at 10 Hz, as Nav2 and teleop do."""
        self._cmd_vel = self._cmd_vel or self.bench.publisher(topics.CMD_VEL)
        for _ in range(round(seconds * 10)):
            self._cmd_vel.publish(Twist(linear=Vector3(x=vx, y=vy), angular=Vector3(z=wz)))
            self.run(0.1)


@pytest.fixture
def graph(bench):
    return lambda **options: Graph(bench, sim_graph(SimOptions(fast=True, **options)))


@pytest.fixture
def emulated(bench):
    def start(**options):
        options = RobotOptions(emulate=True, fast=True, **options)
        return Graph(bench, robot_graph(options, scored=True))

    return start


class BusLog:
    """The set-points that crossed the servo bus, in radians; NaN for limp."""

    def __init__(self, devices):
        moves = [frame for frame in list(devices.log) if frame.request[0] & 0xE0 == 0x80]
        first = next(i for i, frame in enumerate(moves) if frame.request[1])
        moves = moves[first - 12 : len(moves) - (len(moves) - first) % 12]
        assert [frame.request[0] - 0x80 for frame in moves] == devices.servos.ids * (
            len(moves) // 12
        )
        counts = np.reshape(
            [frame.request[1] * 128 + frame.request[2] for frame in moves], (-1, 12)
        )
        self.rate = devices.body.robot.rate
        self.ticks = np.array([frame.tick for frame in moves[::12]])
        self.angles = np.where(counts, (counts - 7500) * np.radians(270) / 8000, np.nan)
        self.limp = np.isnan(self.angles).all(axis=1)
        self.steps = np.nan_to_num(np.abs(np.diff(self.angles, axis=0, prepend=np.nan))).max(axis=1)

    def assert_no_jump(self):
        assert self.steps.max() < 10 / self.rate + 0.001

    def assert_lowered_gently(self, after):
        """From 100 ms after a tick on, the feet are put down; then a slow move, and limp."""
        later = self.ticks >= after + 0.1 * self.rate
        levelled = self.ticks >= after + (0.1 + LEVELLING_TIME) * self.rate
        assert self.steps[levelled].max() < 1.5 / self.rate
        assert 1.0 < (~self.limp[later]).sum() / self.rate < 1.3
        assert (np.diff(self.limp[later].astype(int)) >= 0).all()
        assert self.limp[-1]
        self.assert_no_jump()

    def assert_limp_at_once(self, after):
        assert self.limp[self.ticks >= after + 0.1 * self.rate].all()
        assert not self.limp[self.ticks <= after][-1]
        self.assert_no_jump()


@pytest.fixture
def bus_log():
    return BusLog


@pytest.fixture(scope="session")
def installed(workspace, tmp_path_factory):
    """The workspace as `colcon build` installs it, and the environment of its setup script."""
    base = tmp_path_factory.mktemp("colcon")
    build = ["--log-base", base / "log", "build", "--build-base", base / "build"]
    build += ["--install-base", base / "install"]
    subprocess.run([sys.executable, "-m", "colcon", *build], cwd=workspace, check=True)
    script = (
        f'. "{base}/install/local_setup.bash" && echo "$PYTHONPATH" && echo "$AMENT_PREFIX_PATH"'
    )
    paths = subprocess.check_output(["bash", "-c", script], text=True, env=os.environ).splitlines()
    return base / "install", dict(zip(("PYTHONPATH", "AMENT_PREFIX_PATH"), paths, strict=True))


@pytest.fixture
def page():
    """A page in Chromium."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        software = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=software
        )
        yield browser.new_page(viewport={"width": 620, "height": 720})
        browser.close()


@pytest.fixture
def wait_for():
    """Read a stream up to the first line that holds some text, and return that line."""

    def read(stream, text, unless="\0"):
        seen = []
        for line in stream:
            if text in line:
                return line
            seen.append(line)
            if unless in line:
                break
        pytest.fail(f"it ended without saying '{text}':\n{''.join(seen)}")

    return read


@pytest.fixture(scope="session")
def walk_bag(tmp_path_factory):
    """A lockstep bag of a robot in the namespace `dog`, and the figures of its walk."""
    folder = tmp_path_factory.mktemp("bags") / "a <b>walk é"
    options = ["--duration", "4", "--cmd", "0.3", "0", "0.2", "--namespace", "dog", "--json"]
    command = [sys.executable, "-m", "stoch_bringup", "sim", "--fast", "--record", folder, *options]
    domain = "101" if os.environ.get("PYTEST_XDIST_WORKER") == "gw1" else "215"
    environment = os.environ | {"ROS_DOMAIN_ID": domain, "ROS_LOG_DIR": str(folder.parent / "log")}
    return folder, json.loads(subprocess.check_output(command, env=environment))


@pytest.fixture
def bag(walk_bag):
    return walk_bag[0]


@pytest.fixture
def rewritten(bag, tmp_path):
    """Copy the bag with the `rosbags` library, as `ros2 bag record` might have made it."""

    def copy(storage="SQLITE3", without=(), after=0.0, extra=()):
        folder = tmp_path / f"copy{len(list(tmp_path.iterdir()))}"
        plugin = StoragePlugin[storage]
        with Reader(bag) as source, Writer(folder, version=9, storage_plugin=plugin) as copied:
            outlets = {
                c.topic: copied.add_connection(
                    c.topic,
                    c.msgtype,
                    typestore=TYPES,
                    offered_qos_profiles=c.ext.offered_qos_profiles,
                )
                for c in source.connections
                if c.topic.removeprefix("/dog/") not in without
            }
            start = source.start_time + round(after * 1e9)
            for connection, time, data in source.messages():
                latched = connection.ext.offered_qos_profiles[0].durability.name != "VOLATILE"
                if connection.topic in outlets and (latched or time >= start):
                    copied.write(outlets[connection.topic], max(time, start), data)
                if connection.topic == "/dog/joint_states" and time >= start:
                    for topic, message in extra:
                        copied.write(outlets[topic], time, serialize_message(message))
        return folder

    return copy
