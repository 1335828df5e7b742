"""The nodes that put a graph's robot on TF, and show it in rviz2."""

from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from stoch_bringup.graph import Graph, NodeSpec
from stoch_description.robot import load_robot
from stoch_description.settings import Settings
from stoch_description.urdf import urdf
from stoch_hw.ros2_control import control_block

SETUP = Path(__file__).with_name("stoch.rviz")
TF_REMAPPINGS = [("/tf", "tf"), ("/tf_static", "tf_static")]
"""Each namespace has a TF tree of its own, as in Nav2. So a replay never writes on a robot's."""


class Displays(Settings):
    """Arguments of every launch file. They need a ROS install."""

    rviz: bool = Field(default=False, description="Show the robot in rviz2; implies tf")
    tf: bool = Field(default=False, description="Publish the robot's frames, as Nav2 needs")
    odom_tf: bool = Field(
        default=True, description="With tf, publish odom -> base_link; false for robot_localization"
    )


class Launched(NamedTuple):
    """A node, with what only a launch file can give it."""

    spec: NodeSpec
    arguments: tuple[str, ...] = ()
    remappings: tuple[tuple[str, str], ...] = ()


def display_nodes(graph: Graph, displays: Displays) -> list[Launched]:
    """Return the nodes that `displays` asks for. None of them ends the launch."""
    if not (displays.rviz or displays.tf or graph.ros2_control):
        return []
    clock = {"use_sim_time": graph.sim_time}
    robot = load_robot(graph.robot)
    blocks = [control_block(robot, graph.namespace)] if graph.ros2_control else []
    # The display node sets the pace, so every message of its own is to be published.
    model = {"robot_description": urdf(robot, *blocks), "ignore_timestamp": True}
    parameters = {"robot": str(graph.robot or ""), "odom_tf": displays.odom_tf}
    display = NodeSpec("stoch_bringup", "display", parameters, vital=False)
    publisher = NodeSpec("robot_state_publisher", "robot_state_publisher", model, vital=False)
    nodes = [
        Launched(display),
        Launched(publisher, remappings=(("joint_states", "display/joint_states"),)),
    ]
    rviz = Launched(NodeSpec("rviz2", "rviz2", clock, vital=False), ("-d", str(SETUP)))
    return [*nodes, rviz] if displays.rviz else nodes
