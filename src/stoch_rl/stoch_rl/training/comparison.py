"""The second paper's experiment: each network on several seeds, trained and then scored."""

import json
import shlex
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from pathlib import Path
from typing import Literal

import numpy as np
from matplotlib.figure import Figure

from stoch_description.biped import AnyRobot
from stoch_description.errors import StochError
from stoch_description.files import claimed, write_file
from stoch_description.settings import Settings
from stoch_rl.pictures import save
from stoch_rl.policy import Policy
from stoch_rl.robustness import QUICK_DURATION, robustness
from stoch_rl.tasks.catalogue import RunSettings
from stoch_rl.tasks.settings import Network
from stoch_rl.training.plots import Curve, draw_curves
from stoch_rl.training.run import train
from stoch_rl.training.run_folder import RunFolder
from stoch_rl.training.trainer import Trainer
from stoch_rl.training.workers import Workers

SUMMARY, SCORES = "comparison.json", "scores.json"
Figures = dict[str, list[float | None]]
"""For the reward and for each row of the robustness table, every seed's figure."""


class Scores(Settings):
    """A finished run."""

    format: Literal[1] = 1
    curve: Curve
    held: dict[str, float | None]

    @property
    def figures(self) -> dict[str, float | None]:
        """The mean reward of an episode in the last tenth of training, and the levels held."""
        last = self.curve[-max(1, len(self.curve) // 10) :]
        return {"reward": float(np.mean([episode for *_, episode in last])), **self.held}


def compare(
    folder: Path,
    robot: AnyRobot,
    settings: RunSettings,
    networks: Sequence[Network],
    seeds: Sequence[int],
    jobs: int | None = None,
    progress: Callable[[int], None] = lambda steps: None,
) -> dict[str, Figures]:
    """Do what remains of the runs in `folder`, and write their summary and curves.

    `progress` is told the steps of all runs so far.
    """
    runs = {
        folder / network / f"seed_{seed}": settings.updated(
            {"seed": seed, "learner": {"network": network}}, "options"
        )
        for seed in seeds
        for network in networks
    }
    with claimed(folder), Workers(jobs or len(runs)) as workers:
        if not (folder / SUMMARY).exists():
            if any(folder.iterdir()):
                raise StochError(f"{folder} is not empty, and holds no comparison")
            write_file(folder / SUMMARY, b'{"format": 1}')
        for path, wanted in runs.items():
            if RunFolder(path).begun and RunFolder(path).read_setup(wanted.task) != (robot, wanted):
                raise StochError(f"{path} was started with another robot or other settings")
        waiting = [path for path in runs if not (path / SCORES).exists()]
        running: set[Future] = set()
        while waiting or running:
            while waiting and len(running) < workers.jobs:
                path = waiting.pop(0)
                running.add(workers.submit(_finish, path, robot, runs[path]))
            done, running = wait(running, 1.0, FIRST_COMPLETED)
            try:
                for call in done:
                    call.result()
            except BrokenExecutor as error:
                raise StochError("a training process died; run this again to go on") from error
            progress(sum(min(RunFolder(path).saved_steps, settings.steps) for path in runs))
        return _summarise(folder, list(runs))


def _finish(path: Path, robot: AnyRobot, settings: RunSettings) -> None:
    run = RunFolder(path)
    with run.claim(resume=True):
        trainer = Trainer(robot, settings)
        files = ("--config", str(path / "settings.yaml"), "--robot", str(path / "robot.yaml"))
        train(trainer, run, shlex.join(["stoch", "train", settings.task, *files]))
        held = robustness(robot, Policy(run.policy, robot), QUICK_DURATION, settings.actuator)
        write_file(path / SCORES, Scores(curve=trainer.curve, held=held).model_dump_json().encode())


def _summarise(folder: Path, runs: list[Path]) -> dict[str, Figures]:
    summary: dict[str, Figures] = {}
    curves: dict[str, list[Curve]] = {}
    for path in runs:
        try:
            scores = Scores.model_validate_json((path / SCORES).read_bytes())
        except ValueError as error:
            raise StochError(f"{path / SCORES} is damaged; remove it to score again") from error
        curves.setdefault(path.parent.name, []).append(scores.curve)
        for name, figure in scores.figures.items():
            summary.setdefault(path.parent.name, {}).setdefault(name, []).append(figure)
    write_file(folder / SUMMARY, json.dumps({"format": 1, "networks": summary}, indent=1).encode())
    picture = Figure(figsize=(7, 4), layout="constrained")
    draw_curves(picture.subplots(), curves)
    save(picture, folder / "curves.png")
    return summary
