"""Launch arguments and parameter files, as `resolve_graph` reads them."""

import json
import tempfile
from pathlib import Path

import pytest

from stoch_bringup.launch_arguments import (
    NODE_NAMES,
    format_argument_table,
    parse_launch_arguments,
)
from stoch_bringup.parameter_file import Section, read_parameter_file
from stoch_bringup.resolve_graph import resolve_graph
from stoch_description.errors import StochError

CONFIG_DIRECTORY = Path(__file__).parents[1] / "config"


def parse(text, graph="sim", **arguments):
    Path("own.yaml").write_text(text)
    return parse_launch_arguments(graph, {"params_file": "own.yaml", **arguments})


def test_the_argument_table_is_that_of_the_option_models():
    table = (CONFIG_DIRECTORY / "arguments.yaml").read_text()
    assert table == format_argument_table() + "\n", "run `make arguments`"


@pytest.mark.parametrize("graph", NODE_NAMES)
def test_the_shipped_parameter_files_hold_the_defaults(graph):
    path = CONFIG_DIRECTORY / f"{graph}.yaml"
    arguments = {"bag": "bag"} if graph == "replay" else {}
    from_file = parse_launch_arguments(graph, arguments | {"params_file": str(path)})
    assert from_file[:3] == parse_launch_arguments(graph, arguments)[:3]
    assert {section.node_name for section in read_parameter_file(path)} < {"**", *NODE_NAMES[graph]}


@pytest.mark.parametrize(
    ("pattern", "matching_names"),
    [
        ("/**", {"/policy", "/dog/policy", "/a/dog/policy"}),
        ("/*", {"/policy"}),
        ("/policy", {"/policy"}),
        ("/*/policy", {"/dog/policy"}),
        ("/**/dog/*", {"/dog/policy", "/a/dog/policy"}),
        ("/**/supervisor", set()),
    ],
)
def test_wildcards_match_as_in_rcl(pattern, matching_names):
    names = ("/policy", "/dog/policy", "/a/dog/policy")
    assert set(filter(Section(pattern, {}).matches, names)) == matching_names


def test_an_argument_overrides_a_nodes_section_which_overrides_a_wildcard():
    text = """
mujoco_sim: {ros__parameters: {slope: 5, push: 1e1, window: false}}
/**: {ros__parameters: {slope: 3, payload: 1, seed: 4, tf: true}}
dog: {supervisor: {ros__parameters: {gait: walk}}}
/cat/supervisor: {ros__parameters: {gait: pace}}
"""
    options, displays, overrides, _ = parse(text, namespace="dog", seed="0")
    assert (options.slope, options.push, options.payload) == (5, 10, 1)
    assert (options.seed, options.gait, displays.tf) == (0, "walk", True)
    assert overrides["mujoco_sim"] == {"window": False}


def test_one_file_may_serve_other_launches_and_packages():
    text = """
/**: {ros__parameters: {use_sim_time: false, autostart: true, odom_frame: odom}}
mujoco_sim: {ros__parameters: {slope: 5}}
amcl: {ros__parameters: {robot: anything}}
"""
    assert parse(text, "robot")[:3] == parse_launch_arguments("robot", {})[:3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("/**: {ros__parameters: {payloda: 1}}", "'payloda'; did you mean 'payload'"),
        ("supervisr: {ros__parameters: {gait: walk}}", "'supervisr'; did you mean 'supervisor'"),
        ("supervisor: {ros__parameters: {lockstep: true}}", "'lockstep' cannot be set"),
        ("supervisor: {ros_parameters: {gait: walk}}", "'supervisor.ros_parameters.gait' is misp"),
        ("slope: 5", "'slope' is misplaced"),
        ("/**: {ros__parameters: {slope: 99}}", "own.yaml: slope is 99"),
        ("/**: {ros__parameters: {namespace: dog}}", "give it as an argument"),
        (
            "policy: {ros__parameters: {robot: a}}\nsupervisor: {ros__parameters: {robot: b}}",
            "robot is both 'a' and 'b'",
        ),
    ],
)
def test_a_mistake_in_the_file_is_named(text, message):
    with pytest.raises(StochError, match=message):
        parse(text)


def test_stock_nodes_get_the_file_and_every_node_gets_the_loopback_profile(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("ROS_LOCALHOST_ONLY", "1")
    Path("own.yaml").write_text("controller_manager: {ros__parameters: {update_rate: 100}}")
    arguments = {"params_file": "own.yaml", "ros2_control": "true", "odom_tf": "false"}
    resolved = resolve_graph("sim", arguments, tmp_path)
    nodes = {node["executable"]: node for node in resolved["nodes"]}

    def read_parameters(name):
        return json.loads(Path(nodes[name]["parameters"][-1]).read_text())

    expected = {"/**/controller_manager": {"ros__parameters": {"update_rate": 100}}}
    assert read_parameters("ros2_control_node") == expected
    assert nodes["spawner"]["arguments"][-1] == nodes["ros2_control_node"]["parameters"][-1]
    assert read_parameters("display")["/**"]["ros__parameters"]["odom_tf"] is False
    assert resolved["environment"]["ROS_LOCALHOST_ONLY"] is None
