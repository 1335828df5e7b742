"""The controller manager and its stock controllers, for `ros2_control:=true`."""

import json
from collections.abc import Sequence

from stoch_bringup.graph import Graph, NodeSpec
from stoch_bringup.rviz import Launched
from stoch_description.files import scratch_folder, write_file
from stoch_description.robot import load_robot
from stoch_hw.ros2_control import CONTROLLERS, controller_settings


def controller_nodes(graph: Graph, user_files: Sequence[str] = ()) -> list[Launched]:
    """Return them, if the graph is to be driven so. The trajectory controller starts inactive.

    Parameters in `user_files` override the controllers' own.
    """
    if not graph.ros2_control:
        return []
    path = scratch_folder() / "controllers.yaml"
    write_file(path, json.dumps(controller_settings(load_robot(graph.robot)), indent=2).encode())
    spawner, settings = NodeSpec("controller_manager", "spawner", {}, vital=False), str(path)
    manager = NodeSpec("controller_manager", "ros2_control_node", {})
    *active, inactive = CONTROLLERS
    file_options = [word for file in (settings, *user_files) for word in ("--param-file", file)]
    return [
        Launched(manager, ("--ros-args", "--params-file", settings, "--")),
        Launched(spawner, (*active, *file_options)),
        Launched(spawner, (inactive, "--inactive", *file_options)),
    ]
