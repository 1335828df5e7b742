"""What every package's tests share: a DDS domain each, the `stoch` command, and a node bench."""

import itertools
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings

from stoch_description.robot import load_robot

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Each of two concurrent pytest processes has its own half of the domains from 1 to 100.
WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", os.environ.get("STOCH_TEST_WORKER", "0"))[-1])
DOMAINS = itertools.count(2 * os.getpid() + WORKER % 2, 2)
PATIENCE = 90


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path, tmp_path_factory):
    monkeypatch.setenv("ROS_DOMAIN_ID", str(1 + next(DOMAINS) % 100))
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path_factory.getbasetemp() / "ros_log"))
    monkeypatch.setenv("STOCH_NETWORK", "0")
    for display in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(display, raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def robot():
    return load_robot()


@pytest.fixture(scope="session")
def workspace():
    return Path(__file__).parent


@pytest.fixture
def edited_policy(tmp_path):
    """Copy a shipped policy to edited.onnx, with changes to its metadata."""
    import onnx

    from stoch_rl.policy import policy_path
    from stoch_rl.policy_info import METADATA_KEY

    def edit(name="trajectory", **changes):
        model = onnx.load(policy_path(name))
        entry = next(entry for entry in model.metadata_props if entry.key == METADATA_KEY)
        entry.value = json.dumps(json.loads(entry.value) | {"checksum": None} | changes)
        onnx.save(model, tmp_path / "edited.onnx")
        return tmp_path / "edited.onnx"

    return edit


@pytest.fixture
def start():
    """Start a process that the test's end kills."""
    processes = []

    def run(program, *arguments, **options):
        command = [sys.executable, "-m", "stoch_bringup"] if program == "stoch" else [program]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        words = [str(word) for word in (*command, *arguments)]
        processes.append(subprocess.Popen(words, text=True, **pipes | options))
        return processes[-1]

    yield run
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def wait_for_exit():
    """Wait until each psutil process has ended. An orphan may stay a zombie, if init is slow."""
    import psutil

    def is_running(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE
        return False

    def wait(processes):
        deadline = time.monotonic() + PATIENCE
        while running := list(filter(is_running, processes)):
            assert time.monotonic() < deadline, f"still running: {running}"
            time.sleep(0.05)

    return wait


@pytest.fixture
def stoch(start):
    """Run the `stoch` command to its end."""

    def run(*arguments, **options):
        process = start("stoch", *arguments, **options)
        out, err = process.communicate()
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    return run


class Bench:
    """Real nodes on real DDS, spun by the test itself."""

    def __init__(self):
        from rclpy.experimental import EventsExecutor

        self.nodes = {}
        self._executor = EventsExecutor()

    def add(self, node):
        self.nodes[node.get_name()] = node
        self._executor.add_node(node)
        return node

    def remove(self, name):
        node = self.nodes.pop(name)
        self._executor.remove_node(node)
        node.destroy_node()

    def probe(self, lockstep=False):
        from rclpy.parameter import Parameter

        from stoch_gait.nodes.loop_node import LoopNode

        class ProbeNode(LoopNode):
            checks_robot = False

        name = f"probe_{int(lockstep)}"
        overrides = [Parameter("lockstep", value=lockstep)]
        return self.nodes.get(name) or self.add(ProbeNode(name, parameter_overrides=overrides))

    def record(self, topic, lockstep=False):
        messages = []
        self.probe(lockstep).subscribe(topic, messages.append)
        return messages

    def publisher(self, topic, lockstep=False):
        publisher = self.probe(lockstep).publisher(topic)
        self.until(publisher.get_subscription_count)
        return publisher

    def call(self, service):
        from std_srvs.srv import Trigger

        client = self.probe().create_client(Trigger, service)
        self.until(client.service_is_ready)
        answer = client.call_async(Trigger.Request())
        self.until(answer.done)
        return answer.result()

    def diagnostics(self, name):
        """Return the values of a node's next report."""
        from stoch_gait.nodes.topics import DIAGNOSTICS

        reports = self.record(DIAGNOSTICS)
        self.until(lambda: any(report.status[0].name == name for report in reports))
        status = next(report.status[0] for report in reports if report.status[0].name == name)
        return {pair.key: pair.value for pair in status.values}

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            self._executor.spin_once(timeout_sec=0.02)
            for node in self.nodes.values():
                if node.failure:
                    raise node.failure

    def close(self):
        self._executor.shutdown()
        for node in self.nodes.values():
            node.destroy_node()


@pytest.fixture
def bench():
    from stoch_gait.nodes.runtime import ros

    with ros(args=[]):
        bench = Bench()
        yield bench
        bench.close()
