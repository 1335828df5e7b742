"""`stoch compare` and `stoch tune`, with real processes and tiny runs."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

TINY = "{learner: {n_envs: 8, n_steps: 8}}"
TUNING = f"{{train: {TINY}, steps: 64, walks: 1, duration: 1, finalists: 1, new_seeds: 1}}"


def test_a_killed_study_loses_no_trial_and_leaves_no_process(
    start, stoch, wait_for, wait_for_exit, tmp_path
):
    Path("tuning.yaml").write_text(TUNING)
    options = ("--study", "my <b>study", "--jobs", 1, "--trials", 3)
    process = start("stoch", "tune", "biped", "--config", "tuning.yaml", *options)
    wait_for(process.stderr, "trial 0: done")
    children = psutil.Process(process.pid).children()
    process.kill()
    wait_for_exit(children)

    assert "another task, biped" in stoch("tune", "velocity", *options).stderr
    again = stoch("tune", "biped", "--json", *options)
    assert (again.returncode, "trial 0:" in again.stderr) == (0, False), again.stderr
    assert len(re.findall(r"trial \d+: ", again.stderr)) == 2
    assert len(json.loads(again.stdout)["finalists"]) == 2
    assert stoch("report", "my <b>study").returncode == 0
    page = (tmp_path / "my <b>study" / "report.html").read_text()
    titles = ["Best score so far", "Importance", "The surrogate", "Before and after"]
    assert (re.findall('<img alt="(.*?)"', page), "<b>" in page) == (titles, False)


def test_a_comparison_does_only_what_remains(stoch, tmp_path):
    Path("tiny.yaml").write_text(TINY)
    options = ("compare", "biped", "--config", "tiny.yaml", "--out", "c", "--seeds", 1, "--json")
    first = stoch(*options, "--steps", 64, "--network", "lstm")
    assert (first.returncode, first.stderr) == (0, "")
    trained = (tmp_path / "c/lstm/seed_0/policy.onnx").stat().st_mtime_ns
    both = json.loads(
        stoch(*options, "--steps", 64, "--network", "LSTM", "--network", "mlp").stdout
    )
    assert (list(both), both["lstm"]) == (["lstm", "mlp"], json.loads(first.stdout)["lstm"])
    assert both["mlp"]["slope"] == [None]
    assert (tmp_path / "c/lstm/seed_0/policy.onnx").stat().st_mtime_ns == trained
    assert (tmp_path / "c/curves.png").exists()
    assert "other settings" in stoch(*options, "--steps", 128).stderr


def test_a_study_on_two_ray_nodes_outlives_one_of_them(tmp_path):
    # Ray probes cloud metadata addresses even with its usage reports off. In a network namespace of
    # its own there is only loopback; in a process namespace nothing outlives the test.
    alone = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]
    if subprocess.run([*alone, "true"], capture_output=True).returncode:
        pytest.skip("this system allows no namespaces, which keep Ray on loopback")
    Path("tuning.yaml").write_text(TUNING)
    scene = subprocess.run([*alone, sys.executable, __file__], capture_output=True, text=True)
    assert scene.returncode == 0, scene.stderr
    assert re.findall(r"trial (\d): done", scene.stderr) in (["0", "1"], ["1", "0"])
    assert (tmp_path / "study/best.yaml").exists()


def tune_on_ray_and_kill_a_node():
    import fcntl
    import socket
    import struct
    import tempfile

    set_flags, up = 0x8914, 1
    fcntl.ioctl(socket.socket(), set_flags, struct.pack("16sH14x", b"lo", up))
    os.environ |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    os.environ |= {"RAY_health_check_period_ms": "500", "RAY_health_check_initial_delay_ms": "0"}
    from ray.cluster_utils import Cluster

    study = Path.cwd()
    with tempfile.TemporaryDirectory() as elsewhere:
        os.chdir(elsewhere)
        os.environ |= {"HOME": elsewhere, "RAY_TMPDIR": elsewhere}
        size = {"num_cpus": 1, "object_store_memory": 80 * 2**20, "include_dashboard": False}
        cluster = Cluster(initialize_head=True, head_node_args=size)
        second = cluster.add_node(**size)
        command = [
            sys.executable,
            "-m",
            "stoch_bringup",
            "tune",
            "biped",
            "--config",
            "tuning.yaml",
        ]
        command += ["--study", "study", "--trials", "2", "--ray", cluster.address]
        tune = subprocess.Popen(command, cwd=study)
        raylet = psutil.Process(second.all_processes["raylet"][0].process.pid)
        while not (busy := [p for p in raylet.children() if p.name().startswith("ray::run")]):
            assert tune.poll() is None, "the second node never ran a trial"
            time.sleep(0.02)
        for process in (raylet, *busy):
            process.send_signal(signal.SIGKILL)
        return tune.wait()


if __name__ == "__main__":
    sys.exit(tune_on_ray_and_kill_a_node())
