"""The robustness table: the largest level of each disturbance that a policy holds.

A level is held when 9 of 10 seeds walk for the whole time without falling, at half or more of their
undisturbed speed. A row is the largest level held with every smaller one held too.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stoch_description.biped import AnyRobot, Biped
from stoch_description.robot import Actuator
from stoch_gait.tally import Score
from stoch_rl.evaluation import Progress, make_loop, walk
from stoch_rl.policy import Policy
from stoch_rl.tasks.settings import Scale
from stoch_sim.conditions import Conditions, Trial

FIRST_SEED = 1000
SEED_COUNT = 10
NEEDED = 9
DURATION, QUICK_DURATION = 200.0, 20.0
LEVELS_AT_ONCE = 3
"""For each row. More fill the batch better, but waste more work past the row's first failure."""


class Row(NamedTuple):
    """A disturbance, and its levels from the mildest on."""

    condition: str
    unit: str
    levels: list[float]

    def cases(self, level: float) -> list[Conditions]:
        """Return the conditions that must all be held at a level."""
        signs = (1, -1) if self.condition == "slope" else (1,)
        return [Conditions.model_validate({self.condition: sign * level}) for sign in signs]


def rows(robot: AnyRobot) -> dict[str, Row]:
    """Return the table's rows, with levels that suit the robot's size."""
    scale, friction = Scale.of(robot), robot.foot_friction
    pushes, payload, bump = (20, 2, 0.01) if isinstance(robot, Biped) else (12, 1, 0.005)

    def steps(step: float, count: int) -> list[float]:
        return [float(f"{step * i:.3g}") for i in range(1, count + 1)]

    lower = [mu for mu in (1.5, 1, 0.7, 0.5, 0.4, 0.3, 0.25, 0.2, 0.15, 0.1) if mu < friction]
    higher = [mu for mu in (0.4, 0.7, 1, 1.25, 1.5, 2, 2.5, 3) if mu > friction]
    rolling = [float(f"{mm * scale.length / 1000:.3g}") for mm in (1, 2, 5, 10, 20, 50)]
    return {
        "slope": Row("slope", "°", steps(2, 18)),
        "push": Row("push", "N", steps(5 * scale.mass, pushes)),
        "payload": Row("payload", "kg", steps(payload * scale.mass, 12)),
        "roughness": Row("roughness", "m", steps(bump * scale.length, 12)),
        "friction_min": Row("friction", "", lower),
        "friction_max": Row("friction", "", higher),
        "rolling_friction": Row("rolling_friction", "m", rolling),
    }


def labels(robot: AnyRobot) -> dict[str, str]:
    """Return each row's name with its unit."""
    return {name: f"{name} ({row.unit})" if row.unit else name for name, row in rows(robot).items()}


def holds(scores: Sequence[Score], undisturbed: Sequence[Score]) -> bool:
    """Return whether one condition's seeds hold it."""
    passes = (
        not score.fell and 0 < calm.mean_velocity[0] / 2 <= score.mean_velocity[0]
        for score, calm in zip(scores, undisturbed, strict=True)
    )
    return sum(passes) >= NEEDED


def robustness(
    robot: AnyRobot,
    policy: Policy,
    duration: float = DURATION,
    actuator: Actuator | None = None,
    progress: Progress = lambda seconds: None,
    seed: int = 0,
) -> dict[str, float | None]:
    """Return each row's level; None throughout if the policy fails even undisturbed.

    Each `seed` selects ten trial seeds that no other does.
    """
    seeds = range(FIRST_SEED + SEED_COUNT * seed, FIRST_SEED + SEED_COUNT * (seed + 1))

    def run(cases: list[Conditions]) -> dict[Conditions, list[Score]]:
        scores: dict[Conditions, list[Score]] = {}
        # Rolling friction changes the contact model of a whole batch.
        for rolling in (False, True):
            batch = [case for case in cases if bool(case.rolling_friction) == rolling]
            if batch:
                trials = [Trial(case, trial_seed) for case in batch for trial_seed in seeds]
                loop = make_loop(robot, policy, trials, actuator)
                walked = iter(walk(loop, policy.standard_command, duration, progress=progress))
                scores |= {case: [next(walked) for _ in seeds] for case in batch}
        return scores

    table = rows(robot)
    undisturbed = run([Conditions()])[Conditions()]
    if not holds(undisturbed, undisturbed):
        return dict.fromkeys(table)
    held: dict[str, float | None] = {
        name: robot.foot_friction if row.condition == "friction" else 0.0
        for name, row in table.items()
    }
    for first in np.arange(0, max(len(row.levels) for row in table.values()), LEVELS_AT_ONCE):
        wave = {name: row.levels[first : first + LEVELS_AT_ONCE] for name, row in table.items()}
        scores = run([case for n in wave for level in wave[n] for case in table[n].cases(level)])
        for name, levels in wave.items():
            for level in levels:
                if not all(holds(scores[case], undisturbed) for case in table[name].cases(level)):
                    del table[name]
                    break
                held[name] = level
    return held
