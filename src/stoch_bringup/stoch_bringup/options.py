"""The options of each command that runs a graph. They are its launch file's arguments too."""

import os
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from stoch_bringup.scenario import Scenario
from stoch_description.robot import Actuator
from stoch_description.settings import Settings
from stoch_sim.conditions import Conditions

Namespace = Annotated[str, Field(pattern=r"^(/|/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*)?$")]
UserPath = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


class Watching(Settings):
    """Who may look."""

    view: bool = Field(default=False, description="Serve the browser view, on loopback")
    port: int = Field(default=8080, ge=0, lt=2**16, description="The first port that it tries")
    network: bool = Field(default=False, description="Let other machines reach the graph")


class GraphOptions(Scenario, Watching):
    """What the simulation and the robot share."""

    record: UserPath | None = Field(default=None, description="Write a bag into this new folder")
    faults: UserPath | None = Field(
        default=None, description="Where the bags of faults go; by default, ROS's log folder"
    )
    stamped_cmd_vel: bool = Field(
        default=False, description="Publish and record cmd_vel as TwistStamped"
    )
    namespace: Namespace = Field(default="", description="For all nodes and topics")
    ros2_control: bool = Field(default=False, description="Stock controllers replace the policy")
    headless: bool = Field(default=False, description="Open no window")
    fast: bool = Field(default=False, description="Lockstep: as fast as possible, and repeatable")
    tour: bool = Field(default=False, description="Drive a short tour until someone takes over")


class SimOptions(GraphOptions):
    """`stoch sim` and `sim.launch.py`."""

    @property
    def window(self) -> bool:
        """Whether to show the robot: in real time, where there is a display."""
        display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        return bool(display) and not self.headless and not self.fast


class RobotOptions(GraphOptions):
    """`stoch robot` and `robot.launch.py`."""

    fixed_actuator = Actuator.SERVO

    hardware: UserPath | None = Field(
        default=None, description="The hardware file; by default ~/.config/stoch/hardware.yaml"
    )
    stand: bool = Field(default=False, description="Stand up at once")
    emulate: bool = Field(default=False, description="Emulate the devices on pseudo-terminals")
    emulator: UserPath | None = Field(default=None, description="What they are like, as a file")
    controller: Namespace = Field(
        default="", description="Drive this ros2_control forward command controller instead"
    )
    controller_states: Namespace = Field(default="/joint_states", description="Its joints' topic")
    controller_imu: Namespace = Field(
        default="/imu_sensor_broadcaster/imu", description="Its IMU's topic"
    )

    @model_validator(mode="after")
    def _check_plant(self) -> Self:
        given = set(self.model_dump(exclude_defaults=True))
        emulated = {*Conditions.model_fields, "seed", "fast", "tour", "emulator"}
        if not self.emulate and given & emulated:
            raise ValueError(f"{', '.join(sorted(given & emulated))}: only with emulate")
        if self.controller and (self.emulate or self.hardware or self.ros2_control):
            raise ValueError("controller goes with none of emulate, hardware and ros2_control")
        if self.cmd and any(self.cmd) and not self.duration and not self.emulate:
            raise ValueError("cmd needs a duration on a real robot, or the walk would never end")
        if "actuator" in given:
            raise ValueError("actuator is for the simulation; a robot has the motors that it has")
        return self


class ReplayOptions(Watching):
    """`stoch replay` and `replay.launch.py`."""

    bag: UserPath = Field(description="A bag's folder or file")
    rate: float = Field(default=1.0, gt=0, le=10**6, description="Times as fast as recorded")
    loop: bool = Field(default=False, description="Begin again at the end")
    robot: UserPath | None = Field(default=None, description="A robot file; by default the bag's")
    source: Namespace = Field(default="", description="The robot's namespace, in a bag of several")
