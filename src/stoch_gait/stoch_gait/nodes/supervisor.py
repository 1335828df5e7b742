"""cmd_vel + services -> mode, cmd_vel_applied, and the joint_targets of standing and sitting."""

import math
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from stoch_description.arrays import Floats
from stoch_description.errors import StochError
from stoch_description.links import BASE
from stoch_gait.commands import Abilities
from stoch_gait.driver import Driver
from stoch_gait.guard import patience
from stoch_gait.nodes import topics
from stoch_gait.nodes.cmd_vel_reader import CmdVelReader
from stoch_gait.nodes.inbox import Inbox, TickWatch
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.messages import BadMessage, checked, read_abilities, read_twist, write_twist
from stoch_gait.nodes.robot_check import format_robot_file
from stoch_gait.nodes.runtime import run
from stoch_gait.priority import LOOP
from stoch_gait.rotations import compute_tilt
from stoch_gait.signals import CONTROL_VERSION, LOOKAHEAD
from stoch_gait.supervisor import SETTLE_TIME, Mode, Supervisor

FEEDERS = {
    "state_estimator": topics.ODOM,
    "policy": topics.STEP_PLAN,
    "trajectory_generator": topics.FOOT_TARGETS,
    "pd_tracker": topics.JOINT_COMMANDS,
}
ESTIMATE_TIMEOUT = 0.07
"""Seconds without odom after which a fall would go unseen, so the robot is halted."""


