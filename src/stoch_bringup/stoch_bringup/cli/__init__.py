"""The `stoch` command. Each subcommand imports what it needs when it runs, so help is instant."""

import sys

import typer

from stoch_bringup.cli import (
    calibrate,
    compare,
    describe,
    doctor,
    evaluate,
    identify,
    replay,
    report,
    robot,
    sim,
    train,
    tune,
)
from stoch_bringup.extras import advice
from stoch_description.errors import AlreadyReported, StochError, is_out_of_memory

COMMANDS = (
    *(sim.sim, robot.robot, train.train, evaluate.evaluate, compare.compare, tune.tune),
    *(replay.replay, report.report, calibrate.calibrate, identify.identify),
    *(doctor.doctor, describe.describe),
)
OUT_OF_MEMORY = (
    "out of memory; to train in less, lower --jobs, or the learner's n_envs, n_steps, hidden or"
    " memory"
)

app = typer.Typer(
    help="Teach a quadruped to walk, score it, and run it through ROS 2.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in COMMANDS:
    app.command()(command)


def main() -> None:
    """Run the command line. A problem that the user can fix is one line, not a traceback."""
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    try:
        app(prog_name="stoch")
    except AlreadyReported:
        sys.exit(1)
    except StochError as error:
        sys.exit(f"stoch: {error}")
    except ModuleNotFoundError as error:
        if not (cure := advice(error.name or "")):
            raise
        sys.exit(f"stoch: {cure}")
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        sys.exit(f"stoch: {OUT_OF_MEMORY}")
