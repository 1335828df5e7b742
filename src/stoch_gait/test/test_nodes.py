"""Single nodes, fed over DDS."""

import sys
import time

import numpy as np
import pytest
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from stoch_description.robot import JOINTS
from stoch_gait.curves import FOOT_NAMES
from stoch_gait.nodes import topics
from stoch_gait.nodes.inverse_kinematics import InverseKinematicsNode
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.pd_tracker import PdTrackerNode
from stoch_gait.nodes.timer_recovery import recover_timers

LOCKSTEP = {"parameter_overrides": [Parameter("lockstep", value=True)]}
ANGLES = np.linspace(-0.2, 0.2, 12)


def state(tick, position, names=JOINTS, velocity=None):
    velocity = [0.0] * len(position) if velocity is None else velocity
    message = JointState(name=names, position=list(map(float, position)), velocity=velocity)
    message.header.stamp.sec, message.header.stamp.nanosec = 100, tick * 5_000_000
    return message


@pytest.fixture
def tracker(bench):
    bench.add(PdTrackerNode(**LOCKSTEP))
    targets, states = (
        bench.publisher(t, True) for t in (topics.JOINT_TARGETS, topics.JOINT_STATES)
    )
    return targets, states, bench.record(topics.JOINT_COMMANDS, lockstep=True)


def test_joints_are_matched_by_name(bench, tracker):
    targets, states, commands = tracker
    targets.publish(state(0, ANGLES[::-1] + 0.01, JOINTS[::-1]))
    states.publish(state(0, [7.0, *np.roll(ANGLES, 5)], ["arm", *np.roll(JOINTS, 5).tolist()]))
    bench.until(lambda: commands)
    assert commands[0].name == list(JOINTS)
    assert commands[0].position == pytest.approx(ANGLES + 0.01)
    assert commands[0].effort == pytest.approx([0.3] * 12)


def test_bad_messages_are_counted_and_never_answered(bench, tracker):
    targets, states, commands = tracker
    bad = [
        {"position": [np.nan, *ANGLES[1:]]},
        {"position": ANGLES, "velocity": [np.inf] * 12},
        {"position": ANGLES * 1e300},
        {"position": ANGLES[1:], "names": JOINTS[1:]},
        {"position": ANGLES[1:]},
        {"position": ANGLES, "names": [JOINTS[1], *JOINTS[1:]]},
        {"position": [], "names": []},
    ]
    for tick, fields in enumerate(bad):
        targets.publish(state(tick, **fields))
        states.publish(state(tick, **fields))
    targets.publish(state(20, ANGLES))
    states.publish(state(20, ANGLES))
    bench.until(lambda: commands)
    counts = bench.diagnostics("pd_tracker")
    assert [command.header.stamp.nanosec for command in commands] == [20 * 5_000_000]
    assert counts["bad_joint_states"] == counts["bad_joint_targets"] == str(len(bad))


def test_in_real_time_a_late_target_is_held_and_counted_but_not_for_long(bench):
    node = bench.add(PdTrackerNode())
    commands = bench.record(topics.JOINT_COMMANDS)
    targets, states = (bench.publisher(t) for t in (topics.JOINT_TARGETS, topics.JOINT_STATES))
    for tick in (0, 15):
        targets.publish(state(tick, ANGLES))
    bench.diagnostics("pd_tracker")  # By now it has the targets.
    for tick in range(16):
        states.publish(state(tick, ANGLES))
    bench.until(lambda: len(commands) == 6)
    assert [node.codec.tick(c.header.stamp) - 20000 for c in commands] == [*range(5), 15]
    assert bench.diagnostics("pd_tracker")["misses"] == "4"


def test_an_unreachable_foot_is_clamped_and_reported(bench):
    bench.add(InverseKinematicsNode(**LOCKSTEP))
    targets = bench.record(topics.JOINT_TARGETS, lockstep=True)
    feet = bench.publisher(topics.FOOT_TARGETS, lockstep=True)
    feet.publish(state(0, [0, 0, -5, *[0, 0, -0.22] * 3], FOOT_NAMES))
    bench.until(lambda: targets)
    expected = [0, 0.2954, 0.2126, 0, 0.0816, 0.1974]
    assert targets[0].position[:6] == pytest.approx(expected, abs=1e-4)
    assert bench.diagnostics("inverse_kinematics")["clamped"] == "1"


def test_a_node_that_is_never_idle_still_stops_when_told(start):
    code = """
import time
from stoch_gait.nodes.runtime import LoopNode, run

class Busy(LoopNode):
    def __init__(self):
        super().__init__("busy")
        self.every(0.001, lambda: print("tick", flush=True) or time.sleep(0.01))

run(Busy)
"""
    process = start(sys.executable, "-c", code)
    assert process.stdout.readline() == "tick\n"
    process.terminate()
    process.communicate(timeout=60)
    assert process.returncode == 0


def test_a_node_whose_ticks_overrun_still_hears_between_them(bench):
    node, heard, unheard = LoopNode("late"), [], []
    publisher = node.publisher(topics.PLANT_FAULT)
    node.subscribe(topics.PLANT_FAULT, heard.append)

    def tick():
        unheard.append(len(unheard) - len(heard))
        publisher.publish(String())
        time.sleep(0.002)

    for period, callback in [(0.001, tick), (0.005, lambda: None), (0.008, lambda: None)]:
        node.every(period, callback)
    time.sleep(0.01)
    bench.add(node)
    bench.until(lambda: len(unheard) > 100)
    assert max(unheard) <= 1


def test_the_first_log_line_of_a_spinning_node_looks_at_few_files(start):
    code = """
import os
from stoch_gait.nodes.runtime import LoopNode, run

class Talker(LoopNode):
    def __init__(self):
        super().__init__("talker")
        self.timer = self.every(0.01, self.talk)

    def talk(self):
        self.timer.cancel()
        looks, lstat = [], os.lstat
        os.lstat = lambda path: looks.append(path) or lstat(path)
        self.warn("first", "hello")
        print(len({path for path in looks if path.endswith(".py")}))
        self.finished = True

run(Talker)
"""
    assert 0 < int(start(sys.executable, "-c", code).communicate()[0]) < 10


def test_a_backward_step_of_the_wall_clock_resets_only_running_timers(bench, monkeypatch):
    node = bench.probe()
    running = node.every(1000, lambda: None)
    cancelled = node.every(1000, lambda: None)
    cancelled.cancel()
    resets = []
    running.reset = lambda: resets.append(running)
    read_wall_clock = time.time_ns
    with recover_timers([node]):
        monkeypatch.setattr(time, "time_ns", lambda: read_wall_clock() - 3600 * 10**9)
        bench.until(lambda: resets)
    assert cancelled.is_canceled()
