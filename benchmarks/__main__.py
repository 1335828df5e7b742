"""Run the benchmarks, print a table and write bench.json."""

import json
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table

from stoch_description.files import write_file

ROWS = (
    *("trajectory_training", "velocity_training", "velocity_throughput"),
    *("recurrent_learner", "graph_cpu", "loop_latency"),
)
"""Each is a module with `UNIT`, `MORE_IS_BETTER`, `ours(seed)` and `baseline(seed)`."""


def main(
    names: Annotated[list[str] | None, typer.Argument(help="Default: every row.")] = None,
    repeats: Annotated[int, typer.Option(min=1)] = 3,
) -> None:
    """Time each row and its baseline in turns. A ratio above 1 is in our favour."""
    if unknown := set(names or ()) - set(ROWS):
        raise typer.BadParameter(f"no row {', '.join(unknown)}; there are {', '.join(ROWS)}")
    results = {}
    table = Table("row", "ours", "baseline", "unit", "ratio", box=None)
    for name in names or ROWS:
        row, pairs = import_module(f"benchmarks.{name}"), []
        for seed in range(repeats):  # A spinner would take turns with what is being timed.
            pairs.append((row.ours(seed), row.baseline(seed)))
            print(f"{name}, {seed + 1} of {repeats}: {pairs[-1][0]:.0f} against {pairs[-1][1]:.0f}")
        sides = list(zip(*pairs, strict=True))
        ours, baseline = map(median, sides)
        ratio = ours / baseline if row.MORE_IS_BETTER else baseline / ours
        results[name] = {"ours": ours, "baseline": baseline, "ratio": ratio}
        spreads = (f"{median(side):.0f} ({min(side):.0f} to {max(side):.0f})" for side in sides)
        table.add_row(name, *spreads, row.UNIT, f"{ratio:.2f}")
        write_file(Path("bench.json"), json.dumps(results, indent=2).encode())
    Console(width=100).print(table)


if __name__ == "__main__":
    typer.run(main)
