"""The node graph as data. Launch files make a process of each node; the command composes them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from stoch_bringup.extras import require
from stoch_bringup.options import GraphOptions, ReplayOptions, SimOptions, Watching
from stoch_description.errors import StochError
from stoch_description.robot import load_robot
from stoch_gait.nodes import topics
from stoch_rl.policy import Policy

TOUR = [
    # Seconds; then vx, vy and wz as parts of the policy's range.
    (3.0, 0.6, 0.0, 0.0),
    (4.0, 0.5, 0.0, 0.5),
    (2.0, 0.0, 0.6, 0.0),
    (2.0, 0.0, -0.6, 0.0),
    (3.0, 0.0, 0.0, -0.65),
    (2.0, -0.7, 0.0, 0.0),
    (3.0, 0.85, 0.0, 0.0),
    (2.5, 0.0, 0.0, 0.0),
]
STILL = [1.0, 0.0, 0.0, 0.0]
Parameters = dict[str, Any]


class NodeSpec(NamedTuple):
    """A node. Its class is `NameNode` in the module `package.nodes.name`."""

    package: str
    name: str
    parameters: Parameters
    apart: bool = False
    """Whether it has a process of its own even when the others are composed."""
    vital: bool = True
    """Whether its end is the end of the run."""


class Graph(NamedTuple):
    """Nodes, in the order that they start, and what a display of them must know."""

    nodes: list[NodeSpec]
    namespace: str
    network: bool
    robot: Path | None
    sim_time: bool
    ros2_control: bool = False


def sim_graph(options: SimOptions, terminal: bool = False) -> Graph:
    """Return a simulation. Bad files are refused before any node starts."""
    require("mujoco")
    brain, policy = planner(options)
    options = options.model_copy(update={"actuator": options.get_actuator(policy)})
    plant = {
        **options.trial_parameters,
        "actuator": str(options.actuator),
        "duration": options.duration or 0.0,
        "window": options.window,
        "terminal": terminal,
        "stamped_cmd_vel": options.stamped_cmd_vel,
    }
    supervisor = {"autostart": True, "simulated": True, "script": script(options, policy)}
    graph = controlled(NodeSpec("stoch_sim", "mujoco_sim", plant), options, brain, supervisor)
    return graph._replace(sim_time=True)


def planner(options: GraphOptions) -> tuple[NodeSpec, Policy | None]:
    """Return the node that plans the feet's paths, and its policy if it has one."""
    if options.ros2_control:
        if options.cmd or options.gait or options.stamped_cmd_vel:
            raise StochError("with ros2_control, the controllers drive: leave out cmd and gait")
        load_robot(options.robot)
        return NodeSpec("stoch_hw", "control_port", {}), None
    _, policy = options.read()
    return NodeSpec("stoch_rl", "policy", {"policy": str(policy.path.resolve())}), policy


def controlled(
    plant: NodeSpec,
    options: GraphOptions,
    brain: NodeSpec,
    supervisor: Parameters,
    devices: Sequence[NodeSpec] = (),
    external_imu: bool = False,
) -> Graph:
    """Return a plant with the control loop around it, and whatever is to watch it."""
    stamped = {"stamped_cmd_vel": options.stamped_cmd_vel}
    nodes = [
        *_recorder(options, apart=plant.apart or not options.fast),
        *_viewer(options, stamped),
        *devices,
        brain,
        NodeSpec("stoch_gait", "trajectory_generator", {}),
        NodeSpec("stoch_gait", "inverse_kinematics", {}),
        NodeSpec("stoch_gait", "pd_tracker", {}),
        NodeSpec("stoch_gait", "state_estimator", {"external_imu": external_imu}),
        NodeSpec("stoch_gait", "supervisor", stamped | supervisor | {"gait": options.gait or ""}),
        plant._replace(parameters=plant.parameters | {"recorded": bool(options.record)}),
    ]
    robot = options.robot and options.robot.resolve()
    common = {"robot": str(robot or ""), "lockstep": options.fast}
    nodes = [node._replace(parameters=common | node.parameters) for node in nodes]
    return Graph(nodes, options.namespace, options.network, robot, False, options.ros2_control)


def replay_graph(options: ReplayOptions) -> tuple[Graph, float]:
    """Return a replay, and the bag's length in seconds."""
    from stoch_bringup.bags.reader import Bag

    bag = Bag(options.bag, options.source)
    bag.require(topics.JOINT_STATES)
    robot = options.robot or bag.extract(topics.ROBOT_FILE)
    load_robot(robot)
    common = {"robot": str(robot or "")}
    player = options.model_dump(mode="json", include={"bag", "source", "rate", "loop"})
    nodes = [*_viewer(options, common), NodeSpec("stoch_bringup", "player", common | player)]
    return Graph(nodes, topics.REPLAY_NAMESPACE, options.network, robot, True), bag.duration


def _recorder(options: GraphOptions, apart: bool) -> list[NodeSpec]:
    """Lockstep needs no bags of faults: it repeats one whenever asked."""
    from stoch_bringup.bags.retention import get_default_fault_directory

    if options.record:
        _check_new_folder(options.record)
    faults = options.faults or (None if options.fast else get_default_fault_directory())
    parameters = {
        "record": str(options.record or ""),
        "faults": str(faults or ""),
        "settings": options.model_dump_json(),
        "stamped_cmd_vel": options.stamped_cmd_vel,
    }
    spec = NodeSpec("stoch_bringup", "recorder", parameters, apart, vital=False)
    return [spec] if options.record or faults else []


def _check_new_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise StochError(f"{folder} is not empty, and a bag is never overwritten; choose another")
    nearest = next(place for place in (folder, *folder.parents) if place.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise StochError(f"cannot record to {folder}: {nearest} is not a writable folder")


def _viewer(options: Watching, parameters: Parameters) -> list[NodeSpec]:
    if not options.view:
        return []
    require("viser")
    parameters = parameters | {"port": options.port}
    return [NodeSpec("stoch_bringup", "viewer", parameters, apart=True, vital=False)]


def script(options: GraphOptions, policy: Policy | None) -> list[float]:
    """Return the supervisor's commands. A policy that cannot be steered just walks."""
    if options.cmd is not None:
        return [1.0, *options.cmd]
    if policy is None:
        return STILL
    if policy.info.steering is None:
        return [1.0, *policy.standard_command.tolist()]
    if not options.tour:
        return STILL
    tour = np.array(TOUR)
    tour[:, 1:] *= policy.abilities.get_range(options.gait).extent(tour[:, 1:])
    return tour.ravel().tolist()
