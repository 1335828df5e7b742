"""A bag as a regression test: do the control nodes still send the commands that it recorded?"""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from sensor_msgs.msg import JointState

from stoch_bringup.bags import rerun
from stoch_bringup.bags.reader import Bag
from stoch_bringup.bags.record import decode
from stoch_description.arrays import Floats
from stoch_description.errors import StochError
from stoch_description.robot import JOINTS
from stoch_gait.nodes import topics
from stoch_gait.nodes.messages import BadMessage, Codec
from stoch_gait.nodes.runtime import ros

TOLERANCE = 1e-5
"""In radians and newton metres. Another processor may round the network's sums differently."""
EXCERPT_TIME = 3.0


@dataclass
class Verdict:
    """How the nodes' commands differ from the recorded ones. Arrays have a value for each joint."""

    compared: int = 0
    skipped: int = 0
    """The ticks at the start whose commands depend on what came before the bag."""
    differing: int = 0
    first_difference: str = ""
    estimated: bool = False
    """False if the recorded odom stood in for the estimator, whose start the bag lacks."""
    largest: Floats = field(default_factory=lambda: np.zeros((2, len(JOINTS))))
    """The largest difference in position, and in effort."""
    squares: Floats = field(default_factory=lambda: np.zeros(len(JOINTS)))
    excerpt: list[tuple[float, Any, Any]] = field(default_factory=list)
    """From the first difference on: the time, and the desired angles then and now."""

    @property
    def rms(self) -> Floats:
        """The root mean square of the difference in position."""
        return np.sqrt(self.squares / self.compared)


def verify(
    bag: Bag,
    robot: Path | None = None,
    policy: str | Path | None = None,
    progress: Callable[[float], None] = lambda seconds: None,
) -> Verdict:
    """Feed a bag to the nodes, with the robot and policy that it holds unless others are given."""
    bag.require(*rerun.NEEDED)
    policy = policy or bag.extract(topics.POLICY_FILE)
    if not policy:
        raise StochError(f"{bag.path} lacks {topics.POLICY_FILE.name}; give the policy")
    verdict, first = Verdict(), None
    with ros(args=[]) as should_stop:
        nodes = rerun.Rerun(bag, robot or bag.extract(topics.ROBOT_FILE), policy)
        codec, rate = Codec(nodes.robot), nodes.robot.rate
        for tick, records in bag.ticks(rate, *rerun.TOPICS):
            first = tick if first is None else first
            seconds = (tick - first) / rate
            try:
                answer = nodes.answer(tick, records)
                if not (recorded := records[topics.JOINT_COMMANDS.name]):
                    continue
                if not nodes.is_comparable(tick) or not records[topics.JOINT_STATES.name]:
                    verdict.skipped += 1
                    continue
                then = _read(codec, decode(topics.JOINT_COMMANDS, recorded[0].data))
                now = _read(codec, answer) if answer else "silent"
            except BadMessage as why:
                raise StochError(f"{bag.path} has a bad message at {seconds:.3f} s: {why}") from why
            if difference := _compare(verdict, then, now):
                verdict.differing += 1
                where = f"tick {tick - first} ({seconds:.3f} s): {difference}"
                verdict.first_difference = verdict.first_difference or where
            powered = not isinstance(then, str) and not isinstance(now, str)
            if powered and verdict.differing and len(verdict.excerpt) < EXCERPT_TIME * rate:
                verdict.excerpt.append((seconds, then[0], now[0]))
            if tick % rate == 0:
                progress(seconds)
                if should_stop():
                    raise KeyboardInterrupt
    if not verdict.compared:
        raise StochError(f"{bag.path} lies wholly within one walk; record from before it begins")
    verdict.estimated = nodes.estimates
    return verdict


def _read(codec: Codec, message: JointState) -> Floats | str:
    command = codec.read_order(message, codec.joints, "effort")
    return "limp" if command is None else command.reshape(2, -1)


def _compare(verdict: Verdict, then: Floats | str, now: Floats | str) -> str:
    """Count a tick; return how its commands differ, if they do."""
    verdict.compared += 1
    if isinstance(then, str) or isinstance(now, str):
        was, is_now = (state if isinstance(state, str) else "powered" for state in (then, now))
        return "" if was == is_now else f"every joint was {was}, and is now {is_now}"
    error = np.abs(now - then)
    verdict.largest = np.maximum(verdict.largest, error)
    verdict.squares += np.square(error[0])
    if error.max() <= TOLERANCE:
        return ""
    row, joint = np.argwhere(error > TOLERANCE)[0]
    quantity = f"{JOINTS[joint]} {('position', 'effort')[row]}"
    return f"{quantity} was {then[row, joint]:.6f}, and is now {now[row, joint]:.6f}"
