"""Live plots of the last few seconds."""

from collections import deque
from collections.abc import Sequence

import numpy as np
import viser
from viser import uplot

SPAN = 10.0
PLOTS = {
    "Forward speed (m/s)": ("commanded", "estimated"),
    "Turning (rad/s)": ("commanded", "estimated"),
    "Tilt (°)": ("roll", "pitch"),
}
STROKES = ("#1ab240", "#1a73e6")


class Plots:
    """Time runs up to 0, which is now."""

    def __init__(self, gui: viser.GuiApi) -> None:
        self._rows: deque[Sequence[float]] = deque(maxlen=1000)
        with gui.add_folder("Plots"):
            self._plots = [_add_plot(gui, title, labels) for title, labels in PLOTS.items()]

    def add(self, time: float, values: Sequence[float]) -> None:
        """Add a value for each line of `PLOTS`, at a time on the plant's clock."""
        if self._rows and time < self._rows[-1][0]:
            self._rows.clear()  # A replay has begun again.
        if not self._rows or time > self._rows[-1][0]:
            self._rows.append((time, *values))
        while time - self._rows[0][0] > SPAN:
            self._rows.popleft()

    def draw(self) -> None:
        """Send the lines to the page."""
        if self._rows:
            times, *lines = np.array(self._rows).T
            for i, plot in enumerate(self._plots):
                plot.data = (times - times[-1], *lines[2 * i : 2 * i + 2])


def _add_plot(gui: viser.GuiApi, title: str, labels: Sequence[str]) -> viser.GuiUplotHandle:
    lines = [
        uplot.Series(label=label, stroke=stroke, width=1.5)
        for label, stroke in zip(labels, STROKES, strict=True)
    ]
    return gui.add_uplot(
        (np.array([-SPAN, 0.0]), np.zeros(2), np.zeros(2)),
        (uplot.Series(label="s"), *lines),
        title=title,
        scales={"x": uplot.Scale(time=False, range=(-SPAN, 0.0))},
        legend=uplot.Legend(live=False),
        height=130,
    )
