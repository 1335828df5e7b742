"""Every topic of the graph -> a bag; and the half minute before each fault -> a bag of its own."""

import os
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.qos import HistoryPolicy, ReliabilityPolicy
from rclpy.serialization import serialize_message

from stoch_bringup.bags.black_box import BlackBox
from stoch_bringup.bags.record import Record, decode, stamp
from stoch_bringup.bags.recording import Recording
from stoch_bringup.nodes.mailbox import Mailbox
from stoch_description.errors import StochError
from stoch_gait.nodes import topics
from stoch_gait.nodes.cmd_vel_reader import CmdVelReader
from stoch_gait.nodes.inbox import RESTART_GAP
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.messages import NANO, BadMessage
from stoch_gait.nodes.runtime import run
from stoch_gait.nodes.topics import JOINT_STATES, Delivery, Topic

LOOP = (
    *(topics.IMU_RAW, topics.ODOM),
    *(topics.MODE, topics.CMD_VEL_APPLIED, topics.STEP_PLAN, topics.FOOT_TARGETS),
    *(topics.JOINT_TARGETS, topics.JOINT_COMMANDS, topics.INPUTS_USED),
)
OTHERS = (
    *(topics.ABILITIES, topics.POLICY_FILE, topics.ROBOT_FILE, topics.IMU),
    *(topics.PLANT_FAULT, topics.DIAGNOSTICS, topics.GROUND_TRUTH, topics.SET_POINTS),
    topics.TRUE_JOINTS,
    *(topics.IMU_ALIGNED, topics.CLOCK_STEP, topics.CONTROL_VERSION),
)
GRAPH_WAIT = 10.0
"""Seconds that we wait for every node, before we record what there is."""


class RecorderNode(LoopNode):
    """Logs each message at the time of the plant's latest tick. No error of the disk ends it."""

    def __init__(self, **options: Any) -> None:
        super().__init__("recorder", **options)
        folder = self.setting("record", "", "The bag's folder; empty for none.")
        faults = self.setting("faults", "", "The folder for the bags of faults; empty for none.")
        settings = self.setting("settings", "{}", "Stored in each bag.")
        self._cmd_vel = CmdVelReader(self, self._on_cmd_vel)
        begin = partial(
            Recording,
            robot=self.robot,
            recorded=(JOINT_STATES, *LOOP, *OTHERS, self._cmd_vel.topic),
            settings=settings,
            namespace=self.get_namespace(),
        )
        self._recording = begin(Path(folder)) if folder else None
        self._black_box = BlackBox(Path(faults), begin, self._tell) if faults else None
        self._problem = self._mode = ""
        self._time = 0
        self._early: dict[Topic, deque[tuple[bytes, int]]] = {}
        """What came before the first tick."""
        self._started = self._heard = time.monotonic()

        self._mailbox, self._unheard = Mailbox(self), set(LOOP)
        for topic in OTHERS:
            self._listen(topic)
        self._joiner = self.every(0.1, self._join)
        self.every(0.02, self._collect)
        self.every(0.5, self._flush)

    def health(self) -> dict[str, str]:
        """Add why the recording stopped, if it did."""
        return {"fault": self._problem}

    def stop(self) -> None:
        """Go on while messages still come: a real robot sits down after Ctrl-C."""
        self.finish_when_quiet(lambda: self._heard)

    def destroy_node(self) -> None:
        """Close the bags."""
        if self._black_box:
            self._black_box.close()
        self._write(lambda recording: recording.bag.close())
        self._recording = self._black_box = None
        self._mailbox.destroy_node()
        self._cmd_vel.close()
        super().destroy_node()

    def _join(self) -> None:
        """Subscribe to joint_states last of all: the plant takes that as its signal to begin."""
        if not self._unheard or time.monotonic() - self._started > GRAPH_WAIT:
            self._joiner.cancel()
            for topic in (*self._unheard, JOINT_STATES):
                self._listen(topic)
            return
        for topic in list(self._unheard):
            offers = self.get_publishers_info_by_topic(self.resolve_topic_name(topic.name))
            if len(offers) >= (2 if topic in (topics.JOINT_TARGETS, topics.INPUTS_USED) else 1):
                kinds = {offer.qos_profile.reliability for offer in offers}
                self._listen(topic, reliable=ReliabilityPolicy.BEST_EFFORT not in kinds)
                self._unheard.remove(topic)

    def _listen(self, topic: Topic, reliable: bool = True) -> None:
        qos = topic.qos(self.lockstep, reading=False)
        if topic.delivery is not Delivery.LATCHED:
            qos.history = HistoryPolicy.KEEP_ALL
        if not reliable:
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        self._mailbox.open(topic, qos)

    def _on_cmd_vel(self, message: Twist | TwistStamped) -> None:
        """A bag's topic has one type, so a command of the other type is converted."""
        topic = self._cmd_vel.topic
        if not isinstance(message, topic.type):
            message = TwistStamped(twist=message) if isinstance(message, Twist) else message.twist
        self._collect()  # Log it at the latest tick.
        self._log(topic, serialize_message(message), time.time_ns())

    def _collect(self) -> None:
        mail = [
            (sent, topic, data)
            for topic in self._mailbox.slots
            for sent, data in self._mailbox.take(topic)
        ]
        for sent, topic, data in sorted(mail, key=itemgetter(0)):
            self._log(topic, data, sent)

    def _log(self, topic: Topic, data: bytes, sent: int) -> None:
        if topic is JOINT_STATES:
            self._tick(self.codec.unwrap_time(stamp(data)))
        if not self._time:
            self._early.setdefault(topic, deque(maxlen=topics.DEPTH)).append((data, sent))
            return
        record = Record(topic.name, self._time, sent, data)
        if self._recording:
            self._write(lambda recording: recording.write(record))
        if self._black_box:
            self._black_box.add(record, latched=topic.delivery is Delivery.LATCHED)
            self._watch_for_faults(topic, data, self._black_box)

    def _tick(self, now: int) -> None:
        before, self._time, self._heard = self._time, max(self._time, now), time.monotonic()
        self.ticks += 1
        # In real time it is the plant that skips ticks, and says so itself.
        if self.lockstep and 1.5 * self.robot.tick < (now - before) / NANO < RESTART_GAP:
            self.warn("gaps", "the recording has missed a tick")
        while self._early and self._time:
            topic, waiting = self._early.popitem()
            for data, sent in waiting:
                self._log(topic, data, sent)

    def _watch_for_faults(self, topic: Topic, data: bytes, black_box: BlackBox) -> None:
        if topic is topics.PLANT_FAULT:
            black_box.trigger()
        elif topic is topics.MODE and self.ticks % 8 == 0:  # A fault lasts; decoding costs.
            try:
                mode = self.codec.read_mode(decode(topic, data)).mode
            except BadMessage:
                return
            if mode.latched and mode != self._mode:
                black_box.trigger()
            self._mode = mode

    def _flush(self) -> None:
        self._write(lambda recording: recording.bag.flush())
        if self._black_box:
            self._black_box.save_if_due()

    def _write(self, action: Callable[[Recording], None]) -> None:
        try:
            if self._recording:
                action(self._recording)
        except StochError as error:
            self._recording, self._problem = None, f"the recording has stopped: {error}"
            self.get_logger().error(self._problem)

    def _tell(self, text: str) -> None:
        self.get_logger().warning(text)


def main() -> None:
    """Run the node, giving way to the control loop."""
    os.nice(5)
    run(RecorderNode)
