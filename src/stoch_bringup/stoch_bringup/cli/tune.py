"""`stoch tune`."""

import json
import shlex
import signal
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from stoch_bringup.cli import options as o
from stoch_description.errors import StochError

if TYPE_CHECKING:
    from stoch_bayes.search import Pool
    from stoch_bayes.space import Values
    from stoch_bayes.study import Setup
    from stoch_bayes.trial import Result

MAX_TRIALS = 1000


def tune(
    task: Annotated[str, Argument(help="trajectory, velocity or biped.")],
    study: Annotated[Path | None, Option(help="Default: studies/TASK.", metavar="DIR")] = None,
    trials: Annotated[int, Option(help="In all.", min=1, max=MAX_TRIALS, metavar="N")] = 30,
    config: Annotated[
        Path | None, Option(help="See `stoch describe TASK-tuning`.", metavar="FILE")
    ] = None,
    seed: Annotated[int | None, Option(help="Default: 0.", metavar="N")] = None,
    steps: Annotated[int | None, Option(help="For each trial.", metavar="N")] = None,
    measure: Annotated[
        str | None, Option(help="speed, tracking, falls or cost_of_transport.", metavar="NAME")
    ] = None,
    robot: o.RobotFile = None,
    model: o.ModelFile = None,
    jobs: o.Jobs = None,
    ray: Annotated[str | None, Option(help="Use this Ray cluster.", metavar="ADDRESS")] = None,
    as_json: o.AsJson = False,
) -> None:
    """Search reward weights, and write the best to DIR/best.yaml. Run it again to go on."""
    from stoch_rl.training.workers import collect_seldom

    collect_seldom()
    from stoch_bayes import search
    from stoch_bayes.space import in_words
    from stoch_bayes.study import BEST, ROBOT, Study
    from stoch_bringup.cli.output import progress_bar
    from stoch_description.files import claimed

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = study or Path("studies") / task.lower()
    changes = o.given({"seed": seed, "steps": steps, "measure": measure})
    setup = _setup(folder, task, config, robot, model, changes)
    with _pool(setup, jobs, ray) as pool, claimed(folder), progress_bar() as bar:
        setup.write(folder)
        stored, tuning = Study(folder, setup), setup.tuning
        total = trials + (tuning.finalists + 1) * tuning.new_seeds
        row = bar.add_task("tuning", total=total, completed=min(len(stored.ended()), trials))

        def watch(label: str, values: "Values", result: "Result") -> None:
            bar.advance(row)
            print(
                f"{label}: {result.ending}, {result.outcome}; {in_words(values)}", file=sys.stderr
            )

        try:
            search.search(stored, pool, trials, watch)
            ranked = search.finals(stored, pool, watch)
        except KeyboardInterrupt:
            print(f"Stopped after {len(stored.ended())} trials. The same command goes on.")
            raise Exit(130) from None
    if as_json:
        print(json.dumps({"best": str(folder / BEST), "finalists": [c._asdict() for c in ranked]}))
        return
    print(f"{tuning.measure} on new seeds (higher is better):")
    for contender in ranked:
        print("  {:10}{:16}{}".format(*contender.words))
    command = ["stoch", "train", setup.task, "--config", str(folder / BEST)]
    if setup.robot != setup.task.load_robot():
        command += ["--robot", str(folder / ROBOT)]
    print(f"To train with the best: {shlex.join(command)}")


def _setup(
    folder: Path,
    task_name: str,
    config: Path | None,
    robot_file: Path | None,
    model: Path | None,
    changes: dict,
) -> "Setup":
    """Return what the user asks for. What they leave out is the stored study's, or the default."""
    from stoch_bayes.study import Setup
    from stoch_bayes.tuning import default, read_tuning
    from stoch_rl.policy_info import TaskName

    task, stored = TaskName.named(task_name), Setup.read(folder)
    if stored and stored.task is not task:
        raise StochError(f"{folder} was started with another task, {stored.task}")
    named = robot_file or model
    robot = stored.robot if stored and not named else task.load_robot(robot_file, model)
    if config:
        tuning = read_tuning(task, robot, config)
    else:
        tuning = stored.tuning if stored else default(task, robot)
    start = stored.start if stored and not config else tuning.start(task, robot)
    setup = Setup(task, robot, tuning.updated(changes, "options"), start)
    setup.space  # noqa: B018  It refuses unknown names before anything is written.
    return setup


def _pool(setup: "Setup", jobs: int | None, ray: str | None) -> AbstractContextManager["Pool"]:
    import torch

    from stoch_rl.training.workers import Workers

    torch.set_num_threads(1)  # The trials have the cores.
    if ray is None:
        return Workers(jobs)
    if getattr(setup.robot, "model", None):
        raise StochError(
            "a model file cannot go to a Ray cluster; describe the robot by its figures"
        )
    from stoch_bayes.cluster import Cluster

    return Cluster(ray, jobs)
