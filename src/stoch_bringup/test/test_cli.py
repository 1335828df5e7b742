import json
import os
import pty
import signal
import subprocess
import sys
import termios
import time

import pytest

from stoch_rl.policy import Policy

KEYS = {"fell", "sim_time", "wall_time", "distance", "lateral_drift", "mean_velocity"}
KEYS |= {"cost_of_transport"}


def result(process):
    assert process.returncode == 0, process.stderr
    figures = json.loads(process.stdout.splitlines()[-1])
    assert figures.keys() >= KEYS
    return {key: figures[key] for key in KEYS - {"wall_time"}}


def test_lockstep_repeats_exactly_and_scores_as_evaluate_does(stoch):
    options = ["--duration", 5, "--cmd", 0.3, -0.1, 0.2, "--push", 10, "--seed", 4, "--json"]
    first = result(stoch("sim", "--fast", *options))
    assert first == result(stoch("sim", "--fast", "--namespace", "left/dog", *options))
    assert first == result(stoch("evaluate", "velocity", *options))
    assert first != result(stoch("evaluate", "velocity", *options, "--seed", 5))
    assert (first["sim_time"], first["fell"]) == (5, False)


def test_a_fall_ends_the_walk_and_is_reported(stoch):
    figures = result(stoch("sim", "--fast", "--duration", 60, "--push", 150, "--json"))
    assert figures["fell"]
    assert figures["sim_time"] < 15


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_simulation_cleanly(start, wait_for, number):
    process = start("stoch", "sim", "--json")
    wait_for(process.stderr, "rising")
    process.send_signal(number)
    out, err = process.communicate()
    assert (process.returncode, "Traceback" in err) == (0, False)
    assert json.loads(out).keys() == KEYS


def test_keys_typed_in_the_terminal_drive_and_the_terminal_is_given_back(start, wait_for):
    keyboard, terminal = pty.openpty()
    before = termios.tcgetattr(terminal)
    process = start(
        "setsid", "--ctty", sys.executable, "-m", "stoch_bringup", "sim", stdin=terminal
    )
    wait_for(process.stderr, "standing")
    os.write(keyboard, b"\x1b[A\x1b[A")
    wait_for(process.stderr, "walking")
    assert termios.tcgetattr(terminal) != before
    os.write(keyboard, b"\x03")
    assert process.wait() == 0
    assert termios.tcgetattr(terminal) == before


def test_ctrl_c_keeps_a_training_run_and_resume_finishes_it(start, stoch, robot, tmp_path):
    process = start("stoch", "train", "trajectory", "--out", "my run", "--seed", 3)
    while not (tmp_path / "my run" / "tensorboard").exists():
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    out, _ = process.communicate()
    assert (process.returncode, "--out 'my run' --resume" in out) == (130, True)
    steps = Policy("my run", robot).info.origin.steps

    assert (
        "only --steps may"
        in stoch("train", "trajectory", "--out", "my run", "--resume", "--seed", 4).stderr
    )
    assert (
        stoch("train", "trajectory", "--out", "my run", "--resume", "--steps", steps + 1).returncode
        == 0
    )
    origin = Policy("my run", robot).info.origin
    assert (origin.seed, origin.steps) == (3, steps + 128 * 12)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("sim --policy gallop", "neither a file nor a shipped policy"),
        ("sim --robot nowhere.yaml", "cannot read nowhere.yaml"),
        ("sim --cmd nan 0 0", "cmd.0 is nan"),
        ("sim --duration -1", "duration is -1"),
        ("sim --gait hop", "no gait 'hop'"),
        ("sim --namespace 9", "namespace is '9'"),
        ("evaluate velocity --slope 90", "slope is 90"),
        ("evaluate velocity --robustness --push 5", "sets push itself"),
        ("train dance", "not one of: trajectory, velocity"),
        ("train velocity --config paper", "neither a file nor a preset"),
        ("train velocity --network tree", "'mlp', 'attention', 'lstm' or 'lstm-attention'"),
        ("train velocity --model cassie.xml", "--model is for the biped"),
        ("sim --policy biped", "it is for a biped"),
        ("robot --emulate --policy biped", "it is for a biped"),
        ("evaluate biped --cmd 1 0 0", "only straight on, at 0.6 m/s"),
        ("evaluate biped --model none.xml", "none.xml: No such file"),
        ("train velocity --resume", "no run to resume"),
        ("train velocity --device cuda:99", "cannot train on 'cuda:99'"),
        ("robot --hardware none.yaml", "there is no calibration at"),
        ("robot --slope 5", "slope: only with emulate"),
        ("replay nothing", "there is no bag at"),
        ("report . --out page.pdf", "needs a .html"),
        ("evaluate velocity --video a.avi", "needs a .mp4 or .gif"),
        ("calibrate --hardware h.yaml --bus none --imu none", "cannot open none"),
        ("describe sdf", "not one of"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(stoch, tmp_path, arguments, cause):
    process = stoch(*arguments.split())
    assert process.returncode == 1
    assert len(process.stderr.splitlines()) == 1
    assert cause in process.stderr
    assert not list(tmp_path.iterdir())


def test_output_is_utf_8_in_any_locale(stoch, tmp_path, robot):
    (tmp_path / "r.yaml").write_bytes(robot.updated({"name": "Zoë"}, "test").to_yaml())
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    assert "Zoë" in stoch("describe", "urdf", "--robot", "r.yaml", env=ascii_only).stdout


def test_described_settings_are_accepted_back(stoch, tmp_path, robot):
    from stoch_description.robot import load_robot
    from stoch_rl.tasks.catalogue import settings_for

    for what in ("robot", "velocity"):
        (tmp_path / f"{what}.yaml").write_text(stoch("describe", what).stdout)
    assert load_robot("robot.yaml") == robot
    assert settings_for("velocity", robot, "velocity.yaml") == settings_for("velocity", robot)


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("stoch_bringup.cli", {"numpy", "rclpy"}),
        ("stoch_bringup.composed, stoch_sim.nodes.mujoco_sim", {"torch", "gymnasium"}),
        ("stoch_rl.nodes.policy, stoch_gait.nodes.supervisor", {"torch", "mujoco"}),
        ("stoch_rl.evaluation, stoch_rl.robustness", {"torch", "rclpy"}),
    ],
)
def test_heavy_libraries_are_imported_only_where_needed(module, absent):
    code = f"import sys, {module}; print(*sys.modules)"
    assert not absent & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )
