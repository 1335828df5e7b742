"""Running nodes in a process: one each from a launch file, or all together from `stoch sim`."""

import gc
import inspect
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import rclpy
from rclpy.exceptions import ParameterException
from rclpy.executors import Executor
from rclpy.experimental import EventsExecutor
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from stoch_description.errors import StochError
from stoch_gait.interrupts import interrupts
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.reach import confine
from stoch_gait.nodes.timer_recovery import recover_timers
from stoch_gait.priority import real_time

LAUNCHER = "STOCH_LAUNCHER_PID"
"""`ros2 launch` leaves its nodes running when it gets SIGTERM, so they watch this parent."""
CHECK_PERIOD = 0.04
"""Seconds between looks at whether to stop. Looking after every message costs a tenth more."""
LINGER_TIME = 0.1
"""Seconds for a recorder, which yields to us, to take our last messages before we are gone."""
STOP_TIMEOUT = 12.0
"""Seconds for nodes to finish after `stop`. A plant lowers the robot in a fraction of that."""


@contextmanager
def ros(args: list[str] | None = None) -> Iterator[Callable[[], bool]]:
    """Start ROS, confined to this machine. Yield a function that says whether to stop."""
    confine(os.environ)
    launcher = os.environ.get(LAUNCHER)
    with interrupts() as signals:
        try:
            rclpy.init(args=args, signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise StochError(f"cannot start ROS: {error}") from error
        try:
            yield lambda: bool(signals) or launcher not in (None, str(os.getppid()))
        finally:
            rclpy.shutdown()


def spin(
    nodes: Sequence[LoopNode],
    should_stop: Callable[[], bool],
    on_stop: Callable[[], None] = lambda: None,
) -> None:
    """Run nodes until one finishes or fails, or it is time to stop; then destroy them."""
    over = Future()

    def check() -> None:
        if not over.done() and (should_stop() or any(n.finished or n.failure for n in nodes)):
            over.set_result(None)

    # A timer, since the executor's own time-out never ends a spin whose queue stays busy.
    nodes[0].every(CHECK_PERIOD, check)
    executor = EventsExecutor()  # A quarter of the default executor's cost for each message.
    for node in nodes:
        executor.add_node(node)
    # Each of these would otherwise hold a tick up for several more: rclpy's first log line, for
    # which `inspect` indexes every module, and a full collection of all that was imported.
    inspect.stack()
    gc.freeze()
    try:
        with recover_timers(nodes):
            while not over.done():
                executor.spin_until_future_complete(over, timeout_sec=1.0)
        on_stop()
        for node in nodes:
            node.stop()
            if node.finished:  # It must not act on messages while the others finish.
                executor.remove_node(node)
        _finish_nodes(executor, nodes)
    finally:
        executor.shutdown()
        time.sleep(LINGER_TIME)
        for node in nodes:
            node.destroy_node()
    for node in nodes:
        if node.failure:
            raise node.failure


def _finish_nodes(executor: Executor, nodes: Sequence[LoopNode]) -> None:
    """Spin until each node finishes or fails. One that exceeds `STOP_TIMEOUT` is failed."""
    deadline = time.monotonic() + STOP_TIMEOUT
    while running := [node for node in nodes if not (node.finished or node.failure)]:
        if time.monotonic() > deadline:
            names = ", ".join(node.get_name() for node in running)
            running[0].failure = StochError(f"{names} did not stop within {STOP_TIMEOUT:g} s")
            return
        executor.spin_once(timeout_sec=0.1)


def run(node_type: Callable[[], LoopNode]) -> None:
    """Be one node's executable."""
    try:
        with ros() as should_stop:
            node = node_type()
            with real_time(0 if node.lockstep else node.priority):
                spin([node], should_stop)
    except (StochError, ParameterException) as error:
        sys.exit(f"stoch: {error}")
