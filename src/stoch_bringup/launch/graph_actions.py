"""The launch actions of a graph, one process a node.

This file runs in ROS's interpreter, which does not see `.venv`. So it imports only what a ROS
install has, and `resolve_graph`, which runs in `.venv`, checks the arguments and lists the nodes.
"""

import atexit
import difflib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml
from ament_index_python.packages import PackageNotFoundError, get_package_prefix
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.logging import get_logger
from launch_ros.actions import Node

PACKAGE = "stoch_bringup"
CONFIG_DIRECTORY = Path(__file__).parents[1] / "config"
ARGUMENT_ERROR_EXIT_CODE = 2
SIGTERM_TIMEOUT = "15"
"""Seconds after SIGINT before launch escalates. The plant first lowers the robot."""


def create_launch_description(graph: str) -> LaunchDescription:
    """Return the launch of `graph`: "sim", "robot" or "replay"."""
    arguments = yaml.safe_load((CONFIG_DIRECTORY / "arguments.yaml").read_bytes())[graph]
    arguments["params_file"][0] = str(CONFIG_DIRECTORY / f"{graph}.yaml")
    given_names: set[str] = set()

    def record_given_arguments(context: LaunchContext) -> None:
        """Only these override `params_file`, so they are recorded before defaults are added."""
        check_argument_names(graph, context.argv, list(arguments))
        given_names.update(arguments.keys() & context.launch_configurations.keys())

    def start_nodes(context: LaunchContext) -> list[Node]:
        configurations = context.launch_configurations
        values = {name: configurations[name] for name in given_names | {"params_file"}}
        for name in arguments.keys() - given_names:
            del configurations[name]  # Or a second include would take this default as given.
        return create_nodes(resolve_graph(graph, values))

    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    first = OpaqueFunction(function=record_given_arguments)
    return LaunchDescription([first, *declarations, OpaqueFunction(function=start_nodes)])


def check_argument_names(graph: str, command_line: list[str], known_names: list[str]) -> None:
    """Refuse a misspelt argument, unless the command line is that of an including launch file."""
    file = Path(__file__).with_name(f"{graph}.launch.py")
    by_name = PACKAGE in sys.argv and file.name in sys.argv
    if not by_name and not any(Path(word).resolve() == file.resolve() for word in sys.argv):
        return
    for name, _, _ in (word.partition(":=") for word in command_line):
        if name not in known_names:
            matches = difflib.get_close_matches(name.lower(), known_names, n=1)
            hint = f"did you mean '{matches[0]}'?" if matches else "--show-args lists them"
            raise ValueError(f"unknown argument '{name}'; {hint}")


def resolve_graph(graph: str, values: dict[str, str]) -> dict[str, Any]:
    """Return the nodes and their environment. Their files last as long as this process."""
    directory = Path(tempfile.mkdtemp(prefix="stoch_"))
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    executable = Path(get_package_prefix(PACKAGE), "lib", PACKAGE, "resolve_graph")
    command = [executable, graph, directory, *(f"{name}:={values[name]}" for name in values)]
    result = subprocess.run(command, stderr=subprocess.PIPE, text=True, errors="replace")
    lines = result.stderr.splitlines() or [f"exit code {result.returncode}"]
    if result.returncode == ARGUMENT_ERROR_EXIT_CODE:
        raise ValueError(lines[-1])
    if result.returncode:
        get_logger("stoch").debug(result.stderr)
        raise RuntimeError(f"resolve_graph failed ({lines[-1]}); build with `make build`")
    if result.stderr:
        get_logger("stoch").warning(result.stderr.strip())
    return json.loads((directory / "graph.json").read_bytes())


def create_nodes(resolved: dict[str, Any]) -> list[Node]:
    """Return an action for each node. No node starts if a package is missing."""
    for package in (node["package"] for node in resolved["nodes"]):
        try:
            get_package_prefix(package)
        except PackageNotFoundError:
            apt_name = f"ros-{os.environ.get('ROS_DISTRO')}-{package.replace('_', '-')}"
            raise RuntimeError(
                f"the ROS package {package} is missing; install {apt_name}"
            ) from None
    changed = os.environ | resolved["environment"]
    environment = {name: value for name, value in changed.items() if value is not None}
    return [create_node(environment=environment, **node) for node in resolved["nodes"]]


def create_node(required: bool, environment: dict[str, str], **options: Any) -> Node:
    """Return a node's action. If the node is `required`, its exit ends the launch."""
    name = options["executable"]

    def on_exit(event: Any, context: LaunchContext) -> Shutdown | None:
        if context.is_shutdown or not required:
            return None
        if event.returncode:  # An error in a handler is what makes launch itself fail.
            raise RuntimeError(f"{name} died with exit code {event.returncode}")
        get_logger("stoch").info(f"{name} has ended, so the launch ends")
        return Shutdown(reason=f"{name} has ended")

    options["remappings"] = [tuple(pair) for pair in options["remappings"]]
    return Node(
        **options,
        env=environment,
        output="screen",
        sigterm_timeout=SIGTERM_TIMEOUT,
        on_exit=on_exit,
    )
