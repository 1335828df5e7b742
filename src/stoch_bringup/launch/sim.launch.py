"""The robot in MuJoCo. `ros2 launch stoch_bringup sim.launch.py --show-args` lists the options."""

from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """Return the graph, one process a node."""
    # Loaded by path: ROS's interpreter cannot import the stoch packages' dependencies.
    module = ModuleType("graph_actions")
    module.__file__ = str(Path(__file__).with_name("graph_actions.py"))
    SourceFileLoader(module.__name__, module.__file__).exec_module(module)
    return module.create_launch_description("sim")