class SupervisorNode(LoopNode):
    """Owns the mode."""

    priority = LOOP

    def __init__(self, **options: Any) -> None:
        super().__init__("supervisor", **options)
        self._autostart = self.setting("autostart", False, "Stand up when the plant starts.")
        self._simulated = self.setting("simulated", False, "A plant that starts afresh is reset.")
        script = self.setting("script", [1.0, 0.0, 0.0, 0.0], "Rows of seconds, vx, vy and wz.")
        self._gait = self.setting("gait", "", "May change while walking.", fixed=False)
        if not script or len(script) % 4 or not np.isfinite(script).all() or min(script[::4]) <= 0:
            raise StochError("script needs rows of four numbers: seconds above 0, vx, vy and wz")
        self._script = np.reshape(script, (-1, 4))
        self._driver = Driver(self._script, self.robot.rate)
        self._watch = TickWatch(self.robot.rate)
        self._abilities: Abilities | None = None
        self._core: Supervisor | None = None
        self._states: Inbox[Floats] = Inbox()
        self._tilts: Inbox[float] = Inbox()
        self._estimated_tick = self._rested_ticks = self._unestimated = 0
        self._must_stand = False
        self._plant_fault_age = math.inf
        """Ticks since the last `plant_fault`, which the plant repeats while it lowers the robot."""
        self._applied = TwistStamped()
        self._applied.header.frame_id = BASE

        self.publisher(topics.ROBOT_FILE).publish(String(data=format_robot_file(self.robot)))
        self.publisher(topics.CONTROL_VERSION).publish(String(data=CONTROL_VERSION))
        self._modes = self.publisher(topics.MODE)
        self._commands = self.publisher(topics.CMD_VEL_APPLIED)
        self._targets = self.publisher(topics.JOINT_TARGETS)
        self.subscribe(topics.ABILITIES, self._on_abilities)
        self.subscribe(topics.JOINT_STATES, self._on_state)
        self.subscribe(topics.ODOM, self._on_odom)
        self.subscribe(topics.PLANT_FAULT, self._on_plant_fault)
        self._cmd_vel = CmdVelReader(self, self._on_cmd_vel)
        self.offer("stand", self._stand)
        self.offer("sit", lambda: self._take_over().sit())
        self.offer("estop", lambda: self._take_over().fault("emergency stop"))
        self.offer("clear_fault", self._clear_fault)
        self.add_on_set_parameters_callback(self._on_parameters)

    def health(self) -> dict[str, str]:
        """Add the mode."""
        core = self._core
        return {"mode": core.mode, "gait": self._gait, "fault": core.cause} if core else {}

    def destroy_node(self) -> None:
        """Close the reader of `cmd_vel`."""
        self._cmd_vel.close()
        super().destroy_node()

    def _take_over(self) -> Supervisor:
        """Someone has given an order, so from now on nothing happens by itself."""
        self._autostart = self._autostart and self._core is not None
        self._must_stand = False
        self._driver.cancel()
        if self._core is None:
            raise StochError("the robot is limp: the plant or the policy has not started yet")
        return self._core

    def _stand(self) -> None:
        if missing := self._missing_nodes():
            raise StochError(f"not every node is running; waiting for {', '.join(missing)}")
        assert self._core is not None
        self._core.stand()

    def _clear_fault(self) -> None:
        core = self._take_over()
        if core.mode is Mode.HALTED and self._plant_fault_age <= patience(self.robot):
            raise StochError(
                "the plant is still lowering the robot; call clear_fault once it is limp"
            )
        core.clear_fault()

    def _missing_nodes(self) -> list[str]:
        def absent(topic: topics.Topic, needed: int = 1) -> bool:
            return self.count_publishers(self.resolve_topic_name(topic.name)) < needed

        missing = {name: absent(topic) for name, topic in FEEDERS.items()}
        missing["inverse_kinematics"] = absent(topics.JOINT_TARGETS, needed=2)
        missing["the plant"] = self._core is None
        return [name for name in missing if missing[name]]

    def _on_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            for parameter in parameters:
                if parameter.name == "gait":
                    known = self._abilities
                    self._gait = known.gait(parameter.value) if known else parameter.value
        except StochError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _on_abilities(self, message: String) -> None:
        abilities = read_abilities(message)
        if self._abilities not in (None, abilities):
            raise StochError("another policy has appeared; start the graph again to change policy")
        self._abilities, self._gait = abilities, abilities.gait(self._gait)
        self._tick_all()

    def _on_cmd_vel(self, message: Twist | TwistStamped) -> None:
        if not self._driver.hear(read_twist(getattr(message, "twist", message))):
            raise BadMessage("it holds NaN or infinity")

    def _on_plant_fault(self, message: String) -> None:
        self._plant_fault_age = 0
        if self._core:
            self._core.fault(message.data or "the plant reported a fault", Mode.HALTED)

    def _on_odom(self, message: Odometry) -> None:
        x, y = checked([message.pose.pose.orientation.x, message.pose.pose.orientation.y])
        self._estimated_tick, self._unestimated = self.codec.tick(message.header.stamp), 0
        self._tilts.put(self._estimated_tick, float(compute_tilt(x, y)))
        self._tick_all()

    def _on_state(self, message: JointState) -> None:
        self._states.put(self.codec.tick(message.header.stamp), self.codec.read_angles(message))
        self._tick_all()

    def _tick_all(self) -> None:
        while self._states and self._abilities:
            tick = self._states.oldest()
            if self.lockstep and tick not in self._tilts:
                return
            angles = self._states.pop(tick)
            estimated = tick - self._estimated_tick <= ESTIMATE_TIMEOUT * self.robot.rate
            self._unestimated += 1  # A plant that skips ticks must not look like a lost estimator.
            lost = not estimated and self._unestimated > patience(self.robot)
            if lost and self._core and self._core.mode.powered:
                self._core.fault("odom is silent: state_estimator has stopped", Mode.HALTED)
            if estimated or (self._core and self._core.cause):  # A stop needs no estimate.
                self._tick(tick, angles, self._abilities)

    def _tick(self, tick: int, angles: Floats, abilities: Abilities) -> None:
        codec = self.codec
        if self._watch.is_restart(tick) or self._core is None:
            self._restart(tick, abilities)
        core = self._core
        assert core is not None
        core.sense_tilt(self._tilts.get(tick, self._tilts[self._estimated_tick]))
        core.sense_legs(angles)
        self._start_by_itself(core)
        before = core.mode
        wanted = self._driver.tick(core.mode.upright, self._watch.elapsed_ticks)
        status = core.tick(tick, angles, wanted, self._gait, self._watch.elapsed_ticks)
        self._plant_fault_age += 1

        codec.stamp(self._applied.header.stamp, tick)
        write_twist(self._applied.twist, core.command[0])
        self._commands.publish(self._applied)
        self._modes.publish(codec.mode(tick, status))
        if not status.mode.stepping:
            self._targets.publish(codec.target(tick + LOOKAHEAD, core.posture(tick)))
        self.ticks += 1
        self._report(core, before, wanted)

    def _restart(self, tick: int, abilities: Abilities) -> None:
        """Begin limp. Only a simulation that starts afresh forgets a fault."""
        before, self._core = self._core, Supervisor(self.robot, abilities)
        anew = before is None or self._simulated
        if anew and self._autostart:
            self._driver = Driver(self._script, self.robot.rate)
        elif not anew and before and (before.cause or before.mode is not Mode.LIMP):
            self._core.fault(before.cause or "joint_states stopped for over a second")
        self._must_stand, self._rested_ticks = self._autostart and anew, 0
        for early in range(tick, tick + LOOKAHEAD):
            self._targets.publish(self.codec.target(early, None))

    def _start_by_itself(self, core: Supervisor) -> None:
        if not self._must_stand:
            return
        if self._rested_ticks >= round(SETTLE_TIME * self.robot.rate):
            self._must_stand = False
            try:
                core.stand()
            except StochError as error:
                core.fault(f"cannot stand up: {error}")
        elif self.lockstep or not self._missing_nodes():
            self._rested_ticks += self._watch.elapsed_ticks

    def _report(self, core: Supervisor, before: Mode, wanted: Floats) -> None:
        if core.mode is not before and core.mode.latched:
            self._driver.cancel()
            self.get_logger().error(f"{core.mode}: {core.cause}")
        elif core.mode is not before:
            self.get_logger().info(core.mode.value)
        if core.scaled:
            command = ", ".join(f"{value:.3g}" for value in wanted)
            self.warn(
                "scaled", f"scaled the command ({command}) into the range of the {self._gait}"
            )
        if core.waits_for_zero:
            self.warn("unarmed", "cmd_vel must be zero or silent once before the robot walks")


def main() -> None:
    """Run the node."""
    run(SupervisorNode)
