"""`stoch train`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from stoch_bringup.cli.options import Config, ModelFile, RobotFile, given
from stoch_bringup.extras import require
from stoch_description.errors import StochError

HEAVY_LOAD = 0.6


def train(
    task: Annotated[str, Argument(help="trajectory (the paper's), velocity (steerable) or biped.")],
    out: Annotated[Path | None, Option(help="Default: runs/TASK.", metavar="DIR")] = None,
    seed: Annotated[int | None, Option(help="Default: 0.", metavar="N")] = None,
    steps: Annotated[int | None, Option(help="Policy steps in all.", metavar="N")] = None,
    network: Annotated[
        str | None, Option(help="mlp, attention, lstm or lstm-attention.", metavar="NAME")
    ] = None,
    config: Config = None,
    robot: RobotFile = None,
    model: ModelFile = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the run in DIR.")] = False,
    start: Annotated[
        Path | None, Option("--from", help="Begin with another run's network.", metavar="DIR")
    ] = None,
    device: Annotated[str, Option(help="Where the network learns.", metavar="cpu|cuda")] = "cpu",
) -> None:
    """Learn a policy, and write it to DIR/policy.onnx. Ctrl-C stops without loss."""
    require("torch")
    from stoch_rl.training.workers import collect_seldom

    collect_seldom()
    from stoch_bringup.cli.output import progress_bar
    from stoch_description.robot import Robot
    from stoch_gait.interrupts import interrupts
    from stoch_rl.policy_info import TaskName
    from stoch_rl.tasks.catalogue import settings_for
    from stoch_rl.tasks.settings import trot_load
    from stoch_rl.training.run_folder import RunFolder

    task = TaskName.named(task)
    if start and resume:
        raise StochError("--from begins a new run, so it cannot go with --resume")
    folder = RunFolder(out or Path("runs") / task)
    changes = given({"seed": seed, "steps": steps, "learner": network and {"network": network}})
    body, settings = folder.read_setup(task) if resume else (None, None)
    if robot or model or not body:
        recorded, body = body, task.load_robot(robot, model)
        if recorded not in (None, body):
            raise StochError(
                f"{robot or model} is not the robot that {folder.path} was started with"
            )
    asked = settings if settings and not config else settings_for(task, body, config or "default")
    if settings and config:
        asked = asked.model_copy(update={"seed": settings.seed, "steps": settings.steps})
    asked = asked.updated(changes, "options")
    if settings and settings.model_copy(update={"steps": asked.steps}) != asked:
        raise StochError(f"{folder.path} was started with other settings; only --steps may change")
    folder.check_available(resume)

    from stoch_rl.command_sweep import calibrate_policy
    from stoch_rl.training import run
    from stoch_rl.training.learner import check_device
    from stoch_rl.training.trainer import Trainer

    check_device(device)
    if isinstance(body, Robot) and (load := trot_load(body)) > HEAVY_LOAD:
        print(f"Expect a slow walk: two legs need {load:.0%} of the stall torque.", file=sys.stderr)
    trainer = Trainer(body, asked, device)
    if start:
        run.adopt(trainer, RunFolder(start))
    with folder.claim(resume), interrupts() as signals, progress_bar(transient=False) as bar:
        row = bar.add_task("starting", total=asked.steps, completed=folder.saved_steps)

        def report(done: int, reward: float) -> bool:
            bar.update(row, completed=done, description=f"{done:,} steps, reward {reward:.3f}")
            return not signals

        run.train(trainer, folder, shlex.join(["stoch", *sys.argv[1:]]), report)
        if trainer.steps >= asked.steps:
            bar.update(row, description="measuring the commands that it follows")
            calibrate_policy(folder.policy, body, folder.policy)

    if diverged := trainer.env.task.divergences:
        print(f"{diverged} episodes diverged, and counted as falls.", file=sys.stderr)
    print(f"Wrote {folder.policy} after {trainer.steps:,} steps.")
    if trainer.steps < asked.steps:
        print(f"To go on: stoch train {task} --out {shlex.quote(str(folder.path))} --resume")
        raise Exit(128 + signals[0])
