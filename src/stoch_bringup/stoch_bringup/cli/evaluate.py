"""`stoch evaluate`."""

import sys
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from stoch_bringup.cli import options as o
from stoch_description.errors import StochError

if TYPE_CHECKING:
    from stoch_bringup.scenario import Scoring

DURATION = 20.0


def evaluate(
    policies: Annotated[list[str], Argument(help="Names, files or run folders.", metavar="POLICY")],
    robot: o.PolicyRobot = None,
    model: o.ModelFile = None,
    duration: Annotated[float | None, Option(help="Default: 20.", metavar="S")] = None,
    cmd: o.Command = None,
    gait: o.GaitName = None,
    actuator: o.PolicyActuator = None,
    slope: o.Slope = 0.0,
    friction: o.Friction = None,
    rolling_friction: o.RollingFriction = 0.0,
    payload: o.Payload = 0.0,
    push: o.Push = 0.0,
    roughness: o.Roughness = 0.0,
    seed: o.Seed = 0,
    robustness: Annotated[
        bool, Option("--robustness", help="Find the largest disturbances held for 200 s.")
    ] = False,
    quick: Annotated[bool, Option("--quick", help="With --robustness: for 20 s.")] = False,
    plot: Annotated[Path | None, Option(help="With --robustness: draw it.", metavar="PNG")] = None,
    video: Annotated[Path | None, Option(help="Render the walk.", metavar="MP4|GIF")] = None,
    calibrate: Annotated[
        Path | None,
        Option(help="Measure the commands it follows, and write it with them.", metavar="ONNX"),
    ] = None,
    as_json: o.AsJson = False,
) -> None:
    """Score policies without ROS, through the estimator and the graph's delay."""
    values = o.given(
        locals(), "policies", "robustness", "quick", "plot", "video", "calibrate", "as_json"
    )
    from stoch_bringup.scenario import Scoring

    scenarios = [Scoring.parse({**values, "policy": name}, "options") for name in policies]
    if video and (robustness or len(scenarios) > 1):
        raise StochError("--video shows one walk: give one policy, and no --robustness")
    if calibrate:
        if len(scenarios) > 1 or robustness or quick or plot or video or as_json:
            raise StochError("--calibrate takes one policy, and no option but --robot and --model")
        _write_calibrated(scenarios[0], calibrate)
    elif robustness:
        from stoch_bringup.cli.robustness import print_robustness

        print_robustness(scenarios, quick, plot, as_json)
    elif quick or plot:
        raise StochError("--quick and --plot need --robustness")
    else:
        _print_walks(scenarios, video, as_json)


def _write_calibrated(scenario: "Scoring", path: Path) -> None:
    from stoch_bringup.cli.output import check_output
    from stoch_bringup.extras import require
    from stoch_rl.command_sweep import calibrate_policy

    if fixed := scenario.model_dump(exclude_defaults=True, exclude={"policy", "robot", "model"}):
        raise StochError(f"--calibrate sets {', '.join(fixed)} itself; leave that out")
    check_output(path, "--calibrate", ".onnx")
    require("onnx")
    robot, policy = scenario.read_any()
    if path.exists() and not path.samefile(policy.path):
        raise StochError(f"{path} exists, and is not the policy being calibrated; choose another")
    calibrate_policy(policy.path, robot, path)
    print(f"Wrote {path}")


def _print_walks(scenarios: list["Scoring"], video: Path | None, as_json: bool) -> None:
    import numpy as np

    from stoch_bringup.cli.output import check_output, print_result, progress_bar
    from stoch_rl import evaluation

    if video:
        check_output(video, "--video", ".mp4", ".gif")
    for scenario, (robot, policy) in [(scenario, scenario.read_any()) for scenario in scenarios]:
        command = np.array(scenario.cmd or policy.standard_command)
        duration, started = scenario.duration or DURATION, time.monotonic()
        with progress_bar() as bar:
            advance = partial(bar.advance, bar.add_task("walking", total=duration))
            (walk,) = evaluation.evaluate(
                robot,
                policy,
                [scenario.trial],
                command,
                duration,
                scenario.get_actuator(policy),
                scenario.gait,
                advance,
                video,
            )
        if len(scenarios) > 1 and not as_json:
            print(f"\n{scenario.policy}")
        if walk.fault:
            print(
                f"The robot would be stopped, so it counts as fallen: {walk.fault}", file=sys.stderr
            )
        result = walk.score._asdict() | {"wall_time": time.monotonic() - started}
        result |= walk.gait._asdict()
        result |= {
            "attitude_error": walk.attitude_error,
            "estimated_distance": walk.estimated_distance,
        }
        print_result(result, as_json)
