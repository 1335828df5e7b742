"""Checks of users' changes to training settings against the size of the robot.

They apply to new input only. A stored run or study is loaded without them.
"""

from collections.abc import Mapping
from math import pi, sqrt
from operator import attrgetter
from typing import Any

from stoch_description.biped import AnyRobot, Biped
from stoch_description.errors import StochError
from stoch_description.quantities import PlausibleRange
from stoch_gait.tally import G
from stoch_rl.tasks.randomisation import DISTURBANCE_UNITS, FACTOR_UNIT
from stoch_rl.tasks.settings import TaskSettings
from stoch_rl.tasks.trajectory import TrajectorySettings

MIN_SLOPE = 1.0
"""Degrees. Every slope up to the limit of 45° is less than this when written in radians."""
MAX_FRICTION = 5.0


def apply_overrides[T: TaskSettings](
    settings: T, overrides: Mapping[str, Any], robot: AnyRobot, source: object
) -> T:
    """Return `settings` with `overrides`, refusing a changed value that is implausible or inert."""
    changed = settings.updated(overrides, source)
    check_changed_values(settings, changed, robot, source)
    for name in DISTURBANCE_UNITS:
        old = getattr(settings.randomisation, name)
        new = getattr(changed.randomisation, name)
        for key, other_key in (("most", "share"), ("share", "most")):
            increased = getattr(new, key) > getattr(old, key)
            if increased and getattr(new, other_key) == getattr(old, other_key) == 0:
                raise StochError(
                    f"{source}: randomisation.{name}.{key} has no effect while its {other_key}"
                    f" is 0; set {other_key} too"
                )
    return changed


def check_changed_values(
    original: TaskSettings, changed: TaskSettings, robot: AnyRobot, source: object
) -> None:
    """Refuse a value of `changed` that differs from `original`'s and is implausible for `robot`."""
    for key, plausible_range in _compute_setting_ranges(robot, changed).items():
        value = attrgetter(key)(changed)
        if value != attrgetter(key)(original):
            plausible_range.check_value(key, value, source)


def compute_disturbance_ranges(robot: AnyRobot) -> dict[str, PlausibleRange]:
    """Return the plausible range of each key of `DISTURBANCE_UNITS`."""
    units = DISTURBANCE_UNITS
    return {
        "slope": PlausibleRange(units["slope"], minimum=MIN_SLOPE),
        "push": PlausibleRange(units["push"], 10 * G * robot.mass),
        "payload": PlausibleRange(units["payload"], 5 * robot.mass),
        "roughness": PlausibleRange(units["roughness"], _get_leg_length(robot) / 2),
    }


def _get_leg_length(robot: AnyRobot) -> float:
    return robot.stand_height if isinstance(robot, Biped) else robot.leg.workspace.max_length


def _compute_setting_ranges(robot: AnyRobot, settings: TaskSettings) -> dict[str, PlausibleRange]:
    """Return the plausible ranges of a task's settings, by dotted path."""
    leg_length = _get_leg_length(robot)
    full_leg = PlausibleRange("metres", leg_length)
    half_leg = PlausibleRange("metres", leg_length / 2)
    walking_speed = PlausibleRange("m/s", sqrt(G * leg_length))  # A Froude number of 1.
    randomisation = {
        **{f"{name}.most": bounds for name, bounds in compute_disturbance_ranges(robot).items()},
        "friction": PlausibleRange(FACTOR_UNIT, MAX_FRICTION / robot.foot_friction),
        "trunk_mass": PlausibleRange(FACTOR_UNIT, 3, minimum=0.2),
        "strength": PlausibleRange(FACTOR_UNIT, 2, minimum=0.2),
        "stiffness": PlausibleRange(FACTOR_UNIT, 10),
        "centre_of_mass": half_leg,
        "sensors.velocity_noise": walking_speed,
        "sensors.velocity_bias": walking_speed,
        "sensors.height_noise": half_leg,
    }
    ranges = {f"randomisation.{key}": bounds for key, bounds in randomisation.items()}
    if isinstance(robot, Biped):
        lengths = ("lift", "crouch", "ahead", "half_width", "sway")
        return ranges | {
            **{f"planner.gait.{name}": half_leg for name in lengths},
            "planner.gait.speed": walking_speed,
            "planner.action_scale": PlausibleRange("radians", pi),
        }
    if isinstance(settings, TrajectorySettings):
        return ranges | {
            "planner.w_offset": PlausibleRange("metres", 2 * leg_length),
            "planner.w_unit": half_leg,
            "planner.alpha_unit": PlausibleRange("radians", pi / 2),
            "start_off_line": PlausibleRange("leg lengths", 10),
        }
    foot_speed = PlausibleRange("m/s", 2 * robot.motor.no_load_speed * leg_length)
    return ranges | {
        **{f"planner.commands.{name}": foot_speed for name in ("forward", "backward", "sideways")},
        "planner.rate": PlausibleRange("Hz", robot.rate),
        "planner.lift": half_leg,
        "planner.brace": full_leg,
        "planner.correction": full_leg,
        "planner.smoothing": PlausibleRange("seconds", 1),
    }
