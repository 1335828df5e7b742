"""`python -m benchmarks.endurance`: the launch file's graph in real time, minute by minute."""

import typer

from benchmarks.running_graph import Stretch, our_commands, running

LATENESS = (("pd_tracker", "misses"), ("mujoco_sim", "waits"), ("mujoco_sim", "late_commands"))


def main(minutes: int = 10) -> None:
    """Count the ticks whose target or command came late, and follow the graph's memory."""
    with running(our_commands(recorder=True)) as watch:
        first = watch(2)
        for minute in range(1, minutes + 1):
            last = watch(60)
            ticks = _count(last, "mujoco_sim", "ticks") - _count(first, "mujoco_sim", "ticks")
            late = _late(last) - _late(first)
            print(
                f"minute {minute}: {late} late of {ticks} ticks ({late / ticks:.3%}),"
                f" {last.memory / 2**20:.1f} MiB, {last.counts['supervisor']['mode']}"
            )


def _late(stretch: Stretch) -> int:
    return sum(_count(stretch, node, key) for node, key in LATENESS)


def _count(stretch: Stretch, node: str, key: str) -> int:
    return int(stretch.counts[node].get(key, 0))


if __name__ == "__main__":
    typer.run(main)
