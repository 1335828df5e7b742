"""The settings of a study."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from stoch_bayes.measures import Measure
from stoch_bayes.space import MAX_SEARCHED, Bounds, Space
from stoch_description.biped import AnyRobot
from stoch_description.errors import StochError
from stoch_description.quantities import NonNegative, Positive, Seconds, ZeroIfNull
from stoch_description.settings import Choice, NullableSettings, NullMeans, spelling
from stoch_description.yaml_file import read_overrides
from stoch_rl.policy_info import TaskName
from stoch_rl.tasks.catalogue import PRESETS, RunSettings, settings_for
from stoch_rl.tasks.plausibility import (
    apply_overrides,
    check_changed_values,
    compute_disturbance_ranges,
)
from stoch_rl.tasks.settings import Scale
from stoch_sim.conditions import Conditions

Few = Annotated[int, Field(ge=1, le=20)]


class Sampler(Choice):
    """How the next trial is chosen."""

    BAYES = "bayes"
    RANDOM = "random"


class Tuning(NullableSettings):
    """Everything but the task and the robot that decides a study."""

    format: Literal[1] = 1
    seed: Annotated[int, Field(ge=0, lt=20_000)] = 0
    preset: str = "default"
    train: Annotated[dict[str, Any], NullMeans({})] = Field(default_factory=dict)
    """Changes to the preset, as in a file for `stoch train --config`. The search starts there."""
    search: Annotated[dict[str, Bounds], Field(min_length=1, max_length=MAX_SEARCHED)]
    sum_to_one: Annotated[tuple[str, ...], NullMeans(())] = ()

    steps: Annotated[int, Field(ge=1, le=10**9)]
    """For each trial. The curriculum shrinks with them."""
    time_limit: Positive = 600.0
    """Seconds, after which a trial stops training and is scored as it is."""
    stop_below: Annotated[float, Field(ge=0, lt=1), ZeroIfNull] = 0.3
    """A trial stops part of the way if it is worse than all but this share of those before it."""

    measure: Measure
    conditions: Annotated[tuple[Conditions, ...], Field(min_length=1, max_length=32)] = (
        Conditions(),
    )
    walks: Few = 4
    """For each condition and command."""
    duration: Annotated[float, Field(ge=1, le=200), Seconds] = 8.0

    sampler: Sampler = Sampler.BAYES
    first_trials: Few = 5
    """The present weights, and then points spread evenly, before the surrogate chooses."""
    xi: Annotated[NonNegative, ZeroIfNull] = 0.01
    """The margin ξ of Expected Improvement, in standard deviations of the scores."""
    finalists: Few = 3
    new_seeds: Few = 3
    """On which each finalist, and the present weights, are trained again."""

    def start(self, task: TaskName, robot: AnyRobot) -> RunSettings:
        """Return the settings that the search starts from."""
        if self.preset.lower() not in PRESETS[task]:
            raise StochError(f"preset '{self.preset}' is not one of: {', '.join(PRESETS[task])}")
        return apply_overrides(settings_for(task, robot, self.preset), self.train, robot, "train")


def default(task: TaskName, robot: AnyRobot) -> Tuning:
    """Return a search of the task's main weights."""
    scale, weights = Scale.of(robot), settings_for(task, robot).reward.model_dump()

    def around(name: str, factor: float) -> Bounds:
        return Bounds(low=weights[name] / factor, high=weights[name] * factor, log=True)

    match task:
        case TaskName.TRAJECTORY:
            search = {"distance": around("distance", 5), "energy": around("energy", 10)}
            most = {"imitation": 2, "fall": 12, "offset": 1.5 / scale.length, "heading": 1.5}
            search |= {name: Bounds(low=0, high=high) for name, high in most.items()}
            return Tuning(search=search, steps=15_000, measure=Measure.SPEED)
        case TaskName.VELOCITY:
            names = ("tracking", "lag", "clearance", "saturation", "correction", "fall")
            search = {name: around(name, 4) for name in names}
            return Tuning(search=search, steps=600_000, measure=Measure.TRACKING, walks=1)
        case TaskName.BIPED:
            terms = ("joint", "centroid", "orientation", "spring")
            return Tuning(
                search={name: Bounds(low=0.01, high=0.97, log=True) for name in terms},
                sum_to_one=terms,
                steps=600_000,
                measure=Measure.TRACKING,
                conditions=(
                    *(Conditions(slope=slope) for slope in (0, 8, -8)),
                    Conditions(push=20 * scale.mass),
                ),
                duration=12,
            )


def read_tuning(task: TaskName, robot: AnyRobot, path: Path) -> Tuning:
    """Return the default with a file's settings on top. Its `search` replaces the default's."""
    changes, base = read_overrides(path), default(task, robot)
    if "search" in map(spelling, changes):
        base = base.model_copy(update={"search": {}, "sum_to_one": ()})
    tuning = base.updated(changes, path)
    _check_plausibility(tuning, tuning.start(task, robot), robot, path)
    return tuning


def _check_plausibility(tuning: Tuning, start: RunSettings, robot: AnyRobot, path: Path) -> None:
    """Refuse `conditions` and `search` bounds that are implausible for `robot`."""
    for name, plausible_range in compute_disturbance_ranges(robot).items():
        for index, conditions in enumerate(tuning.conditions):
            key = f"conditions.{index}.{name}"
            plausible_range.check_value(key, getattr(conditions, name), path)
    space = Space(start, tuning.search, tuning.sum_to_one)
    for name, bounds in space.bounds.items():
        for value in (bounds.low, bounds.high):
            check_changed_values(start, space.settings({name: value}), robot, f"{path}, search")
