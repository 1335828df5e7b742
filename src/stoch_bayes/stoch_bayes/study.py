"""A study on disk."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

import optuna
from optuna.exceptions import StorageInternalError
from optuna.trial import FrozenTrial, TrialState
from sqlalchemy.exc import DatabaseError

from stoch_bayes.database import STUDY_NAMES, open_storage
from stoch_bayes.sampler import ExpectedImprovement, result_of
from stoch_bayes.space import Space
from stoch_bayes.trial import Ending, Result
from stoch_bayes.tuning import Tuning
from stoch_description.biped import AnyRobot
from stoch_description.errors import StochError
from stoch_description.files import write_file
from stoch_description.settings import Settings
from stoch_description.yaml_file import read_yaml
from stoch_rl.policy_info import TaskName
from stoch_rl.tasks.catalogue import RunSettings, settings_for

HEADER, ROBOT, START = "study.yaml", "robot.yaml", "start.yaml"
DATABASE, BEST = "study.db", "best.yaml"


class Header(Settings):
    """`study.yaml`."""

    format: Literal[1] = 1
    task: TaskName
    tuning: Tuning


class Setup(NamedTuple):
    """All that must stay the same while a study runs."""

    task: TaskName
    robot: AnyRobot
    tuning: Tuning
    start: RunSettings

    @property
    def space(self) -> Space:
        """What is searched."""
        return Space(self.start, self.tuning.search, self.tuning.sum_to_one)

    @classmethod
    def read(cls, folder: Path) -> "Setup | None":
        """Return the setup of the study in a folder, if it holds one."""
        if not (folder / HEADER).exists():
            return None
        header = Header.load(folder / HEADER)
        robot = header.task.load_robot(folder / ROBOT)
        return cls(
            header.task, robot, header.tuning, settings_for(header.task, robot).load(folder / START)
        )

    def write(self, folder: Path) -> None:
        """Begin a study in a folder, or check that the one there is this one."""
        if (stored := Setup.read(folder)) is None:
            if {path.name for path in folder.glob("[!.]*")} - {ROBOT, START}:
                raise StochError(f"{folder} is not empty, and holds no study")
            for name, part in ((ROBOT, self.robot), (START, self.start)):
                if (folder / name).exists() and read_yaml(folder / name) != part.model_dump(
                    mode="json"
                ):
                    raise StochError(f"{folder} is not empty, and holds no study")
                write_file(folder / name, part.to_yaml())
            write_file(folder / HEADER, Header(task=self.task, tuning=self.tuning).to_yaml())
        elif list(stored.space.bounds.items()) != list(self.space.bounds.items()):
            raise StochError(f"{folder} was started with other bounds; choose another --study")
        else:
            # `train` is compared by its effect: an empty heading has been stored as None and as {}.
            then, now = (
                setup._asdict() | dict(setup.tuning) | {"train": setup.start}
                for setup in (stored, self)
            )
            for key in then:
                if key not in ("search", "tuning", "start") and then[key] != now[key]:
                    raise StochError(f"{folder} was started with another setting of '{key}'")


class Study:
    """Two Optuna studies in one SQLite file: the search, and the finalists on new seeds."""

    def __init__(self, folder: Path, setup: Setup) -> None:
        self.folder, self.setup, self.space = folder, setup, setup.space
        self.sampler = ExpectedImprovement(self.space, setup.tuning)
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        with self.using():
            storage = open_storage(folder / DATABASE)
            self.search, self.finals = (
                optuna.create_study(
                    storage=storage,
                    sampler=self.sampler,
                    study_name=name,
                    direction="maximize",
                    load_if_exists=True,
                )
                for name in STUDY_NAMES
            )
            self._check_records()

    @contextmanager
    def using(self) -> Iterator[None]:
        """Turn the database's errors into one line."""
        try:
            yield
        except (DatabaseError, StorageInternalError, sqlite3.DatabaseError) as error:
            cause = getattr(error, "orig", None) or getattr(error.__cause__, "orig", error)
            raise StochError(f"cannot use {self.folder / DATABASE}: {cause}") from error

    def ended(self) -> list[tuple[FrozenTrial, Result]]:
        """Return the search's trials that have ended, in order."""
        trials = self.search.get_trials(deepcopy=False)
        return [(trial, result) for trial in trials if (result := result_of(trial))]

    def retrained(self) -> dict[int, dict[int, Result]]:
        """Return the finals so far, by the number of the trial and then by that of the new seed."""
        finals: dict[int, dict[int, Result]] = {}
        for final in self.finals.get_trials(deepcopy=False):
            if result := result_of(final):
                number, seed = (int(final.user_attrs[key]) for key in ("trial", "seed"))
                finals.setdefault(number, {})[seed] = result
        return finals

    def record(self, trial: optuna.Trial, result: Result) -> None:
        """End a trial of the search. Its result is safe after the first write."""
        trial.set_user_attr("result", result.model_dump(mode="json"))
        self._tell(trial.number, result)

    def record_final(self, number: int, seed: int, result: Result) -> None:
        """Add a finalist's result on a new seed."""
        notes = {"trial": number, "seed": seed, "result": result.model_dump(mode="json")}
        score = result.scores[-1][1] if result.scores else None
        state = TrialState.FAIL if score is None else TrialState.COMPLETE
        self.finals.add_trial(optuna.create_trial(state=state, value=score, user_attrs=notes))

    def recover(self) -> None:
        """Close the trials that were running when the study stopped, and queue them again."""
        for trial in self.search.get_trials(states=[TrialState.RUNNING]):
            if result := result_of(trial):
                self._tell(trial.number, result)
                continue
            self.search.tell(trial.number, state=TrialState.FAIL)
            if trial.params.keys() == self.space.present.keys():
                self.search.enqueue_trial(trial.params)
        if not self.ended() and not self.search.get_trials(states=[TrialState.WAITING]):
            self.search.enqueue_trial(self.space.present)

    def _check_records(self) -> None:
        """Decode every trial now, so that a damaged one is reported before any work starts."""
        try:
            for trial, _ in self.ended():
                if trial.params.keys() != self.space.present.keys():
                    raise ValueError(f"trial {trial.number} has other parameters than the search")
            self.retrained()
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f"{type(error).__name__}: {' '.join(str(error).split()):.120}"
            raise StochError(
                f"{self.folder / DATABASE} has a damaged trial record ({cause}); restore a copy of"
                " it, or start another study"
            ) from error

    def _tell(self, number: int, result: Result) -> None:
        if not result.scores:
            self.search.tell(number, state=TrialState.FAIL)
        elif result.ending is Ending.HOPELESS:
            self.search.tell(number, state=TrialState.PRUNED)
        else:
            self.search.tell(number, result.scores[-1][1])
