"""`stoch robot`."""

from typing import Annotated

from typer import Option

from stoch_bringup.cli import options as o


def robot(
    policy: o.PolicyName = None,
    robot: o.PolicyRobot = None,
    hardware: o.HardwareFile = None,
    stand: Annotated[bool, Option("--stand", help="Stand up at once.")] = False,
    duration: o.Duration = None,
    cmd: o.Command = None,
    gait: o.GaitName = None,
    record: o.Record = None,
    faults: o.Faults = None,
    view: o.View = False,
    port: o.Port = 8080,
    namespace: o.Namespace = "",
    stamped_cmd_vel: o.Stamped = False,
    network: o.Network = False,
    ros2_control: o.Ros2Control = False,
    controller: Annotated[
        str | None, Option(help="Drive this forward command controller instead.", metavar="NODE")
    ] = None,
    controller_states: Annotated[
        str | None, Option(help="Its joints. Default: /joint_states.", metavar="TOPIC")
    ] = None,
    controller_imu: Annotated[
        str | None, Option(help="Default: /imu_sensor_broadcaster/imu.", metavar="TOPIC")
    ] = None,
    emulate: o.Emulate = False,
    emulator: o.EmulatorFile = None,
    fast: Annotated[bool, Option("--fast", help="With --emulate: in lockstep.")] = False,
    tour: Annotated[bool, Option("--tour", help="With --emulate: drive a tour.")] = False,
    headless: Annotated[bool, Option("--headless", help="It never opens a window.")] = False,
    slope: o.Slope = 0.0,
    friction: o.Friction = None,
    rolling_friction: o.RollingFriction = 0.0,
    payload: o.Payload = 0.0,
    push: o.Push = 0.0,
    roughness: o.Roughness = 0.0,
    seed: o.Seed = 0,
    as_json: o.AsJson = False,
) -> None:
    """Run the graph on the real robot, which stays limp until it is told to stand."""
    values = o.given(locals(), "as_json")
    from stoch_bringup.cli.output import print_result
    from stoch_bringup.composed import run_robot
    from stoch_bringup.options import RobotOptions

    print_result(run_robot(RobotOptions.parse(values, "options")), as_json)
