"""The parameters in which a robot differs from the one that a policy was trained for."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from stoch_description.biped import AnyRobot

DYNAMICS = re.compile(r"(^|\.)(mass|masses|payload|motor|motors|pd|springs)(\.|$)")
"""The keys of masses and motors. A policy runs with other values, but may walk worse."""
INCIDENTAL = re.compile(r"^(name|rate|imu\..*|trunk\.size|leg\.sit|(leg\.)?foot_friction)$")
"""Keys that are neither dynamics nor geometry."""
MAX_LISTED = 6


def dump_robot(robot: AnyRobot) -> dict[str, Any]:
    """Return the robot file's values, without the path of a biped's MJCF."""
    return robot.model_dump(mode="json", exclude={"model"})


def describe_differences(trained: Mapping[str, Any], robot: AnyRobot, dynamics: bool) -> str:
    """List the `dynamics` parameters, or else the geometric ones, that differ from `trained`."""
    current = dict(_flatten(dump_robot(robot)))
    differences = [
        f"{key} is {current[key]}, not {value}"
        for key, value in _flatten(trained)
        if current.get(key, value) != value
        and bool(DYNAMICS.search(key)) == dynamics
        and not INCIDENTAL.match(key)
    ]
    if len(differences) > MAX_LISTED:
        differences[MAX_LISTED:] = [f"and {len(differences) - MAX_LISTED} more"]
    return "; ".join(differences)


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
