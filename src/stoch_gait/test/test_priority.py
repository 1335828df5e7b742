import os
import subprocess
import sys
import threading

import pytest

from stoch_gait.priority import CRITICAL, LOOP, present, real_time

BUSY_PROCESS = """
import os, sys, time
from stoch_gait import priority

level, core, sleep_time = int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
os.sched_setaffinity(0, {core})
priority.SAMPLE_PERIOD = 0.15
priority.SUSPENSION_TIME = 0.3
print("ready", flush=True)
sys.stdin.readline()
with priority.real_time(level):
    history = [priority.present()]
    deadline = time.monotonic() + 2.5
    while len(history) < 3 and time.monotonic() < deadline:
        busy_until = time.thread_time() + 0.002
        while time.thread_time() < busy_until:
            pass
        if sleep_time:
            time.sleep(sleep_time)
        if priority.present() != history[-1]:
            history.append(priority.present())
print(*history)
"""


def run_busy_processes(start, priorities, sleep_time):
    """Load one core for at most 2.5 s, and return the priorities that each process went through."""
    core = max(os.sched_getaffinity(0))
    processes = [
        start(sys.executable, "-c", BUSY_PROCESS, level, core, sleep_time, stdin=subprocess.PIPE)
        for level in priorities
    ]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.close()
    histories = [[int(word) for word in process.stdout.read().split()] for process in processes]
    if [0] in histories:
        pytest.skip("this user may not run in real time")
    return histories


def test_a_busy_loop_loses_its_priority_for_a_time_and_is_not_killed(start):
    assert run_busy_processes(start, [CRITICAL], sleep_time=0) == [[CRITICAL, 0, CRITICAL]]


def test_processes_that_overload_a_core_together_are_demoted_before_the_plant(start):
    plant, node = run_busy_processes(start, [CRITICAL, LOOP], sleep_time=0.0015)
    assert plant == [CRITICAL]
    assert node[:2] == [LOOP, 0]


def test_a_light_load_keeps_its_priority(start):
    assert run_busy_processes(start, [LOOP], sleep_time=0.02) == [[LOOP]]


def test_every_thread_is_raised_and_then_put_back():
    done = threading.Event()
    other = threading.Thread(target=done.wait, daemon=True)
    other.start()
    with real_time(LOOP):
        raised = present(), os.sched_getparam(other.native_id).sched_priority
    after = present(), os.sched_getparam(other.native_id).sched_priority
    done.set()
    if raised == (0, 0):
        pytest.skip("this user may not run in real time")
    assert (raised, after) == ((LOOP, LOOP), (0, 0))
