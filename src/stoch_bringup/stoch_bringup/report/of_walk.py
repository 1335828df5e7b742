"""The parts of a page that describe a quadruped's walk."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from stoch_bringup.report import figures
from stoch_bringup.report.measures import Measures
from stoch_bringup.report.page import Page, picture, table


class Subject(NamedTuple):
    """A walk that has been measured."""

    name: str
    measures: Measures
    notes: list[str]
    settings: dict[str, Any]

    def page(self) -> Page:
        """Return its report."""
        return Page(self.name, self.notes, walk_parts(self.measures), self.settings)


def walk_parts(measures: Measures) -> list[str]:
    """Return the summary, the pictures and the modes."""
    return [
        table("Summary", _summary(measures)),
        *(picture(*drawn) for drawn in _drawn(measures)),
        table("Modes", ((f"{time:.2f} s", mode) for time, mode in measures.events)),
    ]


def _summary(measures: Measures) -> Iterable[tuple[str, str]]:
    yield "Length", f"{measures.duration:.1f} s"
    yield "Walked", f"{measures.path:.2f} m in {measures.walked_time:.1f} s"
    if (error := measures.tracking_error) is not None:
        yield "Mean speed", f"{measures.path / measures.walked_time:.3f} m/s"
        yield "Tracking error", f"{np.degrees(error):.1f}° RMS"
    if (cost := measures.cost_of_transport) is not None:
        yield "Cost of transport", f"{cost:.2f}"
    for what, histogram in measures.timings.items():
        median, high, longest = (1000 * histogram.quantile(part) for part in (0.5, 0.99, 1))
        spread = f"median {median:.2f} ms, 99% within {high:.2f} ms, longest {longest:.1f} ms"
        yield what[0].upper() + what[1:], spread


def _drawn(measures: Measures) -> Iterable[tuple[str, str, Figure]]:
    series, strides = measures.series, measures.strides
    yield "Speed", "In the frame of the robot's heading.", figures.speed(series)
    if strides:
        span = (
            f"The fastest stretch of walking, {strides.times[0]:.1f} to {strides.times[-1]:.1f} s."
        )
        yield "Foot paths", span, figures.foot_paths(strides)
        how = "From the legs' angles and the trunk's attitude: the feet have no switches."
        yield "Footfalls", how, figures.footfalls(strides)
    yield "Tracking error", "Desired less measured angles.", figures.tracking(series)
    source = "the simulation's true torque" if measures.has_true_power else "the motors' model"
    how = f"Positive work per weight and distance travelled, from {source}."
    yield "Cost of transport", how, figures.power(series)
    if measures.timings:
        drawn = figures.timing(measures.timings, measures.robot.tick)
        yield "Loop timing", "On the wall clock.", drawn
