"""`stoch sim`."""

from typing import Annotated

from typer import Option

from stoch_bringup.cli import options as o


def sim(
    policy: o.PolicyName = None,
    robot: o.PolicyRobot = None,
    headless: Annotated[bool, Option("--headless", help="Open no window.")] = False,
    fast: Annotated[
        bool, Option("--fast", help="Lockstep: no window, full speed, exactly repeatable.")
    ] = False,
    duration: o.Duration = None,
    cmd: o.Command = None,
    tour: Annotated[bool, Option("--tour", help="Drive a tour until someone takes over.")] = False,
    gait: o.GaitName = None,
    actuator: o.PolicyActuator = None,
    slope: o.Slope = 0.0,
    friction: o.Friction = None,
    rolling_friction: o.RollingFriction = 0.0,
    payload: o.Payload = 0.0,
    push: o.Push = 0.0,
    roughness: o.Roughness = 0.0,
    seed: o.Seed = 0,
    record: o.Record = None,
    faults: o.Faults = None,
    view: o.View = False,
    port: o.Port = 8080,
    namespace: o.Namespace = "",
    stamped_cmd_vel: o.Stamped = False,
    network: o.Network = False,
    ros2_control: o.Ros2Control = False,
    as_json: o.AsJson = False,
) -> None:
    """Walk the robot in MuJoCo, through the ROS 2 graph."""
    values = o.given(locals(), "as_json")
    from stoch_bringup.cli.output import print_result, progress_bar
    from stoch_bringup.composed import simulate
    from stoch_bringup.options import SimOptions

    options = SimOptions.parse(values, "options")
    if not (fast and duration):
        print_result(simulate(options), as_json)
        return
    with progress_bar() as bar:
        row = bar.add_task("walking", total=duration)
        result = simulate(options, lambda seconds: bar.update(row, completed=seconds))
    print_result(result, as_json)
