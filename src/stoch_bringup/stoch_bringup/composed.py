"""A graph in one process, over the same topics: no ROS install is needed."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from rclpy.parameter import Parameter

from stoch_bringup.graph import Graph, NodeSpec, replay_graph, sim_graph
from stoch_bringup.options import ReplayOptions, RobotOptions, SimOptions
from stoch_bringup.robot_graph import robot_graph
from stoch_description.errors import AlreadyReported, StochError
from stoch_gait.nodes.reach import NETWORK
from stoch_gait.nodes.runtime import LAUNCHER, ros, spin
from stoch_gait.priority import LOOP, real_time
from stoch_gait.terminal import has_terminal

Progress = Callable[[float], None]
"""Is told how many seconds have been done."""
EXIT_TIMEOUT = 20.0
"""Seconds from SIGTERM to SIGKILL. It exceeds `runtime.STOP_TIMEOUT`, so only a hang reaches it."""


def simulate(options: SimOptions, progress: Progress = lambda seconds: None) -> dict[str, Any]:
    """Run a simulation to its end, or until interrupted, and return the walk's figures."""
    graph = sim_graph(options, terminal=has_terminal() and not options.fast)
    return _figures(run_graph(graph, lambda plant: progress(plant.score.sim_time)))


def run_robot(options: RobotOptions) -> dict[str, Any]:
    """Run the robot to its end, or until interrupted, and return the walk's figures."""
    return _figures(run_graph(robot_graph(options, scored=True)))


def replay(options: ReplayOptions, progress: Progress = lambda part: None) -> None:
    """Play a bag to its end, or until interrupted. `progress` is told the part that is done."""
    graph, duration = replay_graph(options)
    run_graph(graph, lambda player: progress(player.played / max(duration, 1e-9)))


def run_graph(graph: Graph, watch: Callable[[Any], None] = lambda node: None) -> Any:
    """Run until a vital node ends. `watch` is shown the last composed node, which is returned."""
    os.environ[NETWORK] = str(int(graph.network))
    with ros(args=[]) as should_stop, _processes(graph) as vital:
        nodes = [create_node(spec, graph.namespace) for spec in graph.nodes if not spec.apart]
        nodes[-1].every(0.5, lambda: watch(nodes[-1]))
        nodes[-1].every(0.1, lambda: _check_processes(vital, nodes[-1]))
        with real_time(LOOP if vital and not nodes[-1].lockstep else 0):
            # A real plant is told at once, so that it sits down by itself and reports no fault.
            spin(nodes, should_stop, on_stop=lambda: _terminate(list(vital.values())[-1:]))
    return nodes[-1]


def _figures(node: Any) -> dict[str, Any]:
    return {**node.score._asdict(), "wall_time": node.wall_time}


def create_node(spec: NodeSpec, namespace: str = "") -> Any:
    """Return the node that `spec` describes."""
    module = import_module(f"{spec.package}.nodes.{spec.name}")
    node_type = getattr(module, f"{spec.name.title().replace('_', '')}Node")
    overrides = [Parameter(name, value=value) for name, value in spec.parameters.items()]
    return node_type(namespace=namespace, parameter_overrides=overrides)


def node_command(spec: NodeSpec, namespace: str = "") -> list[str]:
    """Return the command that runs a node by itself."""
    code = f"from {spec.package}.nodes.{spec.name} import main; main()"
    command = [sys.executable, "-P", "-c", code, "--ros-args"]
    command += ["-r", f"__ns:=/{namespace.lstrip('/')}"]
    for name, value in spec.parameters.items():
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return command


@contextmanager
def _processes(graph: Graph) -> Iterator[dict[str, subprocess.Popen]]:
    """Start the nodes that run apart, and yield the vital ones. The plant is ended first."""
    started = {
        spec.name: subprocess.Popen(
            node_command(spec, graph.namespace),
            env=os.environ | {LAUNCHER: str(os.getpid())},
            stdin=subprocess.DEVNULL,
            stdout=2,
            start_new_session=True,  # Ctrl-C comes to us alone, and we pass it on in order.
        )
        for spec in graph.nodes
        if spec.apart
    }
    vital = {spec.name: started[spec.name] for spec in graph.nodes if spec.apart and spec.vital}
    try:
        yield vital
    finally:
        killed = [name for name in reversed(started) if not _stop_process(started[name])]
        message = f"killed {', '.join(killed)}: no exit within {EXIT_TIMEOUT:g} s of SIGTERM"
        if vital.keys() & killed:
            raise StochError(message)
        if killed:
            print(f"stoch: {message}", file=sys.stderr)


def _stop_process(process: subprocess.Popen) -> bool:
    """Terminate `process`, and return whether it exited before it had to be killed."""
    process.terminate()
    try:
        process.wait(EXIT_TIMEOUT)
    except subprocess.TimeoutExpired:
        process.kill()
        return False
    return True


def _terminate(processes: list[subprocess.Popen]) -> None:
    for process in processes:
        process.terminate()


def _check_processes(vital: dict[str, subprocess.Popen], node: Any) -> None:
    for name, process in vital.items():
        if process.poll() == 1:
            raise AlreadyReported(f"{name} failed")
        if process.returncode:
            raise StochError(f"{name} died with exit code {process.returncode}")
        node.finished |= process.returncode == 0
