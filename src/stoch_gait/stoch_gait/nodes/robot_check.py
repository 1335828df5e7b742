"""Checking that a control node and the supervisor have the same robot."""

from difflib import ndiff
from functools import cache

from std_msgs.msg import String

from stoch_description.errors import StochError
from stoch_description.robot import Robot


@cache
def format_robot_file(robot: Robot) -> str:
    """Return the text of the `robot_file` topic."""
    return robot.to_yaml().decode()


def check_robot_file(node_name: str, robot: Robot, message: String) -> None:
    """Raise `StochError`, with the first differing line, unless `message` describes `robot`."""
    lines = ndiff(format_robot_file(robot).splitlines(), message.data.splitlines())
    if difference := next((line[2:].strip() for line in lines if line[0] in "+-"), ""):
        raise StochError(
            f"{node_name} and the supervisor have different robots, from the line '{difference}';"
            " give every node the same `robot` parameter"
        )
