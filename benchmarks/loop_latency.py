"""The 99th percentile of the time from sending `joint_states` to sending `joint_commands`.

Ours shares the cores with the rest of the graph. The baseline's relay has them to itself.
"""

import numpy as np

from benchmarks.running_graph import empty_commands, our_commands, running

UNIT, MORE_IS_BETTER = "µs", False
SECONDS = 15


def ours(seed: int) -> float:
    """Return the latency of `pd_tracker`."""
    return _latency(our_commands())


def baseline(seed: int) -> float:
    """Return the latency of an empty relay."""
    return _latency(empty_commands(["plant", "pd_tracker"]))


def _latency(commands: list[list[str]]) -> float:
    with running(commands) as watch:
        return 1e6 * float(np.percentile(watch(SECONDS).latencies, 99))
