"""Whoever stands beside the robot."""

from typing import Protocol

from stoch_description.arrays import Floats


class Operator(Protocol):
    """A person reads the texts. Emulated hands take the figures, which say the same."""

    def pose(self, text: str, angles: Floats, nose_up: float = 0.0) -> None:
        """Return once the limp legs are held at `angles`, (4, 3), and the trunk is pitched so."""

    def agrees(self, question: str) -> bool:
        """Let go of the robot, and answer."""

    def measure(self, text: str, leg: int, expected: float) -> float:
        """Return a leg's length from hip pivot to foot, in metres."""

    def wait(self, seconds: float) -> None:
        """Let time pass."""
