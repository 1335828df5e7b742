"""The measures of a bag."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from stoch_bringup.bags.reader import Bag, Tick
from stoch_bringup.bags.record import decode
from stoch_bringup.report.measures import Measures, Sample
from stoch_bringup.report.of_walk import Subject
from stoch_description.robot import Actuator, load_robot
from stoch_gait.nodes import topics
from stoch_gait.nodes.messages import NANO, BadMessage, Codec, checked, read_odometry, read_twist
from stoch_gait.nodes.topics import CMD_VEL_APPLIED, JOINT_COMMANDS, JOINT_STATES, MODE, Topic
from stoch_gait.signals import JointCommand
from stoch_gait.supervisor import Mode
from stoch_gait.tally import positive_power

SLOW_RATE = 50
"""Hz. Decoding is most of the work, and the mode, command and trunk need no more."""


def measure_bag(
    bag: Bag, robot_file: Path | None = None, progress: Callable[[float], None] = lambda part: None
) -> Subject:
    """Read a bag through. `progress` is told the part that is done."""
    motion = topics.GROUND_TRUTH if bag.has(topics.GROUND_TRUTH) else topics.ODOM
    bag.require(JOINT_STATES, JOINT_COMMANDS, motion)
    robot = load_robot(robot_file or bag.extract(topics.ROBOT_FILE))
    settings = _settings(bag)
    actuator = Actuator.named(settings.get("actuator") or "servo")
    measures = Measures(robot, bag.duration, actuator, robot.mass + settings.get("payload", 0))
    sampler = _Sampler(Codec(robot), motion, None if bag.has(MODE) else Mode.WALKING)
    stride, bad, sent = max(1, robot.rate // SLOW_RATE), 0, 0
    wanted = (JOINT_STATES, JOINT_COMMANDS, motion, MODE, CMD_VEL_APPLIED, topics.TRUE_JOINTS)
    for tick, records in bag.ticks(robot.rate, *wanted):
        if not records[JOINT_STATES.name]:
            continue
        state = records[JOINT_STATES.name][0]
        time = (state.time - bag.start) / NANO
        try:
            measures.add(sampler.sample(time, records, fully=tick % stride == 0))
        except BadMessage:
            bad += 1
        if sent:
            measures.time("from one tick to the next", (state.sent - sent) / NANO)
        for answer in records[JOINT_COMMANDS.name]:
            measures.time("from joint_states to joint_commands", (answer.sent - state.sent) / NANO)
        sent = state.sent
        if tick % robot.rate == 0:
            progress(time / max(bag.duration, 1))
    measures.finish()
    notes = [f"The trunk's motion is from {motion.name}.", bag.damage]
    notes.append(f"{bad} ticks with bad messages are left out." if bad else "")
    return Subject(bag.path.name, measures, [note for note in notes if note], settings)


def _settings(bag: Bag) -> dict[str, Any]:
    """Another program's bag may have a topic of that name too."""
    try:
        return dict(json.loads(bag.content(topics.SETTINGS) or "{}"))
    except (ValueError, TypeError):
        return {}


class _Sampler:
    def __init__(self, codec: Codec, motion: Topic, mode: Mode | None) -> None:
        self._codec, self._motion_topic = codec, motion
        self._mode, self._wanted = mode, np.full(3, np.nan)
        self._motion: Any = None
        self._power = np.nan

    def sample(self, time: float, records: Tick, fully: bool) -> Sample:
        def message(topic: Topic) -> Any:
            return records[topic.name] and decode(topic, records[topic.name][0].data)

        codec = self._codec
        if fully and (mode := message(MODE)):
            self._mode = codec.read_mode(mode).mode
        if fully and (applied := message(CMD_VEL_APPLIED)):
            self._wanted = checked(read_twist(applied.twist))
        if fully and (motion := message(self._motion_topic)):
            self._motion = read_odometry(motion)
        if true := message(topics.TRUE_JOINTS):
            self._power = positive_power(
                *codec.joints.unpack(true.name, true.effort, true.velocity)
            )[0]
        answer = message(JOINT_COMMANDS)
        order = codec.read_order(answer, codec.joints, "effort") if answer else None
        command = None if order is None else JointCommand(*order)
        joints = codec.read_joints(message(JOINT_STATES))
        return Sample(time, joints, command, self._motion, self._wanted, self._mode, self._power)
