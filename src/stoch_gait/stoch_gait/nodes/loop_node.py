"""What every node of the control loop has: the robot, its clock, and diagnostics."""

import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.subscription import Subscription
from rclpy.timer import Timer
from std_msgs.msg import String
from std_srvs.srv import Trigger

from stoch_description.errors import StochError
from stoch_description.robot import load_robot
from stoch_gait.nodes import topics
from stoch_gait.nodes.messages import BadMessage, Codec
from stoch_gait.nodes.robot_check import check_robot_file
from stoch_gait.nodes.topics import Delivery, Topic
from stoch_gait.priority import present

LOG_PERIOD = 60.0
"""Seconds before the same warning is logged again. `diagnostics` counts every one."""
QUIET_TIME, LAST_WORDS_TIME = 0.3, 4.0


class LoopNode(Node):
    """A node of the graph. Setting `finished` or `failure` ends its process."""

    priority = 0
    """The real-time priority of its process, outside lockstep."""
    checks_robot = True
    """Whether it takes no input from the loop unless its robot is the supervisor's."""

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.robot = load_robot(self.setting("robot", "", "A robot file; empty for Stoch 2."))
        self.lockstep = self.setting("lockstep", False, "Wait for every input of every tick.")
        self.codec = Codec(self.robot)
        self.finished = False
        self.failure: StochError | None = None
        self.ticks = 0
        """How many ticks this node has handled."""
        self._warnings: Counter[str] = Counter()
        self._logged: dict[str, float] = {}
        self._recent_warning = ""
        self._reported = (time.monotonic(), 0)
        self._diagnostics = self.publisher(topics.DIAGNOSTICS)
        self.every(1.0, self._publish_diagnostics)
        self._robot_matches: bool | None = True
        """None until `robot_file` has been received."""
        if self.checks_robot and not self.is_replaying:
            self._robot_matches = None
            self._robot_file = self.subscribe(topics.ROBOT_FILE, self._on_robot_file)
        self.subscribe(topics.CLOCK_STEP, self.codec.schedule_clock_step)

    @property
    def is_replaying(self) -> bool:
        """Whether the node is in the namespace where bags play."""
        return f"{self.get_namespace()}/".startswith(f"{topics.REPLAY_NAMESPACE}/")

    def setting(self, name: str, default: Any, description: str, fixed: bool = True) -> Any:
        """Declare a parameter, and return its value."""
        descriptor = ParameterDescriptor(description=description, read_only=fixed)
        return self.declare_parameter(name, default, descriptor).value

    def cmd_vel_topic(self) -> Topic:
        """Declare the parameter for the type that we publish `cmd_vel` as; return that topic."""
        stamped = self.setting("stamped_cmd_vel", False, "Publish cmd_vel as TwistStamped.")
        return topics.CMD_VEL_STAMPED if stamped else topics.CMD_VEL

    def publisher(self, topic: Topic) -> Publisher:
        """Return a publisher."""
        return self.create_publisher(topic.type, topic.name, topic.qos(self.lockstep, False))

    def subscribe(self, topic: Topic, callback: Callable[[Any], None]) -> Subscription:
        """Call back with each message. One that raises `BadMessage` is reported and ignored."""
        qos = topic.qos(self.lockstep, reading=True)
        receive = self.guard_callback(topic, callback)
        return self.create_subscription(topic.type, topic.name, receive, qos)

    def guard_callback(
        self, topic: Topic, callback: Callable[[Any], None]
    ) -> Callable[[Any], None]:
        """Return a subscription callback that checks the robot, and handles `callback`'s errors."""
        needs_robot = topic.delivery in (Delivery.STREAM, Delivery.EVERY)

        def receive(message: Any) -> None:
            if needs_robot and not self._robot_matches and not self._may_skip_robot_check():
                return
            try:
                if not self.failure:
                    callback(message)
            except BadMessage as why:
                self.warn(f"bad_{topic.name}", f"ignored a message on {topic.name}: {why}")
            except StochError as error:
                self.failure = error

        return receive

    def every(self, seconds: float, callback: Callable[[], None]) -> Timer:
        """Call back at a steady rate, whatever the wall clock or /clock does."""

        def fire() -> None:
            try:
                callback()
            except StochError as error:
                self.failure = error

        # A clock for each. If timers share one and a callback overruns, rclpy's events executor
        # doubles their queued calls again and again, and messages wait behind them all.
        return self.create_timer(seconds, fire, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def offer(self, name: str, action: Callable[[], None]) -> None:
        """Offer a Trigger service. An action that raises `StochError` is refused, with its text."""

        def serve(request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            try:
                action()
                response.success = True
            except StochError as error:
                response.message = str(error)
            return response

        self.create_service(Trigger, name, serve)

    def warn(self, kind: str, text: str) -> None:
        """Count a problem in `diagnostics`, and log it unless one of its kind was just logged."""
        self._warnings[kind] += 1
        self._recent_warning = text
        now = time.monotonic()
        if now - self._logged.get(kind, -LOG_PERIOD) >= LOG_PERIOD:
            self._logged[kind] = now
            self.get_logger().warning(text)

    def stop(self) -> None:
        """Begin to end. A node that has something to finish first sets `finished` later."""
        self.finished = True

    def finish_when_quiet(self, heard: Callable[[], float]) -> None:
        """End once the monotonic time that `heard` returns stands still, or after a few seconds."""
        stopped = time.monotonic()

        def check() -> None:
            now = time.monotonic()
            quiet = now - max(heard(), stopped) > QUIET_TIME
            self.finished = quiet or now - stopped > LAST_WORDS_TIME

        self.every(0.05, check)

    def health(self) -> dict[str, str]:
        """Return more values for `diagnostics`. One named "fault" makes the status an error."""
        return {}

    def _may_skip_robot_check(self) -> bool:
        """Lockstep must not lose an input, and without a supervisor there is nothing to compare."""
        unchecked = self._robot_matches is None
        return unchecked and (self.lockstep or not self._robot_file.get_publisher_count())

    def _on_robot_file(self, message: String) -> None:
        try:
            check_robot_file(self.get_name(), self.robot, message)
            self._robot_matches = True
        except StochError as error:
            if self._robot_matches is None:
                raise
            # A plant may be powered by now, and must stay alive to lower the robot.
            self._robot_matches = False
            self.warn("other_robot", str(error))

    def _publish_diagnostics(self) -> None:
        (then, ticks), self._reported = self._reported, (time.monotonic(), self.ticks)
        rate = (self.ticks - ticks) / max(self._reported[0] - then, 1e-3)
        values = {"rate": f"{rate:.1f}", "ticks": self.ticks, "priority": present()}
        values |= self.health() | self._warnings
        status = DiagnosticStatus(name=self.get_name(), hardware_id=self.robot.name, message="OK")
        status.values = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
        if fault := values.get("fault"):
            status.level, status.message = DiagnosticStatus.ERROR, str(fault)
        elif self._recent_warning:
            status.level, status.message = DiagnosticStatus.WARN, self._recent_warning
        self._recent_warning = ""
        message = DiagnosticArray(status=[status])
        message.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(message)
