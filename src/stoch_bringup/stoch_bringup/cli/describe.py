"""`stoch describe`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from stoch_bringup.cli.options import ActuatorName, Namespace, RobotFile
from stoch_description.errors import StochError

if TYPE_CHECKING:
    from stoch_description.biped import AnyRobot

KINDS = "robot, hardware, emulator, urdf, mjcf, controllers, trajectory, velocity, biped,"
KINDS += " biped-robot, biped-mjcf, trajectory-tuning, velocity-tuning, biped-tuning"


def describe(
    what: Annotated[str, Argument(help=f"One of: {KINDS}.")],
    robot: RobotFile = None,
    actuator: ActuatorName = "servo",
    ros2_control: Annotated[bool, Option("--ros2-control", help="Add its block to urdf.")] = False,
    namespace: Namespace = "",
) -> None:
    """Print a settings file to start from, or the robot's URDF or MJCF."""
    from stoch_description.mjcf import mjcf
    from stoch_description.robot import STOCH2, Actuator, load_robot
    from stoch_description.urdf import urdf
    from stoch_hw.emulators.settings import Emulation
    from stoch_hw.hardware_file import TEMPLATE
    from stoch_hw.ros2_control import control_block, controller_settings

    what = what.lower().replace("_", "-")
    if what.startswith("biped"):
        _describe_biped(what, robot)
        return
    model = load_robot(robot)
    match what:
        case "robot":
            sys.stdout.buffer.write(model.to_yaml() if robot else STOCH2.read_bytes())
        case "hardware":
            sys.stdout.buffer.write(TEMPLATE.read_bytes())
        case "emulator":
            sys.stdout.buffer.write(Emulation().to_yaml())
        case "controllers":
            print(json.dumps(controller_settings(model), indent=2))
        case "urdf":
            sys.stdout.write(urdf(model, *[control_block(model, namespace)] * ros2_control))
        case "mjcf":
            sys.stdout.write(mjcf(model, Actuator.named(actuator)))
        case _:
            _describe_task(what, model)


def _describe_biped(what: str, robot: Path | None) -> None:
    from stoch_description.biped import CASSIE_CLASS, load_biped
    from stoch_description.biped_mjcf import biped_mjcf

    biped = load_biped(robot)
    match what:
        case "biped-robot":
            sys.stdout.buffer.write(biped.to_yaml() if robot else CASSIE_CLASS.read_bytes())
        case "biped-mjcf":
            sys.stdout.write(biped_mjcf(biped))
        case _:
            _describe_task(what, biped)


def _describe_task(task: str, robot: "AnyRobot") -> None:
    if task not in KINDS.split(", "):
        raise StochError(f"'{task}' is not one of: {KINDS}")
    if task.endswith("-tuning"):
        from stoch_bayes.tuning import default
        from stoch_rl.policy_info import TaskName

        sys.stdout.buffer.write(default(TaskName(task.removesuffix("-tuning")), robot).to_yaml())
    else:
        from stoch_rl.tasks.catalogue import settings_for

        sys.stdout.buffer.write(settings_for(task, robot).to_yaml())
