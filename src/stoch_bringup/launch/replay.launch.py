"""A bag, played under /replay: `ros2 launch stoch_bringup replay.launch.py bag:=DIR rviz:=true`."""

from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """Return the player, and whatever is to show it."""
    # Loaded by path: ROS's interpreter cannot import the stoch packages' dependencies.
    module = ModuleType("graph_actions")
    module.__file__ = str(Path(__file__).with_name("graph_actions.py"))
    SourceFileLoader(module.__name__, module.__file__).exec_module(module)
    return module.create_launch_description("replay")
