"""The control nodes, fed from a bag.

In real time, what a node computes depends on which of its inputs came in time. The nodes say that
on `inputs_used`, and here each is given the same again.
"""

from collections import deque
from pathlib import Path
from typing import Any

from rclpy.serialization import serialize_message
from sensor_msgs.msg import JointState

from stoch_bringup.bags.reader import Bag, Tick
from stoch_bringup.bags.record import decode, stamp
from stoch_bringup.bags.tapped import tap
from stoch_description.robot import load_robot
from stoch_gait.nodes import topics
from stoch_gait.nodes.inbox import Inbox, TickWatch
from stoch_gait.nodes.inverse_kinematics import InverseKinematicsNode
from stoch_gait.nodes.messages import Codec, nanoseconds, read_twist, write_twist
from stoch_gait.nodes.pd_tracker import PdTrackerNode
from stoch_gait.nodes.state_estimator import StateEstimatorNode
from stoch_gait.nodes.topics import (
    CLOCK_STEP,
    CMD_VEL_APPLIED,
    FOOT_TARGETS,
    IMU_ALIGNED,
    IMU_RAW,
    INPUTS_USED,
    JOINT_COMMANDS,
    JOINT_STATES,
    JOINT_TARGETS,
    MODE,
    ODOM,
    STEP_PLAN,
)
from stoch_gait.nodes.trajectory_generator import TrajectoryGeneratorNode
from stoch_gait.signals import LOOKAHEAD
from stoch_gait.supervisor import Mode, Status, Supervisor
from stoch_rl.nodes.policy import PolicyNode
from stoch_rl.policy import Policy

NEEDED = (JOINT_STATES, MODE, CMD_VEL_APPLIED, ODOM, JOINT_COMMANDS)
TOPICS = (*NEEDED, IMU_RAW, IMU_ALIGNED, INPUTS_USED)
_WARM_UP_TIME = 0.1


class Rerun:
    """Give `answer` each tick of a bag in turn. ROS must be running."""

    def __init__(self, bag: Bag, robot_file: Path | None, policy: str | Path) -> None:
        self.robot = load_robot(robot_file)
        self._codec, self._watch = Codec(self.robot), TickWatch(self.robot.rate)
        self._abilities = Policy(policy, self.robot).abilities
        self._supervisor = Supervisor(self.robot, self._abilities)
        self._imu_topic = IMU_ALIGNED if bag.has(IMU_ALIGNED) else IMU_RAW
        self._has_imu = bag.has(self._imu_topic)
        self._samples: deque[bytes] = deque(maxlen=2 * topics.DEPTH)
        self._targets: Inbox[bytes] = Inbox()
        self._command: JointState | None = None
        self._first_tick: int | None = None
        self._known_from: int | None = None
        self.estimates = False
        """Whether the estimator runs: only from its start, if the bag holds that."""

        robot = {"robot": str(robot_file or "")}
        self._tracker = tap(PdTrackerNode, {JOINT_COMMANDS: self._keep_command}, **robot)
        solver = tap(InverseKinematicsNode, {JOINT_TARGETS: self._keep_target}, **robot)
        outputs = {FOOT_TARGETS: solver.inputs[FOOT_TARGETS]}
        self._generator = tap(TrajectoryGeneratorNode, outputs, **robot)
        outputs = {STEP_PLAN: self._generator.inputs[STEP_PLAN]}
        self._policy = tap(PolicyNode, outputs, policy=str(policy), **robot)
        self._estimator = tap(StateEstimatorNode, {ODOM: self._policy.inputs[ODOM]}, **robot)
        nodes = (self._tracker, solver, self._generator, self._policy, self._estimator)
        self._codecs = [self._codec, *(node.codec for node in nodes)]

    def is_comparable(self, tick: int) -> bool:
        """Whether the bag holds all that this tick's command depended on."""
        return self._known_from is not None and tick >= self._known_from

    def answer(self, tick: int, records: Tick) -> JointState | None:
        """Run a tick; return the command, if the bag has one for the tick and the nodes do too."""
        self._samples.extend(record.data for record in records[self._imu_topic.name])
        for record in records[CLOCK_STEP.name]:
            for codec in self._codecs:
                codec.schedule_clock_step(decode(CLOCK_STEP, record.data))
        if not records[JOINT_STATES.name]:
            return None
        state = decode(JOINT_STATES, records[JOINT_STATES.name][0].data)
        used = [decode(INPUTS_USED, record.data) for record in records[INPUTS_USED.name]]
        self._estimate(state, records, used)
        if records[MODE.name] and records[CMD_VEL_APPLIED.name]:
            status = self._codec.read_mode(decode(MODE, records[MODE.name][0].data))
            applied = decode(CMD_VEL_APPLIED, records[CMD_VEL_APPLIED.name][0].data)
            self._plan(tick, state, status, applied)

        self._command = None
        late = (self._codec.tick(u.time_ref) for u in used if u.source == JOINT_TARGETS.name)
        target = self._targets.get(next(late, tick))
        if target and records[JOINT_COMMANDS.name]:
            self._tracker.inputs[JOINT_TARGETS](decode(JOINT_TARGETS, target))
            self._tracker.inputs[JOINT_STATES](state)
        return self._command

    def _estimate(self, state: JointState, records: Tick, used: list[Any]) -> None:
        self.estimates |= self._has_imu and any(u.source == topics.FRESH_START for u in used)
        if not self.estimates:
            for record in records[ODOM.name]:
                self._policy.inputs[ODOM](decode(ODOM, record.data))
            return
        stamps = [nanoseconds(u.time_ref) for u in used if u.source == self._imu_topic.name]
        for wanted in stamps:
            if data := next((d for d in reversed(self._samples) if stamp(d) == wanted), None):
                self._estimator.inputs[IMU_RAW](decode(IMU_RAW, data))
        if stamps or records[ODOM.name]:
            self._estimator.inputs[JOINT_STATES](state)

    def _plan(self, tick: int, state: JointState, status: Status, applied: Any) -> None:
        codec, abilities = self._codec, self._abilities
        self._note_start(tick, status)
        if self._watch.is_restart(tick) and not status.mode.powered:
            for early in range(tick, tick + LOOKAHEAD):
                self._keep_target(codec.target(early, None))
        self._supervisor.follow(status, codec.read_angles(state))
        if not status.mode.stepping:
            self._keep_target(codec.target(tick + LOOKAHEAD, self._supervisor.posture(tick)))

        # Another policy may have other gaits, and a smaller range.
        gait = abilities.gait(status.gait if status.gait in abilities.gaits else None)
        command = read_twist(applied.twist)
        write_twist(applied.twist, abilities.commands.fit(command, reach=2.0))
        mode = codec.mode(tick, status._replace(gait=gait))
        self._generator.inputs[MODE](mode)
        for topic, message in ((JOINT_STATES, state), (CMD_VEL_APPLIED, applied), (MODE, mode)):
            self._policy.inputs[topic](message)

    def _note_start(self, tick: int, status: Status) -> None:
        """A bag that begins within a move lacks what the move began with."""
        if self._first_tick is None:
            self._first_tick = tick
        if self._known_from is None:
            if not status.mode.powered:
                self._known_from = tick
            elif status.mode is Mode.STANDING or status.since > self._first_tick:
                self._known_from = tick + LOOKAHEAD + round(_WARM_UP_TIME * self.robot.rate)

    def _keep_target(self, message: JointState) -> None:
        self._targets.put(self._codec.tick(message.header.stamp), serialize_message(message))

    def _keep_command(self, message: JointState) -> None:
        self._command = message
