"""A node, process or disk that hangs cannot block the exit; fault bags do not fill the disk."""

import os
import shutil
import signal
import sys
import threading
from contextlib import nullcontext
from functools import partial

import pytest

from stoch_bringup import composed
from stoch_bringup.bags import black_box, retention
from stoch_bringup.bags.record import Record
from stoch_bringup.bags.recording import Recording
from stoch_bringup.graph import Graph, NodeSpec
from stoch_description.errors import StochError
from stoch_gait.nodes import runtime, topics
from stoch_gait.nodes.loop_node import LoopNode


def test_a_node_that_never_finishes_is_named(monkeypatch):
    class StuckNode(LoopNode):
        def stop(self):
            pass

    monkeypatch.setattr(runtime, "STOP_TIMEOUT", 0.2)
    with runtime.ros(args=[]), pytest.raises(StochError, match=r"^stuck did not stop"):
        runtime.spin([LoopNode("prompt"), StuckNode("stuck")], lambda: True)


@pytest.mark.parametrize("vital", [True, False])
def test_a_process_that_ignores_sigterm_is_killed(monkeypatch, capsys, tmp_path, vital):
    os.mkfifo(tmp_path / "pid")
    code = "import os, signal; signal.signal(signal.SIGTERM, signal.SIG_IGN);"
    code += "print(os.getpid(), file=open('pid', 'w')); signal.alarm(60); signal.pause()"
    monkeypatch.setattr(composed, "node_command", lambda *_: [sys.executable, "-c", code])
    monkeypatch.setattr(composed, "EXIT_TIMEOUT", 0.2)
    graph = Graph([NodeSpec("stoch_hw", "stuck", {}, True, vital)], "", False, None, False)
    outcome = pytest.raises(StochError, match="killed stuck") if vital else nullcontext()
    with outcome, composed._processes(graph):
        pid = int((tmp_path / "pid").read_text())
    assert os.WTERMSIG(os.waitpid(pid, 0)[1]) == signal.SIGKILL
    assert ("killed stuck" in capsys.readouterr().err) != vital


def save_fault(directory, begin):
    notices = []
    box = black_box.BlackBox(directory, begin, notices.append)
    box.add(Record(topics.PLANT_FAULT.name, 1, 1, b"\0\1\0\0"), latched=False)
    box.trigger()
    box.close()
    return notices


def test_a_stalled_disk_does_not_block_the_exit(monkeypatch, tmp_path):
    released = threading.Event()

    def begin_recording(directory):
        released.wait(60)
        raise StochError("the disk has stalled")

    monkeypatch.setattr(black_box, "SAVE_TIMEOUT", 0.1)
    (notice,) = save_fault(tmp_path, begin_recording)
    released.set()
    assert "is incomplete after 0.1 s" in notice


def test_only_marked_bags_in_the_default_directory_are_pruned(monkeypatch, tmp_path, robot):
    def save_bag(directory):
        begin = partial(Recording, robot=robot, recorded=[topics.PLANT_FAULT], settings="{}")
        name = f"fault_{next(timestamps)}_"
        monkeypatch.setattr(black_box.time, "strftime", lambda pattern: name)
        save_fault(directory, begin)
        (bag,) = directory.glob(f"{name}*")
        return bag

    timestamps = iter([1, 2, 3, 4, 5, 6, 7, 8, 0])  # The last follows a backward clock step.
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path / "log"))
    monkeypatch.setattr(retention, "MAX_FAULT_BAGS", 2)
    default = retention.get_default_fault_directory()
    chosen = [save_bag(tmp_path / "chosen") for _ in range(3)]
    reported = save_bag(default)
    (reported / "report.html").touch()
    original = save_bag(default)
    copied = shutil.copytree(original, default / f"{original.name}_copy")
    moved_in = shutil.copytree(chosen[0], default / chosen[0].name)
    linked = save_bag(default)
    linked.symlink_to(linked.rename(tmp_path / linked.name))
    latest = [save_bag(default) for _ in range(3)][-2:]
    kept = {reported, copied, moved_in, linked, *latest}
    assert set(default.iterdir()) == kept
    assert all((bag / "bag_0.mcap").exists() for bag in (*kept, *chosen))
