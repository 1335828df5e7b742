"""`resolve_graph GRAPH DIRECTORY [NAME:=VALUE ...]`: the part of a launch that runs in `.venv`.

It writes DIRECTORY/graph.json, which `launch/graph_actions.py` starts, and each node's parameters.
"""

import atexit
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from stoch_bringup.controllers import controller_nodes
from stoch_bringup.graph import Graph, replay_graph, sim_graph
from stoch_bringup.launch_arguments import LaunchSettings, parse_launch_arguments
from stoch_bringup.parameter_file import PARAMETERS_KEY, Section
from stoch_bringup.robot_graph import robot_graph
from stoch_bringup.rviz import TF_REMAPPINGS, Launched, display_nodes
from stoch_description.errors import StochError
from stoch_description.files import write_file
from stoch_gait.nodes.reach import NETWORK, confine
from stoch_gait.nodes.runtime import LAUNCHER

ARGUMENT_ERROR_EXIT_CODE = 2
GRAPH_BUILDERS: dict[str, Any] = {
    "sim": sim_graph,
    "robot": robot_graph,
    "replay": lambda options: replay_graph(options)[0],
}


def resolve_graph(graph_name: str, arguments: dict[str, str], directory: Path) -> dict[str, Any]:
    """Return the nodes to start and the changes to their environment; write their parameters."""
    settings = parse_launch_arguments(graph_name, arguments)
    graph = GRAPH_BUILDERS[graph_name](settings.options)
    environment = _compute_environment_changes(graph)
    user_files = []
    if settings.sections:
        user_files.append(_write_sections(directory / "params_file.yaml", settings.sections))
    nodes = [
        *display_nodes(graph, settings.displays),
        *controller_nodes(graph, user_files),
        *map(Launched, graph.nodes),
    ]
    described = [
        _describe_node(node, graph, settings, directory / f"{index}.yaml", user_files)
        for index, node in enumerate(nodes)
    ]
    return {"environment": environment, "nodes": described}


def _compute_environment_changes(graph: Graph) -> dict[str, str | None]:
    """Stoch's nodes confine themselves, but rviz and other stock nodes need the same variables."""
    environment = os.environ | {NETWORK: str(int(graph.network)), LAUNCHER: str(os.getppid())}
    confine(environment)
    names = environment.keys() | os.environ.keys()
    return {
        name: environment.get(name) for name in names if environment.get(name) != os.getenv(name)
    }


def _describe_node(
    node: Launched, graph: Graph, settings: LaunchSettings, path: Path, user_files: list[str]
) -> dict[str, Any]:
    spec = node.spec
    is_stock = spec.name not in settings.node_overrides
    parameters = spec.parameters | settings.node_overrides.get(spec.name, {})
    files = [_write_sections(path, [Section("/**", parameters)])] if parameters else []
    return {
        "package": spec.package,
        "executable": spec.name,
        "namespace": graph.namespace or None,
        "parameters": files + user_files if is_stock else files,
        "arguments": node.arguments,
        "remappings": [*TF_REMAPPINGS, *node.remappings] if is_stock else node.remappings,
        "required": spec.vital,
    }


def _write_sections(path: Path, sections: list[Section]) -> str:
    """JSON is YAML in which text, such as a file named "1", stays text."""
    content: dict[str, Any] = {}
    for pattern, parameters in sections:
        content.setdefault(pattern, {PARAMETERS_KEY: {}})[PARAMETERS_KEY] |= parameters
    write_file(path, json.dumps(content, ensure_ascii=False, default=str).encode())
    return str(path)


def main() -> None:
    """Run the executable. A problem that the user can fix is one line on stderr."""
    graph_name, directory, *words = sys.argv[1:]
    arguments = dict(word.split(":=", 1) for word in words)
    # The nodes need the graph's temporary files, so launch deletes them, not this process.
    tempfile.tempdir = directory
    try:
        resolved = resolve_graph(graph_name, arguments, Path(directory))
        write_file(Path(directory, "graph.json"), json.dumps(resolved).encode())
    except StochError as error:
        print(" ".join(str(error).splitlines()), file=sys.stderr)
        sys.exit(ARGUMENT_ERROR_EXIT_CODE)
    atexit.unregister(shutil.rmtree)
