"""`scripts/install.sh` on a machine that lacks something. Nothing is downloaded."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

VERSION = "{}.{}".format(*sys.version_info)
BASE_INTERPRETER = os.path.realpath(sys.executable)


@pytest.fixture
def run_script(workspace, tmp_path):
    """Run a script with only the shell's basic tools, and whatever is in bin/, on the PATH."""
    (tmp_path / "bin").mkdir()
    for tool in ("bash", "cat", "dirname", "rm", "sed", "touch"):
        (tmp_path / "bin" / tool).symlink_to(f"/usr/bin/{tool}")

    def run(script, *arguments, **variables):
        environment = {"PATH": str(tmp_path / "bin"), "HOME": str(tmp_path), **variables}
        command = [workspace / "scripts" / script, *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return run


def write_executable(path, body):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"#!/usr/bin/env bash\n{body}\n")
    Path(path).chmod(0o755)


def test_a_pyenv_version_is_found_behind_a_shim_that_refuses(run_script):
    write_executable(f"bin/python{VERSION}", "exit 127")
    write_executable(f".pyenv/versions/{VERSION}.1/bin/python{VERSION}", f'{sys.executable} "$@"')
    assert run_script("find_python.sh").stdout.strip() == BASE_INTERPRETER


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({}, "install one with 'uv python install 3.14'"),
        ({"PYTHON": "/usr/bin/false"}, "PYTHON=/usr/bin/false is not Python 3.14"),
        ({"PYTHON": "/usr/bin/false", "ROS_DISTRO": "lyrical"}, "install ros-lyrical-ros-base"),
    ],
)
def test_a_missing_interpreter_is_named(run_script, variables, message):
    result = run_script("install.sh", ".venv", "sim", **variables)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr


@pytest.mark.skipif(VERSION != "3.14", reason="vqf has wheels for this Python")
def test_a_missing_compiler_is_named_and_the_old_environment_is_kept(run_script):
    write_executable(".venv/pyvenv.cfg", "")
    result = run_script("install.sh", ".venv", "sim", PYTHON=BASE_INTERPRETER)
    assert "run 'apt install g++'" in result.stderr
    assert Path(".venv/pyvenv.cfg").exists()


def test_an_environment_of_another_python_is_replaced(run_script):
    write_executable(".venv/bin/python", "")
    write_executable(".venv/pyvenv.cfg", "")
    variables = {"PYTHON": BASE_INTERPRETER, "CXX": "bash", "PIP_NO_INDEX": "1"}
    result = run_script("install.sh", ".venv", "sim", **variables)
    assert "replacing .venv" in result.stderr
    assert os.path.realpath(".venv/bin/python") == BASE_INTERPRETER
