"""The nodes as `colcon build` installs them, each in a process of its own."""

import json
import os
import re
import signal
import subprocess
import sys
import time
import zipfile

import pytest

from stoch_bringup.graph import sim_graph
from stoch_bringup.options import SimOptions
from stoch_gait.guard import WATCHDOG

pytestmark = [pytest.mark.build, pytest.mark.real_time]


@pytest.fixture
def processes(installed, start, tmp_path):
    def run(**options):
        prefix, paths = installed
        nodes = {}
        for package, name, parameters, *_ in sim_graph(SimOptions(**options)).nodes:
            file = tmp_path / f"{name}.yaml"
            file.write_text(json.dumps({name: {"ros__parameters": parameters}}))
            executable = prefix / package / "lib" / package / name
            nodes[name] = start(
                executable, "--ros-args", "--params-file", file, env=os.environ | paths
            )
        return nodes

    return run


def score(line):
    return json.loads(line[line.index("{") :])


def test_in_real_time_it_walks_as_in_lockstep_and_signals_end_every_process(
    processes, stoch, wait_for
):
    nodes = processes(policy="trajectory", duration=6)
    walked = score(wait_for(nodes["mujoco_sim"].stderr, "mean_velocity"))
    expected = score(stoch("evaluate", "trajectory", "--duration", 6, "--json").stdout)
    assert not walked["fell"]
    assert walked["distance"] == pytest.approx(expected["distance"], rel=0.1)
    for i, node in enumerate(list(nodes.values())[:-1]):
        node.send_signal((signal.SIGINT, signal.SIGTERM)[i % 2])
    for node in nodes.values():
        assert "Traceback" not in node.communicate()[1]
        assert node.returncode == 0


def test_lockstep_across_processes_equals_the_evaluation(processes, stoch, wait_for):
    nodes = processes(fast=True, duration=2, cmd=(0.3, 0, 0.5))
    walked = score(wait_for(nodes["mujoco_sim"].stderr, "mean_velocity"))
    expected = stoch("evaluate", "velocity", "--duration", 2, "--cmd", 0.3, 0, 0.5, "--json")
    assert walked["mean_velocity"] == score(expected.stdout)["mean_velocity"]


def test_the_simulator_waits_for_a_slow_node_but_halts_for_a_dead_one(processes, bench, wait_for):
    nodes = processes(cmd=(0.3, 0, 0), duration=100)
    wait_for(nodes["supervisor"].stderr, "walking")
    nodes["pd_tracker"].send_signal(signal.SIGSTOP)
    time.sleep(2 * WATCHDOG)
    nodes["pd_tracker"].send_signal(signal.SIGCONT)
    report = bench.diagnostics("mujoco_sim")
    assert not report["fault"]
    assert int(report["waits"])

    nodes["inverse_kinematics"].kill()
    assert "no joint command" in wait_for(nodes["supervisor"].stderr, "halted")
    assert "the plant halted" in nodes["mujoco_sim"].communicate()[1]


def test_a_real_time_bag_with_mode_changes_and_a_fall_verifies(processes, bench, stoch, wait_for):
    nodes = processes(cmd=(0.3, 0, 0.3), push=150, record="bag")
    log = nodes["supervisor"].stderr
    wait_for(log, "walking")
    nodes["policy"].send_signal(signal.SIGSTOP)  # Some targets must come late.
    time.sleep(0.02)
    nodes["policy"].send_signal(signal.SIGCONT)
    bench.call("sit")
    wait_for(log, "lowering", unless="ERROR")
    bench.call("reset")
    wait_for(log, "walking")
    assert "fell" in wait_for(log, "fault")
    time.sleep(0.3)
    for node in reversed(nodes.values()):
        node.terminate()
        node.wait()
    verified = stoch("replay", "bag", "--verify")
    assert re.fullmatch(r"All \d{4} commands agree, within 0.\n", verified.stdout), verified.stderr


def test_the_wheel_holds_every_package_and_its_data(workspace, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=workspace, check=True)
    names = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    packages = {path.parent.name for path in workspace.glob("src/*/package.xml")}
    assert {f"{package}/__init__.py" for package in packages} < names
    assert {"stoch_description/robot.yaml", "stoch_rl/policies/velocity.onnx"} < names
    assert {"stoch_description/biped.yaml", "stoch_gait/nodes/loopback.xml"} < names
