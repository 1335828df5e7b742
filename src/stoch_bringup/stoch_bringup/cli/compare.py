"""`stoch compare`."""

import json
import signal
from pathlib import Path
from statistics import median
from typing import Annotated

from typer import Argument, Option

from stoch_bringup.cli import options as o
from stoch_bringup.extras import require

PAPER_STEPS = 1_500_000


def compare(
    task: Annotated[str, Argument(help="biped, velocity or trajectory.")] = "biped",
    out: Annotated[Path | None, Option(help="Default: runs/compare_TASK.", metavar="DIR")] = None,
    network: Annotated[
        list[str] | None, Option(help="Repeat it for several. Default: all four.", metavar="NAME")
    ] = None,
    seeds: Annotated[int, Option(help="Runs of each network.", min=1, max=100, metavar="N")] = 3,
    steps: Annotated[int, Option(help="For each run.", metavar="N")] = PAPER_STEPS,
    config: o.Config = None,
    robot: o.RobotFile = None,
    model: o.ModelFile = None,
    jobs: o.Jobs = None,
    as_json: o.AsJson = False,
) -> None:
    """Train and score each network on several seeds. The same command goes on after a stop."""
    require("torch")
    from stoch_rl.training.workers import collect_seldom

    collect_seldom()
    from rich.console import Console
    from rich.table import Column, Table

    from stoch_bringup.cli.output import progress_bar
    from stoch_rl.policy_info import TaskName
    from stoch_rl.robustness import QUICK_DURATION, labels
    from stoch_rl.tasks.catalogue import settings_for
    from stoch_rl.tasks.settings import Network

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    name = TaskName.named(task)
    networks = list(dict.fromkeys(map(Network.named, network or Network)))
    body, out = name.load_robot(robot, model), out or Path("runs") / f"compare_{name}"
    preset = "paper" if name is TaskName.BIPED else "default"
    settings = settings_for(name, body, config or preset, {"steps": steps})

    from stoch_rl.training import comparison

    with progress_bar() as bar:
        row = bar.add_task("training", total=len(networks) * seeds * steps)
        summary = comparison.compare(
            out,
            body,
            settings,
            networks,
            range(seeds),
            jobs,
            lambda done: bar.update(row, completed=done),
        )
    if as_json:
        print(json.dumps(summary))
        return
    table = Table(Column("median, range", no_wrap=True), *summary, box=None)
    for key, label in ({"reward": "reward of an episode"} | labels(body)).items():
        table.add_row(label, *(_spread(figures[key]) for figures in summary.values()))
    Console().print(table)
    print(f"Levels are held for {QUICK_DURATION:g} s. Wrote {out / 'curves.png'}")


def _spread(figures: list[float | None]) -> str:
    walked = [figure for figure in figures if figure is not None]
    text = f"{median(walked):.3g}" if walked else "-"
    if len(set(walked)) > 1:
        text += f"\n{min(walked):.3g} to {max(walked):.3g}"
    return text + (f"\n{figures.count(None)} cannot walk" if walked and None in figures else "")
