"""Results on standard output, and progress on standard error."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn

from stoch_description.errors import StochError
from stoch_description.files import check_writable

UNITS = {
    "sim_time": "s",
    "wall_time": "s",
    "distance": "m",
    "lateral_drift": "m",
    "mean_velocity": "m/s, m/s, rad/s",
    "foot_clearance": "m",
    "foot_slip": "m/s",
    "rms_torque": "N m",
    "attitude_error": "rad",
    "estimated_distance": "m",
}


def progress_bar(transient: bool = True) -> Progress:
    """Return a progress bar, to be used as a context manager."""
    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    console = Console(stderr=True)
    quiet = transient and not console.is_terminal
    return Progress(
        *columns, console=console, transient=transient, refresh_per_second=2, disable=quiet
    )


def check_output(path: Path, option: str, *suffixes: str) -> None:
    """Refuse a file that could not be written, before the work that it is for."""
    if path.suffix.lower() not in suffixes or not path.parent.is_dir():
        kinds = " or ".join(suffixes)
        raise StochError(f"{option} needs a {kinds} file in a folder that exists, not {path}")
    check_writable(path)


def print_result(result: Mapping[str, Any], as_json: bool) -> None:
    """Print a walk's figures."""
    if as_json:
        print(json.dumps(result, allow_nan=False))
        return
    for name, value in in_words(result):
        print(f"{name:20}{value}")


def in_words(result: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the name of each of a walk's figures, and its value with its unit."""
    for name, value in result.items():
        unit = "" if value is None else UNITS.get(name, "")
        yield name.replace("_", " "), f"{_text(value)} {unit}".rstrip()


def _text(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value is None else f"{value:z.3f}"
