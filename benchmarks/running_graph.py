"""A graph in real time, one process a node as the launch files have it, and a probe beside it."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import psutil
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from stoch_bringup.bags.record import decode, stamp
from stoch_bringup.composed import node_command
from stoch_bringup.graph import sim_graph
from stoch_bringup.nodes.mailbox import Mailbox
from stoch_bringup.options import SimOptions
from stoch_description.arrays import Floats
from stoch_description.files import scratch_folder
from stoch_gait.nodes.runtime import LAUNCHER, ros
from stoch_gait.nodes.topics import DIAGNOSTICS, JOINT_COMMANDS, JOINT_STATES, Topic

NAMESPACE = f"bench_{os.getpid()}"
PATIENCE, SETTLING_TIME = 60.0, 6.0
"""Seconds: for the first answer, and from then until the robot walks."""


class Stretch(NamedTuple):
    """What a graph did in some seconds."""

    ticks: int
    latencies: Floats
    """For each tick that was answered: seconds from sending its state to sending its command."""
    processor_time: float
    memory: int
    """The bytes that its processes hold at the end."""
    counts: dict[str, dict[str, str]]
    """Each node's latest `diagnostics`."""


def our_commands(recorder: bool = False) -> list[list[str]]:
    """Return the commands of `sim.launch.py`'s nodes, for a robot that trots in a circle."""
    options = SimOptions(headless=True, cmd=(0.3, 0, 0.3), faults=scratch_folder())
    nodes = sim_graph(options).nodes
    return [node_command(node, NAMESPACE) for node in nodes if node.vital or recorder]


def empty_commands(names: Iterable[str]) -> list[list[str]]:
    """Return the commands of some empty nodes."""
    remap = ["--ros-args", "-r", f"__ns:=/{NAMESPACE}"]
    return [[sys.executable, "-m", "benchmarks.empty_nodes", name, *remap] for name in names]


@contextmanager
def running(commands: list[list[str]]) -> Iterator[Callable[[float], Stretch]]:
    """Start nodes and let them settle. Yield a function that watches them for some seconds."""
    with ros(args=[]) as interrupted:
        mailbox = Mailbox(Node("probe", namespace=NAMESPACE))
        for topic in (JOINT_STATES, JOINT_COMMANDS, DIAGNOSTICS):
            mailbox.open(topic, QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT))
        environment = os.environ | {LAUNCHER: str(os.getpid())}
        nodes = [psutil.Popen(c, env=environment, stderr=subprocess.DEVNULL) for c in commands]

        def watch(seconds: float) -> Stretch:
            stretch = _watch(mailbox, nodes, seconds)
            if interrupted():
                raise KeyboardInterrupt
            return stretch

        try:
            if not any(len(watch(1).latencies) for _ in range(round(PATIENCE))):
                raise RuntimeError("the graph did not start")
            watch(SETTLING_TIME)
            yield watch
        finally:
            for node in nodes:
                node.kill()
            psutil.wait_procs(nodes)


def _watch(mailbox: Mailbox, nodes: list[psutil.Popen], seconds: float) -> Stretch:
    """The probe sleeps, and reads DDS's own times of sending afterwards."""
    sent: dict[Topic, dict[int, int]] = {JOINT_STATES: {}, JOINT_COMMANDS: {}}
    counts, before = {}, _processor_time(nodes)
    for _ in range(round(seconds * 4)):
        time.sleep(0.25)
        for topic, times in sent.items():
            times.update((stamp(data), when) for when, data in mailbox.take(topic))
        for _, data in mailbox.take(DIAGNOSTICS):
            (status,) = decode(DIAGNOSTICS, data).status
            counts[status.name] = {pair.key: pair.value for pair in status.values}
    used, (states, commands) = _processor_time(nodes) - before, sent.values()
    latencies = np.array([commands[tick] - states[tick] for tick in states.keys() & commands]) / 1e9
    memory = sum(node.memory_info().rss for node in nodes)
    return Stretch(len(states), latencies, used, memory, counts)


def _processor_time(nodes: list[psutil.Popen]) -> float:
    return sum(sum(node.cpu_times()[:2]) for node in nodes)
