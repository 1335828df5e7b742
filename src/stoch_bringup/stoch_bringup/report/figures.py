"""A report's pictures."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from stoch_bringup.report.measures import TIMING_EDGES, Histogram, Strides
from stoch_description.arrays import Floats
from stoch_description.robot import JOINTS, LEGS
from stoch_rl.pictures import save


def foot_paths(strides: Strides) -> Figure:
    """Each foot from the side, in the trunk's frame."""
    figure = _figure(4.4)
    for leg, axes in enumerate(figure.subplots(2, 2, sharey=True).flat):
        for label, feet in (("actual", strides.actual), ("desired", strides.desired)):
            axes.plot(*(100 * feet[:, leg, ::2].T), label=label, linewidth=1)
        axes.set_title(LEGS[leg], size=10)
        axes.set_aspect("equal")
    figure.supxlabel("x (cm)", size=10)
    figure.supylabel("z (cm)", size=10)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure


def footfalls(strides: Strides) -> Figure:
    """When each foot is on the ground."""
    figure = _figure(1.8)
    axes = figure.subplots()
    for leg, contact in enumerate(strides.contact.T):
        axes.fill_between(strides.times, leg - 0.35, leg + 0.35, where=contact, color="C0")
    axes.set(yticks=range(len(LEGS)), yticklabels=LEGS, xlabel="time (s)", ylim=(3.6, -0.6))
    return figure


def tracking(series: dict[str, Floats]) -> Figure:
    """The RMS of desired less measured angles, for each kind of motor."""
    figure = _figure(2.6)
    axes = figure.subplots()
    for joint in ("abduction", "hip", "knee"):
        axes.plot(series["time"], np.degrees(np.sqrt(series[joint])), label=joint, linewidth=1)
    axes.set(xlabel="time (s)", ylabel="RMS error (°)", ylim=(0, None))
    axes.legend(ncols=3)
    return figure


def speed(series: dict[str, Floats]) -> Figure:
    """The three velocities beside their commands."""
    figure = _figure(4.4)
    labels = {"vx": "forward (m/s)", "vy": "left (m/s)", "wz": "turning (rad/s)"}
    for axes, (name, label) in zip(figure.subplots(3, sharex=True), labels.items(), strict=True):
        axes.plot(series["time"], series[name], label="actual", linewidth=1)
        axes.plot(series["time"], series[f"{name}_wanted"], label="commanded", linewidth=1)
        axes.set(ylabel=label)
    figure.axes[0].legend(ncols=2)
    figure.axes[-1].set(xlabel="time (s)")
    return figure


def power(series: dict[str, Floats]) -> Figure:
    """The motors' positive mechanical power."""
    figure = _figure(2.2)
    axes = figure.subplots()
    axes.plot(series["time"], series["power"], linewidth=1)
    axes.set(xlabel="time (s)", ylabel="power (W)", ylim=(0, None))
    return figure


def timing(histograms: dict[str, Histogram], tick: float) -> Figure:
    """How long the parts of the loop took, beside its period."""
    figure = _figure(2.8)
    axes = figure.subplots()
    for label, histogram in histograms.items():
        axes.stairs(histogram.counts, 1000 * TIMING_EDGES, label=label, fill=True, alpha=0.7)
    axes.axvline(1000 * tick, color="black", linewidth=0.8, label="the loop's period")
    axes.set(xscale="log", yscale="log", xlabel="milliseconds", ylabel="ticks", ylim=(0.7, None))
    axes.legend(fontsize=8)
    return figure


def draw_commands(excerpt: list[tuple[float, Floats, Floats]], path: Path) -> None:
    """Draw recorded and recomputed desired angles, from rows of (time, then, now)."""
    figure = _figure(7)
    times = [row[0] for row in excerpt]
    for joint, axes in enumerate(figure.subplots(4, 3, sharex=True).flat):
        for column, label in ((1, "recorded"), (2, "now")):
            angles = [np.asarray(row[column])[joint] for row in excerpt]
            axes.plot(times, angles, label=label, linewidth=1)
        axes.set_title(JOINTS[joint], size=9)
    figure.supxlabel("time (s)", size=10)
    figure.supylabel("desired angle (rad)", size=10)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    save(figure, path)


def _figure(height: float) -> Figure:
    return Figure(figsize=(9, height), layout="constrained")
