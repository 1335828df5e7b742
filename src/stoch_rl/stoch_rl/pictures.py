"""Matplotlib's figures as PNG."""

import io
from pathlib import Path

from matplotlib.figure import Figure

from stoch_description.files import write_file


def png(figure: Figure) -> bytes:
    """Return a figure as a file's content."""
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=120)
    return image.getvalue()


def save(figure: Figure, path: Path) -> None:
    """Write a figure."""
    write_file(path, png(figure))
