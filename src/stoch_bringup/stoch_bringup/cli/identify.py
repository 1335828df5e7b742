"""`stoch identify`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from stoch_bringup.cli import options as o
from stoch_description.errors import StochError
from stoch_description.files import scratch_folder, write_file, writing

if TYPE_CHECKING:
    from stoch_bringup.bags.reader import Bag
    from stoch_description.robot import Robot

UNITS = {"stiffness": "N m/rad", "damping": "N m s/rad", "inertia": "kg m²", "delay": "s"}


def identify(
    bag: Annotated[
        Path | None, Argument(help="Of a robot on a stand. Default: record one.", metavar="[BAG]")
    ] = None,
    out: Annotated[Path, Option(help="The robot file to write.", metavar="FILE")] = Path(
        "identified.yaml"
    ),
    record: Annotated[Path | None, Option(help="Default: beside --out.", metavar="DIR")] = None,
    robot: o.RobotFile = None,
    hardware: o.HardwareFile = None,
    emulate: o.Emulate = False,
    emulator: o.EmulatorFile = None,
    yes: Annotated[bool, Option("--yes", help="It is on a stand: do not ask.")] = False,
    source: o.Source = "",
) -> None:
    """Fit the servos' stiffness, damping, inertia and delay, and write a robot file to train on."""
    from stoch_bringup.cli.output import check_output

    check_output(out, "--out", ".yaml", ".yml")
    if out.exists():
        raise StochError(f"{out} exists; choose another --out")
    if bag:
        _fit_recording(bag, source, robot, out)
        return
    if not emulate and not yes and not typer.confirm("The legs will shake. Is it on a stand?"):
        raise StochError("put the robot on a stand first, with its feet in the air")
    bag = record or _find_unused_path(out.with_name(f"{out.stem}_bag"))
    with _move_aside_on_failure(bag):
        _excite(o.given({"record": bag, "robot": robot, "hardware": hardware}), emulate, emulator)
        print(f"Recorded {bag}", file=sys.stderr)
        _fit_recording(bag, source, robot, out)


def _find_unused_path(path: Path) -> Path:
    """Return `path`, or else the first of `path_2`, `path_3`, ... that does not exist."""
    numbered = (path.with_name(f"{path.name}_{number}") for number in count(2))
    return next(each for each in chain([path], numbered) if not each.exists())


@contextmanager
def _move_aside_on_failure(bag: Path) -> Iterator[None]:
    """Rename a bag that the failing block recorded, so that the same command can run again."""
    existing_files = set(bag.glob("*"))
    try:
        yield
    except BaseException:
        if not existing_files and any(bag.glob("*")):
            directory = bag.resolve()
            destination = _find_unused_path(directory.with_name(f"{directory.name}_failed"))
            with writing(destination):
                directory.rename(destination)
            print(f"Moved the recording to {destination}", file=sys.stderr)
        raise


def _fit_recording(bag: Path, source: str, robot: Path | None, out: Path) -> None:
    from stoch_bringup.bags.reader import Bag
    from stoch_bringup.cli.output import progress_bar
    from stoch_description.robot import load_robot
    from stoch_gait.nodes import topics
    from stoch_hw import identification

    recording = Bag(bag, source)
    recording.require(topics.JOINT_STATES, topics.JOINT_COMMANDS)
    model = load_robot(robot or recording.extract(topics.ROBOT_FILE))
    data = identification.windows(model, _powered_ticks(recording, model))
    with progress_bar() as bar:
        advance = partial(bar.advance, bar.add_task("fitting", total=None))
        fit = identification.identify(model, data, advance)
    for name, (value, uncertainty, determined) in fit.estimates.items():
        found = f"{value:.3g} ± {uncertainty:.1g} {UNITS[name]}"
        print(f"{name:10}{found if determined else 'not determined by this recording; unchanged'}")
    print(f"Held-out error: {fit.error_before:.4f} rad before, {fit.error_after:.4f} rad after.")
    if not any(estimate.determined for estimate in fit.estimates.values()):
        raise StochError("the recording determines nothing; was the robot on a stand, and shaken?")
    write_file(out, fit.robot.to_yaml())
    print(f"Wrote {out}")


def _excite(values: dict[str, Any], emulate: bool, emulator: Path | None) -> None:
    from stoch_bringup.composed import run_graph
    from stoch_bringup.graph import NodeSpec
    from stoch_bringup.options import RobotOptions
    from stoch_bringup.robot_graph import robot_graph
    from stoch_hw.emulators.settings import Emulation
    from stoch_hw.excitation import DURATION

    if emulate:
        emulation = Emulation.load(emulator) if emulator else Emulation()
        emulator = scratch_folder() / "on_stand.yaml"
        write_file(emulator, emulation.model_copy(update={"on_stand": True}).to_yaml())
    values |= {"emulate": emulate, "emulator": emulator, "stand": True}
    options = RobotOptions.parse(values | {"cmd": (1, 0, 0), "duration": DURATION}, "options")
    scorekeeper = run_graph(robot_graph(options, NodeSpec("stoch_hw", "exciter", {})))
    if scorekeeper.score.sim_time < DURATION:
        raise StochError(f"the excitation stopped before its {DURATION:g} s were over")


def _powered_ticks(bag: "Bag", robot: "Robot") -> Iterator[tuple[int, Any, Any]]:
    """Without a record of what was sent, each command is taken to have gone out a tick later."""
    from stoch_bringup.bags.record import decode
    from stoch_gait.nodes.messages import BadMessage, Codec
    from stoch_gait.nodes.topics import JOINT_COMMANDS, JOINT_STATES, SET_POINTS

    codec = Codec(robot)
    answered: list[Any] = []
    for tick, records in bag.ticks(robot.rate, JOINT_STATES, JOINT_COMMANDS, SET_POINTS):
        sent = records[SET_POINTS.name] if bag.has(SET_POINTS) else answered
        answered = records[JOINT_COMMANDS.name]
        try:
            both = (records[JOINT_STATES.name][0], sent[0])
            angles, set_points = (codec.read_angles(decode(JOINT_STATES, r.data)) for r in both)
        except (IndexError, BadMessage):
            continue
        yield tick, angles, set_points
