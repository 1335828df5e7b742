"""A training run on disk."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stoch_description.biped import AnyRobot
from stoch_description.errors import StochError
from stoch_description.files import claimed, write_file, writing
from stoch_rl.policy_info import TaskName
from stoch_rl.tasks.catalogue import RunSettings, settings_for
from stoch_rl.training import checkpoints


class RunFolder:
    """Settings, robot, checkpoints, logs, plots and the policy of one run."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.policy = path / "policy.onnx"
        self.tensorboard = path / "tensorboard"
        self._settings, self._robot = path / "settings.yaml", path / "robot.yaml"
        self._checkpoints = path / "checkpoints"
        self._beginning = path / ".beginning"
        """Says that the files beside it are ours, until settings.yaml does."""

    @contextmanager
    def claim(self, resume: bool) -> Iterator[None]:
        """Keep other processes out of the folder, which must be empty unless the run resumes."""
        with claimed(self.path):
            unborn = self._beginning.exists() and not self.begun
            if not resume and not unborn and any(self.path.iterdir()):
                cure = "add --resume, or choose" if self.begun else "choose"
                raise StochError(f"{self.path} is not empty: {cure} another --out")
            if unborn:
                shutil.rmtree(self._checkpoints, ignore_errors=True)
            yield

    def check_available(self, resume: bool) -> None:
        """Raise what `claim` would for an existing path, without creating a missing one."""
        if self.path.exists():
            with self.claim(resume):
                pass

    @property
    def begun(self) -> bool:
        """Whether the folder holds a run."""
        return self._settings.is_file()

    @property
    def saved_steps(self) -> int:
        """The steps of the newest checkpoint."""
        paths = checkpoints.list_checkpoints(self._checkpoints)
        return int(paths[-1].stem.removeprefix("step_")) if paths else 0

    def write_setup(
        self, robot: AnyRobot, settings: RunSettings, first: dict[str, Any] | None = None
    ) -> None:
        """Record what is being trained, and any checkpoint that it begins from."""
        with writing(self.path):
            self._beginning.touch()
            self._checkpoints.mkdir(exist_ok=True)
        if first:
            self.write_checkpoint(first)
        write_file(self._robot, robot.to_yaml())
        write_file(self._settings, settings.to_yaml())
        self._beginning.unlink()

    def remove_setup(self) -> None:
        """Empty the directory of a new run that failed before its first update."""
        with writing(self.path):
            self._beginning.touch()
            self._settings.unlink()
            self._robot.unlink()
            for directory in (self._checkpoints, self.tensorboard):
                shutil.rmtree(directory, ignore_errors=True)
            self._beginning.unlink()

    def read_setup(self, task: str) -> tuple[AnyRobot, RunSettings]:
        """Return what `write_setup` recorded."""
        if not self.begun:
            raise StochError(f"{self.path} holds no run to resume")
        robot = TaskName.named(task).load_robot(self._robot)
        return robot, settings_for(task, robot).load(self._settings)

    def write_checkpoint(self, state: dict[str, Any]) -> None:
        """Add a checkpoint of tensors and plain values, and drop the oldest."""
        checkpoints.write_checkpoint(self._checkpoints, state)

    def read_checkpoint(self) -> dict[str, Any] | None:
        """Return the newest intact checkpoint, if there is any checkpoint."""
        return checkpoints.read_latest_checkpoint(self._checkpoints)
