"""Options that several commands share. `stoch_bringup.scenario` checks their values."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

PolicyName = Annotated[
    str | None, Option(help="velocity (default), trajectory or published.", metavar="NAME|FILE")
]
Duration = Annotated[float | None, Option(help="End after this walk.", metavar="S")]
RobotFile = Annotated[Path | None, Option(help="A robot file. Default: Stoch 2.", metavar="FILE")]
ModelFile = Annotated[
    Path | None, Option(help="For the biped: a Cassie MJCF to simulate.", metavar="FILE")
]
Config = Annotated[
    str | None,
    Option(help="Settings to change, or a preset: paper, thorough, braced.", metavar="FILE|NAME"),
]
Jobs = Annotated[
    int | None,
    Option(help="Runs at once. Default and most: one a core.", min=1, metavar="N"),
]
ActuatorName = Annotated[str, Option(help="servo, as on the real robot, or ideal.", metavar="NAME")]
PolicyActuator = Annotated[
    str | None,
    Option(help="servo or ideal. Default: what the policy was trained with.", metavar="NAME"),
]
PolicyRobot = Annotated[
    Path | None, Option(help="A robot file. Default: a run's own, or Stoch 2.", metavar="FILE")
]
Command = Annotated[
    tuple[float, float, float] | None,
    Option(help="Velocity command, in m/s, m/s and rad/s.", metavar="VX VY WZ"),
]
GaitName = Annotated[str | None, Option(help="trot, walk, pace or bound.", metavar="NAME")]
Seed = Annotated[int, Option(help="Decides sensor noise, pushes and bumps.", metavar="N")]
Slope = Annotated[float, Option(help="Positive is uphill.", metavar="DEG")]
Friction = Annotated[float | None, Option(help="Sliding coefficient.", metavar="MU")]
RollingFriction = Annotated[float, Option(help="Rolling coefficient.", metavar="M")]
Payload = Annotated[float, Option(help="A load on the trunk.", metavar="KG")]
Push = Annotated[
    float, Option(help="A shove every 3 to 5 s, for 0.2 s (the biped: 2 s).", metavar="N")
]
Roughness = Annotated[float, Option(help="The height of random bumps.", metavar="M")]
Record = Annotated[Path | None, Option(help="Write a bag into this new folder.", metavar="DIR")]
Faults = Annotated[
    Path | None, Option(help="For the bags of faults. Default: ROS's log folder.", metavar="DIR")
]
View = Annotated[bool, Option("--view", help="Serve the browser view, and print its address.")]
Port = Annotated[int, Option(help="The first port that the view tries.", metavar="N")]
Namespace = Annotated[str, Option(help="For all nodes and topics.", metavar="NAME")]
Source = Annotated[str, Option(help="The robot's namespace, in a bag of several.", metavar="NAME")]
Stamped = Annotated[
    bool, Option("--stamped-cmd-vel", help="Publish and record cmd_vel as TwistStamped.")
]
Network = Annotated[bool, Option("--network", help="Let other machines reach the graph.")]
HardwareFile = Annotated[
    Path | None, Option(help="Default: ~/.config/stoch/hardware.yaml.", metavar="FILE")
]
Emulate = Annotated[bool, Option("--emulate", help="Emulate the servos and the IMU.")]
EmulatorFile = Annotated[
    Path | None, Option(help="With --emulate: what they are like.", metavar="FILE")
]
Ros2Control = Annotated[
    bool, Option("--ros2-control", help="Obey ros2_control's topic plugin, not a policy.")
]
AsJson = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]


def given(options: dict[str, Any], *others: str) -> dict[str, Any]:
    """Return the options that have a value, apart from the `others`."""
    return {k: v for k, v in options.items() if v is not None and k not in others}
