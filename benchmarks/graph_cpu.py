"""Processor time a tick, of the loop's seven processes. Ours includes MuJoCo and the policy."""

from benchmarks.empty_nodes import WIRING
from benchmarks.running_graph import empty_commands, our_commands, running

UNIT, MORE_IS_BETTER = "µs", False
SECONDS = 10


def ours(seed: int) -> float:
    """Return the time of the real nodes."""
    return _time(our_commands())


def baseline(seed: int) -> float:
    """Return the time of empty ones."""
    return _time(empty_commands(WIRING))


def _time(commands: list[list[str]]) -> float:
    with running(commands) as watch:
        stretch = watch(SECONDS)
    return 1e6 * stretch.processor_time / stretch.ticks
