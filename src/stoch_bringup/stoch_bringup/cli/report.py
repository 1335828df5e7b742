"""`stoch report`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from stoch_bringup.cli import options as o


def report(
    what: Annotated[Path, Argument(help="A bag, a training run or a study.", metavar="PATH")],
    out: Annotated[Path | None, Option(help="Default: report.html in it.", metavar="HTML")] = None,
    robot: Annotated[Path | None, Option(help="Default: the bag's.", metavar="FILE")] = None,
    source: o.Source = "",
) -> None:
    """Write one HTML page, with nothing to fetch, about a bag, a training run or a study."""
    from stoch_bringup.cli.output import check_output, progress_bar
    from stoch_bringup.report.page import write_page

    out = out or (what / "report.html" if what.is_dir() else what.with_suffix(".html"))
    if what.exists():  # Otherwise that is the thing to say, and reading it does.
        check_output(out, "--out", ".html", ".htm")
    with progress_bar() as bar:
        row = bar.add_task("reading", total=1)
        if (what / "study.yaml").exists():
            from stoch_bringup.report.of_study import study_page

            page = study_page(what)
        elif (what / "settings.yaml").exists():
            from stoch_bringup.report.of_run import run_page

            page = run_page(what)
        else:
            from stoch_bringup.bags.reader import Bag
            from stoch_bringup.report.of_bag import measure_bag

            bag = Bag(what, source)
            if bag.damage:
                print(f"{bag.damage}; using what it holds.", file=sys.stderr)
            page = measure_bag(bag, robot, lambda part: bar.update(row, completed=part)).page()
    write_page(page, out)
    print(f"Wrote {out}")
