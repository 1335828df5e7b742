"""The real robot, limp until `stand`. `emulate:=true` runs the same driver on emulated devices."""

from launch import LaunchDescription

from stoch_bringup.launching import launch_description
from stoch_bringup.options import RobotOptions
from stoch_bringup.robot_graph import robot_graph


def generate_launch_description() -> LaunchDescription:
    """Return the graph, one process a node."""
    return launch_description(RobotOptions, robot_graph)
