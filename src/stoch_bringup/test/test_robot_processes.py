"""The robot's nodes as processes, in real time: the rows of the fault table that end one.

The loop runs at 50 Hz, as behind a USB adapter, so that no test depends on the computer's speed.
"""

import gc
import json
import os
import signal
import time
from contextlib import suppress

import pytest

from stoch_bringup.composed import node_command
from stoch_bringup.options import RobotOptions
from stoch_bringup.robot_graph import robot_graph
from stoch_description.robot import load_robot
from stoch_gait.priority import CRITICAL
from stoch_hw.emulators.devices import Devices
from stoch_hw.emulators.ports import emulated_hardware
from stoch_hw.emulators.settings import Emulation
from stoch_sim.conditions import Conditions, Trial

pytestmark = pytest.mark.real_time
CONTROL = ("policy", "trajectory_generator", "inverse_kinematics", "pd_tracker")
CONTROL += ("state_estimator", "supervisor")
WITHOUT = "import sys; sys.modules.update(torch=None, mujoco=None); "
FILES = ("--robot", "r.yaml", "--policy", "p.onnx")


@pytest.fixture(autouse=True)
def files_for_50_hz(robot, edited_policy, tmp_path):
    (tmp_path / "r.yaml").write_bytes(robot.updated({"rate": 50}, "test").to_yaml())
    edited_policy("velocity", rate=50).rename("p.onnx")


@pytest.fixture
def devices(tmp_path):
    robot, hardware = load_robot("r.yaml"), emulated_hardware()
    (tmp_path / "h.yaml").write_bytes(hardware.to_yaml())
    gc.freeze()  # A full collection of all that pytest imported would silence the devices.
    with Devices(robot, hardware, Emulation(), Trial(Conditions(), 0)) as running:
        with suppress(PermissionError):  # Or the nodes, in real time, would starve their devices.
            os.sched_setscheduler(
                running._thread.native_id, os.SCHED_FIFO, os.sched_param(CRITICAL)
            )
        yield running


def until_limp(devices):
    while devices.body.stiffness.any():
        time.sleep(0.05)
    time.sleep(0.2)


def test_whichever_node_ends_the_plant_alone_lowers_the_robot(devices, start, wait_for, bus_log):
    """Every node runs as if torch and MuJoCo were not installed."""
    files = {"robot": "r.yaml", "policy": "p.onnx", "hardware": "h.yaml"}
    graph = robot_graph(RobotOptions(stand=True, cmd=(0.2, 0, 0), duration=60, **files))
    specs, nodes = {spec.name: spec for spec in graph.nodes}, {}

    def launch(name):
        command = node_command(specs[name])
        command[3] = WITHOUT + command[3]
        nodes[name] = start("env", "--default-signal=HUP", *command)  # Even under nohup.

    endings = [(name, signal.SIGKILL) for name in CONTROL]
    endings += [("hardware_interface", n) for n in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)]
    for victim, number in endings:
        for name in (*CONTROL, "hardware_interface"):
            if name not in nodes:
                launch(name)
        # The first three act only in a walk.
        mode = "walking" if victim in CONTROL[:3] else "rising"
        wait_for(nodes["supervisor"].stderr, mode, unless="ERROR")
        time.sleep(0.3)
        nodes[victim].send_signal(number)
        ended = devices.body.ticks
        until_limp(devices)
        bus_log(devices).assert_lowered_gently(after=ended)
        assert nodes.pop(victim).wait() == (-number if victim in CONTROL else 0)
        for name in nodes.keys() & {"supervisor", "hardware_interface"}:
            nodes[name].terminate()
            assert nodes.pop(name).wait() == 0
        devices.log.clear()


def test_stoch_robot_sits_down_when_it_is_killed(devices, start, wait_for, bus_log, tmp_path):
    options = ["--hardware", "h.yaml", "--stand", "--cmd", 0.2, 0, 0, "--faults", "faults"]
    process = start("stoch", "robot", *FILES, *options, "--duration", 60)
    wait_for(process.stderr, "walking", unless="ERROR")
    time.sleep(0.3)
    process.kill()
    ended = devices.body.ticks
    until_limp(devices)
    bus_log(devices).assert_lowered_gently(after=ended)
    assert "Traceback" not in process.communicate()[1]


def test_it_walks_through_the_emulated_devices_as_in_simulation(stoch):
    options = ["--duration", 4, "--cmd", 0.3, 0, 0, "--json"]
    process = stoch("robot", "--emulate", "--stand", *FILES, *options)
    assert process.returncode == 0, process.stderr
    walked = json.loads(process.stdout)
    expected = json.loads(stoch("evaluate", "p.onnx", "--robot", "r.yaml", *options).stdout)
    assert walked["distance"] == pytest.approx(expected["distance"], rel=0.1)
    assert walked["cost_of_transport"] == pytest.approx(expected["cost_of_transport"], rel=0.3)
