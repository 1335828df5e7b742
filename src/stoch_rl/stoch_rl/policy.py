"""A policy file: one ONNX graph that describes itself. Loading it runs no pickle and no torch."""

import copy
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import numpy as np
import onnxruntime

from stoch_description.arrays import Floats
from stoch_description.biped import AnyRobot
from stoch_description.errors import StochError
from stoch_description.files import read_file
from stoch_rl.policy_file import verify_checksum
from stoch_rl.policy_info import METADATA_KEY, PolicyInfo, make_deployed_planner
from stoch_rl.robot_comparison import dump_robot

SHIPPED = Path(__file__).with_name("policies")
DEFAULT = "velocity"
MAX_FILE_BYTES = 256 * 1024 * 1024
"""The largest network that the training settings allow takes about 190 MiB."""

onnxruntime.disable_telemetry_events()


def policy_path(name: str | Path) -> Path:
    """Return the file for a shipped policy's name, a run folder or a file."""
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.onnx"))}
    if str(name).lower() in shipped:
        return shipped[str(name).lower()]
    path = Path(name).expanduser()
    if not path.exists():
        raise StochError(f"'{name}' is neither a file nor a shipped policy ({', '.join(shipped)})")
    return path / "policy.onnx" if path.is_dir() else path


def find_run_robot(name: str | Path) -> Path | None:
    """Return the robot file of the training run that holds a policy, if one does."""
    directory = policy_path(name).parent
    path = directory / "robot.yaml"
    return path if path.is_file() and (directory / "settings.yaml").is_file() else None


def read_info(name: str | Path) -> PolicyInfo:
    """Return what a policy says about itself, without checking it against a robot."""
    path = policy_path(name)
    content = read_file(path, MAX_FILE_BYTES)
    with _naming(path):
        return _open(content)[1]


class Policy:
    """A policy that has been checked against the robot that it is to drive."""

    def __init__(self, name: str | Path, robot: AnyRobot) -> None:
        self.path = policy_path(name)
        self.content = read_file(self.path, MAX_FILE_BYTES)
        with _naming(self.path):
            self._session, self.info = _open(self.content)
            if self.info.robot is None and (robot_file := find_run_robot(name)):
                self._adopt_run_robot(robot_file)
            self._check(robot)

    @property
    def standard_command(self) -> Floats:
        """The command that policies are scored at: half the trained range, or their one speed."""
        if self.abilities.fixed_speed:
            return np.array([self.abilities.commands.forward, 0.0, 0.0])
        return np.array([self.info.commands.forward / 2, 0.0, 0.0])

    def correct_command(self, velocity: Floats, gait: str) -> Floats:
        """Return the command, (n, 3), for which the network was measured to make `velocity`."""
        info = self.info
        if not (info.steering and info.calibration and info.calibration.gaits):
            return velocity
        command = info.calibration.gaits[gait].invert(velocity)
        return info.steering.commands.fit(command, info.steering.gaits[gait].reach)

    def copy_without_calibration(self) -> Self:
        """Return this policy as it was trained: with its whole range, and no correction."""
        policy = copy.copy(self)
        policy.info = self.info.model_copy(update={"calibration": None})
        policy.abilities = policy.info.build_abilities(self._planner)
        return policy

    def blank_memory(self, n: int) -> Floats:
        """Return the memory of `n` robots that have not yet walked. It is all zeros."""
        return np.zeros((n, self.info.memory), dtype=np.float32)

    def act(self, observation: Floats, memory: Floats | None = None) -> Floats:
        """Return the actions, in [-1, 1], for observations (n, size), and update `memory`."""
        inputs: dict[str, Floats] = {"observation": observation.astype(np.float32)}
        if not self.info.memory:
            action = self._session.run(None, inputs)[0]
        elif memory is None:
            raise StochError("this network needs a memory: pass what `blank_memory` returns")
        else:
            outputs = ["action", "next_memory"]
            action, memory[:] = self._session.run(outputs, inputs | {"memory": memory})
        if not np.isfinite(action).all():
            raise StochError("the network's action is not a finite number")
        return np.clip(action.astype(float), -1.0, 1.0)

    def _adopt_run_robot(self, robot_file: Path) -> None:
        """Take the training robot from the run, for a policy file that does not store it."""
        with suppress(StochError):  # It only makes messages more exact.
            trained = self.info.task.load_robot(robot_file)
            if trained.geometry_digest == self.info.geometry:
                self.info = self.info.model_copy(update={"robot": dump_robot(trained)})

    def _check(self, robot: AnyRobot) -> None:
        self.info.check(robot)
        planner = make_deployed_planner(robot, self.info.planner, 1)
        self._planner = planner
        size = sum(planner.layout.values())
        ports = [*self._session.get_inputs(), *self._session.get_outputs()]
        found = {port.name: port.shape[1:] for port in ports}
        needed = {"observation": [size], "action": [planner.action_size]}
        if self.info.memory:
            needed["memory"] = needed["next_memory"] = [self.info.memory]
        if found != needed:
            raise StochError(f"its graph has the ports {found}, but its task needs {needed}")
        self.abilities = self.info.build_abilities(planner)
        # The first call is slow: make it before the loop runs.
        self.act(np.zeros((1, size)), self.blank_memory(1))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except StochError as error:
        raise StochError(f"cannot use the policy {path}: {error}") from error


def _open(content: bytes) -> tuple[onnxruntime.InferenceSession, PolicyInfo]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        metadata = session.get_modelmeta().custom_metadata_map.get(METADATA_KEY)
        described = json.loads(metadata) if metadata else None
    except Exception as error:  # onnxruntime's errors have no base class of their own.
        raise StochError("it is damaged, truncated, or not an ONNX file") from error
    if not isinstance(described, dict):
        raise StochError(
            "it has no Stoch metadata: it is damaged, truncated, or not from `stoch train`"
        )
    if described.get("format") != 1:
        raise StochError(f"it has format {described.get('format')}; this version reads 1")
    if checksum := described.get("checksum"):
        verify_checksum(content, str(checksum))
    return session, PolicyInfo.parse(described, "its metadata")
