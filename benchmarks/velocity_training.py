"""Seconds of training until a policy follows commands within 0.05 m/s and 0.1 rad/s.

Every so often the clock stops, and the policy trots on the full model, through the estimator, for
20 s at each command. A learner that has not met the targets by `MOST_STEPS` is charged only the
time so far, so the ratio is then a lower bound.
"""

import sys
import time

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback

from benchmarks import velocity_learners
from benchmarks.velocity_learners import ROBOT, SETTINGS, Learner
from stoch_description.files import scratch_folder
from stoch_rl.evaluation import make_loop, walk
from stoch_rl.policy import Policy
from stoch_rl.policy_info import Origin, PolicyInfo
from stoch_rl.training.export import export
from stoch_sim.conditions import Conditions, Trial

UNIT, MORE_IS_BETTER = "s", False
TARGETS = (0.05, 0.05, 0.1)
CHECK_EVERY, MOST_STEPS = 200_000, 1_600_000
COMMANDS = [
    *((vx, 0, 0) for vx in (-0.25, -0.1, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)),
    *((0, -0.15, 0), (0, 0.15, 0), (0, 0, -1), (0, 0, -0.3), (0, 0, 1)),
    *((0.3, 0.1, 0.5), (0.3, -0.15, 0), (0.35, 0, -1), (0.4, 0, 0.8)),
    *((-0.15, -0.1, 0.5), (0, 0.15, 1), (0.2, 0.15, -0.8)),
]


def tracking_error(policy: Policy) -> np.ndarray:
    """Return the largest error in mean vx, vy and wz. A fall is an infinite one."""
    commands = policy.abilities.fit(np.array(COMMANDS, dtype=float), "trot")
    trials = [Trial(Conditions(), 3000 + i) for i in range(len(commands))]
    walks = walk(make_loop(ROBOT, policy, trials), commands, 20)
    errors = np.abs(commands - [each.mean_velocity for each in walks])
    return np.where(any(each.fell for each in walks), np.inf, errors.max(axis=0))


class Examiner(BaseCallback):
    """Stops a learner once it meets the targets."""

    def __init__(self, learner: Learner) -> None:
        super().__init__()
        self._actor, self._file = learner.actor, scratch_folder() / "policy.onnx"
        self._info = PolicyInfo.of(ROBOT, SETTINGS.planner, Origin(command="benchmark"))
        self._due = CHECK_EVERY
        self.met, self.seconds = False, 0.0

    def _on_step(self) -> bool:
        if self.num_timesteps >= self._due:
            self._due += CHECK_EVERY
            started = time.perf_counter()
            export(self._actor, self._info, self._file)
            self.met = bool((tracking_error(Policy(self._file, ROBOT)) <= TARGETS).all())
            self.seconds += time.perf_counter() - started
        return not self.met and self.num_timesteps < MOST_STEPS


def ours(seed: int) -> float:
    """Return the time of `stoch train velocity`."""
    return _time(velocity_learners.ours(seed), "ours")


def baseline(seed: int) -> float:
    """Return the time of stock PPO on the full model."""
    return _time(velocity_learners.stock(seed), "the baseline")


def _time(learner: Learner, name: str) -> float:
    examiner, started = Examiner(learner), time.perf_counter()
    steps = learner.ppo.learn(SETTINGS.steps, examiner).num_timesteps
    seconds = time.perf_counter() - started - examiner.seconds
    verdict = "met" if examiner.met else "had not met"
    print(f"{name} {verdict} the targets after {steps:,} steps, {seconds:.0f} s", file=sys.stderr)
    return seconds
