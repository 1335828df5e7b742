"""`stoch evaluate --robustness`: the table and its plot."""

import json
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from stoch_bringup.cli.output import check_output, progress_bar
from stoch_bringup.scenario import Scoring
from stoch_description.errors import StochError
from stoch_rl.robustness import DURATION, QUICK_DURATION, labels, robustness

Levels = dict[str, dict[str, float | None]]
"""For each policy, the level held in each row."""


def print_robustness(
    scenarios: list[Scoring], quick: bool, plot: Path | None, as_json: bool
) -> None:
    """Score the policies, and print them side by side."""
    fixed = scenarios[0].model_dump(
        exclude_defaults=True, exclude={"policy", "robot", "model", "actuator", "seed"}
    )
    if fixed:
        raise StochError(f"--robustness sets {', '.join(fixed)} itself; leave that out")
    if plot:
        import matplotlib  # noqa: F401  If it is missing, say so before the work.

        check_output(plot, "--plot", ".png")
    loaded = {scenario.policy: scenario.read_any() for scenario in scenarios}
    duration, levels = QUICK_DURATION if quick else DURATION, {}
    actuator = scenarios[0].actuator
    seed = scenarios[0].seed
    with progress_bar() as bar:
        for i, (name, (robot, policy)) in enumerate(loaded.items(), 1):
            row = bar.add_task(f"policy {i} of {len(loaded)}", total=None)
            levels[name] = robustness(
                robot, policy, duration, actuator, partial(bar.advance, row), seed
            )
            bar.remove_task(row)

    if as_json:
        print(json.dumps(levels if len(levels) > 1 else levels[name]))
    else:
        table = Table(f"held for {duration:g} s", box=None)
        for policy_name in levels:
            table.add_column(Text(policy_name))
        for name, label in labels(robot).items():
            cells = ("-" if held[name] is None else f"{held[name]:g}" for held in levels.values())
            table.add_row(label, *cells)
        Console().print(table)
    if plot:
        _draw(levels, labels(robot), plot)


def _draw(levels: Levels, titles: dict[str, str], path: Path) -> None:
    from matplotlib.figure import Figure

    from stoch_rl.pictures import save

    figure = Figure(figsize=(14, 1.1 + 0.35 * len(levels)), layout="constrained")
    places = range(len(levels))
    for axes, (name, label) in zip(
        figure.subplots(1, len(titles), sharey=True), titles.items(), strict=True
    ):
        values = [held[name] or 0 for held in levels.values()]
        axes.bar_label(axes.barh(places, values, color=[f"C{i}" for i in places]), padding=2)
        axes.set_title(label + ("\nlower is better" if name == "friction_min" else ""), size=10)
        axes.margins(x=0.45)
        axes.set_xticks([])
    figure.axes[0].set_yticks(places, levels, parse_math=False)
    figure.axes[0].invert_yaxis()
    save(figure, path)
