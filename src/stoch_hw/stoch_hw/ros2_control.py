"""What ros2_control needs to drive this robot: its block of the URDF, and controller settings."""

from typing import Any
from xml.etree.ElementTree import Element

from stoch_description.namespaces import topic_prefix
from stoch_description.robot import Robot
from stoch_description.xml_text import add

COMMANDS_TOPIC = "ros2_control/joint_commands"
PLUGIN = "joint_state_topic_hardware_interface/JointStateTopicSystem"
CONTROLLERS = {
    "joint_state_broadcaster": "joint_state_broadcaster/JointStateBroadcaster",
    "forward_position_controller": "forward_command_controller/ForwardCommandController",
    "joint_trajectory_controller": "joint_trajectory_controller/JointTrajectoryController",
}


def control_block(robot: Robot, namespace: str = "") -> Element:
    """Return the `<ros2_control>` element, for a robot in this namespace."""
    prefix = topic_prefix(namespace)
    block = Element("ros2_control", name="stoch", type="system")
    hardware = add(block, "hardware")
    add(hardware, "plugin").text = PLUGIN
    for name, value in {
        "joint_commands_topic": prefix + COMMANDS_TOPIC,
        "joint_states_topic": prefix + "joint_states",
        "trigger_joint_command_threshold": "-1",  # Otherwise it is silent while a command holds.
    }.items():
        add(hardware, "param", name=name).text = value
    for name in robot.joint_names:
        joint = add(block, "joint", name=name)
        add(joint, "command_interface", name="position")
        for state in ("position", "velocity", "effort"):  # It sets each that a message has.
            add(joint, "state_interface", name=state)
    return block


def controller_settings(robot: Robot) -> dict[str, Any]:
    """Return a parameter file for the controller manager and its controllers, in any namespace."""
    nodes = {
        "controller_manager": {
            "update_rate": robot.rate,
            **{name: {"type": kind} for name, kind in CONTROLLERS.items()},
        },
        # On `joint_states` it would be a second plant, and feed the plugin its own readings.
        "joint_state_broadcaster": {"use_local_topics": True},
        "forward_position_controller": {
            "joints": list(robot.joint_names),
            "interface_name": "position",
        },
        "joint_trajectory_controller": {
            "joints": list(robot.joint_names),
            "command_interfaces": ["position"],
            "state_interfaces": ["position", "velocity"],
        },
    }
    return {f"/**/{name}": {"ros__parameters": values} for name, values in nodes.items()}
