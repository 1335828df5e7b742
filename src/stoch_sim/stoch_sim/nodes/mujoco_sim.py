"""joint_commands -> joint_states, imu/data_raw; and ground_truth/*, /clock."""

import json
import time
from contextlib import ExitStack
from typing import Any

from rosgraph_msgs.msg import Clock

from stoch_description.errors import StochError
from stoch_description.robot import Actuator
from stoch_gait.nodes import topics
from stoch_gait.nodes.inbox import RESTART_GAP
from stoch_gait.nodes.keyboard import HELP, Keyboard
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.plant_link import PlantLink
from stoch_gait.nodes.runtime import run
from stoch_gait.priority import CRITICAL
from stoch_gait.rotations import to_body
from stoch_gait.signals import Odometry
from stoch_gait.supervisor import Mode
from stoch_gait.tally import Score
from stoch_gait.terminal import terminal_keys
from stoch_sim.nodes.trial import WORLD_FRAME, declare_trial
from stoch_sim.plant import SimulatedPlant
from stoch_sim.scorecard import Scorecard
from stoch_sim.world import Effort

FRAME_TIME = 1 / 30
STALL_TIME = 20.0
"""Seconds that lockstep waits for one tick's answer before it gives up."""
GRACE_TIME = 0.05
"""Seconds that real time waits for it, before it steps on without."""
SETTLING_TIME = 1.0
"""Seconds that a limp robot is simulated after a fault, to see whether it overturns."""


