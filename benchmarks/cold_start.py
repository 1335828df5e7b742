"""`python -m benchmarks.cold_start`: each whole command, small and ten times as large."""

import os
import shlex
import subprocess
import sys
import time

import typer

from stoch_description.files import scratch_folder

FILES = {
    "robots.yaml": "learner: {n_envs: 5120}",
    "window.yaml": "learner: {memory: {window: 160}}",
    "brief.yaml": "{steps: 1500, finalists: 1, new_seeds: 1, walks: 1, duration: 1}",
}
COMMANDS = """
--help
describe robot
describe velocity
doctor --emulate
sim --headless --duration 0.01
sim --fast --cmd 0.3 0 0.3 --duration 6 --record short
sim --fast --cmd 0.3 0 0.3 --duration 60 --record long
replay short --verify
replay long --verify
report short
report long
evaluate velocity --duration 6
evaluate velocity --duration 60
train velocity --steps 122880 --out few
train velocity --steps 122880 --out many --config robots.yaml
report few
train biped --steps 30720 --network attention --out narrow
train biped --steps 30720 --network attention --out wide --config window.yaml
compare biped --steps 3200 --network mlp --seeds 1 --out one
compare biped --steps 3200 --network mlp --seeds 10 --out ten
tune trajectory --config brief.yaml --trials 3 --study small
tune trajectory --config brief.yaml --trials 30 --study large
report small
report large
"""


def main(starting_with: str = "") -> None:
    """Print each command's wall time, and the peak memory of its first process."""
    folder = scratch_folder()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    for line in COMMANDS.strip().splitlines():
        if not line.startswith(starting_with):
            continue
        started = time.perf_counter()
        command = [sys.executable, "-m", "stoch_bringup", *shlex.split(line)]
        process = subprocess.Popen(
            command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        failed = "  FAILED" if status else ""
        seconds, memory = time.perf_counter() - started, usage.ru_maxrss / 1024
        print(f"{seconds:6.2f} s {memory:5.0f} MiB  stoch {line}{failed}", flush=True)


if __name__ == "__main__":
    typer.run(main)
