"""The installed launch files, run by `ros2 launch` or, on the wheels, by `launch_stand_in.py`."""

import json
import os
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest
import yaml

pytestmark = [pytest.mark.build, pytest.mark.real_time]


@pytest.fixture
def launch(installed, start, tmp_path):
    if find_spec("ros2launch"):
        command = ["ros2", "launch"]
    else:
        (tmp_path / "libraries").mkdir()
        (tmp_path / "libraries/yaml").symlink_to(Path(yaml.__file__).parent)
        stand_in = Path(__file__).with_name("launch_stand_in.py")
        command = [sys.executable, "-I", "-S", stand_in, tmp_path / "libraries"]

    def run(graph, *arguments):
        paths = {name: f"{path}:{os.getenv(name, '')}" for name, path in installed[1].items()}
        environment = os.environ | paths | {"PYTHONUNBUFFERED": "1", "TMPDIR": str(tmp_path)}
        words = [*command, "stoch_bringup", f"{graph}.launch.py", *arguments]
        return start(*words, env=environment, stderr=subprocess.STDOUT)

    return run


def read_score(process):
    output, _ = process.communicate()
    assert process.returncode == 0, output
    assert "Traceback" not in output
    line = next(line for line in output.splitlines() if "mean_velocity" in line)
    return json.loads(line[line.index("{") :])


def test_sim_takes_a_parameter_file_and_arguments_override_it(launch, tmp_path):
    (tmp_path / "own.yaml").write_text(
        "supervisor: {ros__parameters: {cmd: [0.3, 0, 0]}}\n"
        "/dog/mujoco_sim: {ros__parameters: {duration: 9, payload: 400}}\n"
    )
    arguments = ["fast:=true", "namespace:=dog", "duration:=2", "payload:=0.0"]
    score = read_score(launch("sim", "params_file:=own.yaml", *arguments))
    assert (score["sim_time"], score["distance"]) == pytest.approx((2, 0.55), abs=0.1)
    assert not list(tmp_path.glob("stoch_*"))


def test_robot_walks_on_emulated_devices(launch):
    arguments = ["emulate:=true", "fast:=true", "stand:=true", "duration:=2", "cmd:=0.3 0 0"]
    assert read_score(launch("robot", *arguments))["distance"] == pytest.approx(0.55, abs=0.1)


def test_replay_plays_a_bag_to_its_end(launch, workspace):
    bag = workspace / "src/stoch_bringup/test/released/format_1/bag"
    process = launch("replay", f"bag:={bag}", "rate:=10")
    output, _ = process.communicate()
    assert process.returncode == 0, output


@pytest.mark.parametrize(
    ("graph", "argument", "message"),
    [
        ("sim", "slope:=99", "slope is '99'"),
        ("robot", "polcy:=runs/mine", "unknown argument 'polcy'; did you mean 'policy'?"),
        ("replay", "rate:=2", "bag is missing"),
    ],
)
def test_a_bad_argument_gets_one_line(launch, graph, argument, message):
    process = launch(graph, argument)
    (line,) = [line for line in process.communicate()[0].splitlines() if "[INFO]" not in line]
    assert message in line
    assert process.returncode == 1


@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "pd_tracker"])
def test_a_signal_or_a_dead_node_ends_the_whole_launch(launch, wait_for, wait_for_exit, ending):
    process = launch("sim")
    wait_for(process.stdout, "rising")
    nodes = psutil.Process(process.pid).children()
    if ending == "pd_tracker":
        next(node for node in nodes if "/pd_tracker" in " ".join(node.cmdline())).kill()
    else:
        process.send_signal(getattr(signal, ending))
    output, _ = process.communicate()
    assert "Traceback" not in output
    assert ("pd_tracker died" in output) == (ending == "pd_tracker")
    wait_for_exit(nodes)
