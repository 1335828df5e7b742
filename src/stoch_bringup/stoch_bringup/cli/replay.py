"""`stoch replay`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from stoch_bringup.cli import options as o
from stoch_description.errors import StochError

if TYPE_CHECKING:
    from stoch_bringup.options import ReplayOptions


def replay(
    bag: Annotated[Path, Argument(help="A bag's folder or file.", metavar="BAG")],
    rate: Annotated[float, Option(help="Times as fast as recorded.", metavar="X")] = 1.0,
    loop: Annotated[bool, Option("--loop", help="Begin again at the end.")] = False,
    view: o.View = False,
    port: o.Port = 8080,
    verify: Annotated[
        bool, Option("--verify", help="Do not play; check that the nodes send the same commands.")
    ] = False,
    policy: Annotated[
        str | None, Option(help="With --verify. Default: the bag's.", metavar="NAME|FILE")
    ] = None,
    plot: Annotated[
        Path | None, Option(help="With --verify: draw both sets of commands.", metavar="PNG")
    ] = None,
    robot: Annotated[Path | None, Option(help="Default: the bag's.", metavar="FILE")] = None,
    source: o.Source = "",
    network: o.Network = False,
) -> None:
    """Play a bag under /replay, where no robot listens; or use it as a regression test."""
    values = o.given(locals(), "verify", "policy", "plot")
    from stoch_bringup.cli.output import progress_bar
    from stoch_bringup.options import ReplayOptions

    options = ReplayOptions.parse(values, "options")
    if verify:
        _verify(options, policy, plot)
        return
    if policy or plot:
        raise StochError("--policy and --plot need --verify")
    from stoch_bringup import composed

    with progress_bar() as bar:
        row = bar.add_task("playing under /replay", total=1)
        composed.replay(options, lambda part: bar.update(row, completed=part))


def _verify(options: "ReplayOptions", policy: str | None, plot: Path | None) -> None:
    from rich.console import Console
    from rich.table import Table

    from stoch_bringup.bags.reader import Bag
    from stoch_bringup.bags.verify import verify
    from stoch_bringup.cli.output import check_output, progress_bar
    from stoch_description.robot import JOINTS
    from stoch_gait.nodes import topics
    from stoch_gait.signals import CONTROL_VERSION

    if plot:
        from stoch_bringup.report.figures import draw_commands

        check_output(plot, "--plot", ".png")
    bag = Bag(options.bag, options.source)
    if bag.damage:
        print(f"{bag.damage}; using what it holds.", file=sys.stderr)
    with progress_bar() as bar:
        row = bar.add_task("verifying", total=bag.duration)
        verdict = verify(bag, options.robot, policy, lambda done: bar.update(row, completed=done))
    if verdict.skipped:
        print(f"The first {verdict.skipped} commands depend on what came before the bag.")
    if not verdict.estimated:
        print("The bag lacks the estimator's start or inputs, so its recorded odom was used.")
    if plot:
        draw_commands(verdict.excerpt, plot)
    if not verdict.differing:
        print(f"All {verdict.compared} commands agree, within {verdict.largest.max():.1g}.")
        return
    table = Table("joint", "RMS (rad)", "largest (rad)", "largest (N m)", box=None)
    for joint, *figures in zip(JOINTS, verdict.rms, *verdict.largest, strict=True):
        table.add_row(joint, *(f"{figure:.4f}" for figure in figures))
    Console().print(table)
    if not bag.has(topics.INPUTS_USED):
        print(f"Without {topics.INPUTS_USED.name}, an input that came late counts as a difference.")
    count = f"{verdict.differing} of {verdict.compared} commands differ"
    if bag.content(topics.CONTROL_VERSION) != CONTROL_VERSION.encode():
        count = f"the bag is from another version of Stoch, or lacks control_version: {count}"
    raise StochError(f"{count}, the first at {verdict.first_difference}")