class MujocoSimNode(LoopNode):
    """The simulated plant: in real time, or in lockstep as fast as the graph answers."""

    def __init__(self, **options: Any) -> None:
        super().__init__("mujoco_sim", **options)
        actuator = Actuator.named(self.setting("actuator", "servo", "servo or ideal."))
        self._duration = self.setting("duration", 0.0, "Seconds to walk; 0 for no end.")
        self.plant = SimulatedPlant(self.robot, actuator, [declare_trial(self)])
        self._scorecard: Scorecard | None = None
        self._walked_ticks, self._walk_started, self._stepped = 0, 0.0, time.monotonic()
        self._paused = self._must_reset = False
        self._waits = self._limp_ticks = 0

        self._link = PlantLink(self, self._on_answer)
        self._truth = self.publisher(topics.GROUND_TRUTH)
        self._true_joints = self.publisher(topics.TRUE_JOINTS)
        self._clocks = self.publisher(topics.CLOCK)
        self._clock_message = Clock()
        self.offer("reset", lambda: setattr(self, "_must_reset", True))
        self.offer("pause", lambda: setattr(self, "_paused", True))
        self.offer("resume", self._resume)
        self.offer("push", self.plant.shove)
        self._resources = ExitStack()
        self._open_controls()
        self._starter = self.every(0.02, self._begin)

    @property
    def score(self) -> Score:
        """The walk so far, counted from standing. A robot that failed to stand up has fallen."""
        if self._scorecard:
            return self._scorecard.score()
        simulation = self.plant.simulation
        overturned = bool(simulation.is_overturned(simulation.trunk)[0])
        halted = self._link.status.mode is Mode.HALTED
        return Scorecard(simulation).score()._replace(fell=overturned or halted)

    @property
    def wall_time(self) -> float:
        """The seconds that the walk has taken."""
        return self._stepped - self._walk_started if self._scorecard else 0.0

    def health(self) -> dict[str, str]:
        """Add the ticks that were spent waiting for the graph, and the guard's fault."""
        fault = self.plant.guard.cause
        return {"paused": str(self._paused), "waits": str(self._waits), "fault": fault}

    def destroy_node(self) -> None:
        """Close the window, and give the terminal back."""
        self._resources.close()
        super().destroy_node()

    def _begin(self) -> None:
        if not self._link.may_begin():
            return
        self._starter.cancel()
        self._stepped = time.monotonic()
        if self.lockstep:
            self.every(1.0, self._check_progress)
        else:
            self.every(self.robot.tick, self._on_time)
        self._link.publish(self.plant.joints, self.plant.imu)

    def _resume(self) -> None:
        self._paused, self._stepped = False, time.monotonic()
        self._on_answer()

    def _on_answer(self) -> None:
        if self.lockstep and self._link.answered:
            self._step()

    def _on_time(self) -> None:
        """A graph that cannot keep up slows the simulation; one that has stopped still halts it."""
        guard = self.plant.guard
        awaited = not (self._link.answered or guard.is_limp or guard.cause or self._paused)
        if awaited and time.monotonic() - self._stepped < GRACE_TIME:
            self._waits += 1
        else:
            self._step()

    def _check_progress(self) -> None:
        if not self._paused and time.monotonic() - self._stepped > STALL_TIME:
            why = self.plant.guard.cause or "a node is missing, or not in lockstep"
            raise StochError(f"no answer to a tick for {STALL_TIME:g} s: {why}")

    def _step(self) -> None:
        if self._paused or self.finished:
            return
        plant, link, skip = self.plant, self._link, 0
        effort = None
        if self._must_reset:
            plant.reset()
            self._must_reset, self._scorecard, self._walked_ticks = False, None, 0
            skip = round(RESTART_GAP * self.robot.rate)
        else:
            if self._scorecard is None and link.status.mode.upright:
                self._scorecard, self._walk_started = Scorecard(plant.simulation), time.monotonic()
            effort = plant.step(pushed=self._scorecard is not None)
            link.brief(plant.guard)
            if self._scorecard:
                self._scorecard.update(effort, link.status.mode.upright and not plant.guard.cause)
                self._walked_ticks += 1
        self._stepped = time.monotonic()
        if self._duration and self._is_over():
            self.finished = True
            return
        link.publish(plant.joints, plant.imu, skip)
        self._publish_truth(effort)

    def _is_over(self) -> bool:
        guard = self.plant.guard
        if self._scorecard and self._scorecard.fell[0]:
            return True
        if not guard.cause and not self._link.status.mode.latched:
            self._limp_ticks = 0
            return self._walked_ticks >= max(round(self._duration * self.robot.rate), 1)
        self._limp_ticks += guard.is_limp
        if self._limp_ticks < SETTLING_TIME * self.robot.rate:
            return False
        if guard.cause:
            raise StochError(f"the plant halted: {guard.cause}")
        if self._scorecard is None:
            raise StochError("the robot did not stand up")
        raise StochError("the run was cut short: the supervisor cut the motors' power")

    def _publish_truth(self, effort: Effort | None) -> None:
        """`effort` is that of the step that led to this tick; None after a reset."""
        if effort and self._true_joints.get_subscription_count():
            joints = self.plant.simulation.joints._asdict() | {"effort": effort.torque[:, -1]}
            message = self.codec.joint_state(self._link.tick, self.codec.joints, **joints)
            self._true_joints.publish(message)
        if self._clocks.get_subscription_count():
            self.codec.stamp(self._clock_message.clock, self._link.tick)
            self._clocks.publish(self._clock_message)
        if self._truth.get_subscription_count():
            trunk = self.plant.simulation.trunk
            position, orientation = self.plant.simulation.pose()
            velocity = to_body(trunk.rotation, trunk.velocity)
            truth = Odometry(position[None], orientation[None], velocity, trunk.spin)
            self._truth.publish(self.codec.odometry(self._link.tick, truth, WORLD_FRAME))

    def _open_controls(self) -> None:
        windowed = self.setting("window", False, "Show the robot in a window.")
        self.priority = 0 if windowed else CRITICAL  # Drawing must not take the desktop's cores.
        typed = self.setting("terminal", False, "Take keys from the terminal.")
        if not windowed and not typed:
            return
        keyboard = Keyboard(self, lambda: self._link.status)
        self.get_logger().info(HELP)
        sources = [self._resources.enter_context(terminal_keys())] if typed else []
        if windowed:
            from stoch_sim.window import Window  # It loads OpenGL.

            window = Window(self.plant.simulation)
            self._resources.callback(window.close)
            sources.append(window.take_keys)

        def refresh() -> None:
            for key in (key for source in sources for key in source()):
                keyboard.press(key)
            keyboard.keep_alive()
            if windowed:
                self.finished |= not window.show()

        self.every(FRAME_TIME, refresh)


class _Standalone(MujocoSimNode):
    """As a process of its own, the node has nobody to hand its score to, so it logs it."""

    def destroy_node(self) -> None:
        if not self.failure:
            self.get_logger().info(json.dumps(self.score._asdict() | {"wall_time": self.wall_time}))
        super().destroy_node()


def main() -> None:
    """Run the node."""
    run(_Standalone)
