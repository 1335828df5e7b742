"""One trial: train briefly, and score. It needs no file of the study, so it runs anywhere."""

import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from stoch_bayes import measures
from stoch_bayes.tuning import Tuning
from stoch_description.biped import AnyRobot
from stoch_description.errors import Diverged
from stoch_description.settings import Choice, Settings
from stoch_rl.policy import Policy
from stoch_rl.tasks.catalogue import RunSettings
from stoch_rl.training.plots import Curve
from stoch_rl.training.trainer import Trainer

CURVE_POINTS = 60


class Job(NamedTuple):
    """What to train, and when to score it."""

    robot: AnyRobot
    settings: RunSettings
    tuning: Tuning
    stages: tuple[float, ...]
    """The parts of the training after which it is scored, besides at its end."""
    hopeless: float | None = None
    """It stops at a stage where its score is lower."""


class Ending(Choice):
    """How a trial ended."""

    DONE = "done"
    TIMED_OUT = "out of time"
    HOPELESS = "stopped early"
    DIVERGED = "diverged"
    CRASHED = "crashed"


class Result(Settings):
    """A trial that has ended."""

    ending: Ending
    cause: str = ""
    scores: list[tuple[int, float]] = Field(default_factory=list)
    """The steps and the score at each stage that it reached. One that failed has none."""
    curve: Curve = Field(default_factory=list)
    seconds: float = 0.0

    @property
    def outcome(self) -> str:
        """Its last score, or why it has none."""
        return f"{self.scores[-1][1]:.3f}" if self.scores else self.cause


def run(job: Job) -> Result:
    """Do a job. Whatever goes wrong in it is its result."""
    started = time.monotonic()
    try:
        result = _train(job, started + job.tuning.time_limit)
    except Exception as error:
        cause = f"{type(error).__name__}: {' '.join(str(error).split()):.200}"
        diverged = isinstance(error, Diverged)
        result = Result(ending=Ending.DIVERGED if diverged else Ending.CRASHED, cause=cause)
    return result.model_copy(update={"seconds": time.monotonic() - started})


def _train(job: Job, deadline: float) -> Result:
    trainer = Trainer(job.robot, job.settings)
    scores: list[tuple[int, float]] = []
    ending = Ending.DONE

    def go_on(steps: int, reward: float) -> bool:
        nonlocal ending
        stages = job.stages[len(scores) :]
        if steps >= job.settings.steps:
            return True
        if time.monotonic() > deadline:
            ending = Ending.TIMED_OUT
        elif stages and steps >= stages[0] * job.settings.steps:
            scores.append((steps, _score(job, trainer)))
            if job.hopeless is not None and scores[-1][1] < job.hopeless:
                ending = Ending.HOPELESS
        return ending is Ending.DONE

    trainer.learn(go_on)
    if ending is not Ending.HOPELESS:
        scores.append((trainer.steps, _score(job, trainer)))
    every = -(-len(trainer.curve) // CURVE_POINTS)
    return Result(ending=ending, scores=scores, curve=trainer.curve[::every])


def _score(job: Job, trainer: Trainer) -> float:
    with tempfile.TemporaryDirectory(prefix="stoch_") as folder:
        trainer.export(Path(folder) / "policy.onnx")
        policy = Policy(folder, job.robot)
    tuning, settings = job.tuning, job.settings
    # Past every training seed, and apart for each: no policy is scored on seeds that chose it.
    seeds = [2**32 + settings.seed * 100 + walk for walk in range(tuning.walks)]
    return measures.score(
        tuning.measure,
        job.robot,
        policy,
        settings.actuator,
        tuning.conditions,
        seeds,
        tuning.duration,
    )
