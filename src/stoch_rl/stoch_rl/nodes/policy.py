"""odom + joint_states + mode + cmd_vel_applied -> step_plan."""

from array import array
from typing import Any

from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState, TimeReference
from std_msgs.msg import String, UInt8MultiArray

from stoch_gait.nodes import topics
from stoch_gait.nodes.inbox import Inbox
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.messages import BadMessage, checked, read_odometry, read_twist
from stoch_gait.nodes.runtime import run
from stoch_gait.priority import LOOP
from stoch_gait.signals import LOOKAHEAD
from stoch_gait.supervisor import Status
from stoch_rl.pilot import Pilot
from stoch_rl.policy import DEFAULT, Policy


class PolicyNode(LoopNode):
    """Plans the feet's next curves whenever the last plan runs out."""

    priority = LOOP

    def __init__(self, **options: Any) -> None:
        super().__init__("policy", **options)
        self._policy = Policy(self.setting("policy", DEFAULT, "A name or a file."), self.robot)
        self._pilot = Pilot(self.robot, self._policy)
        # Most ticks need no plan, so messages are kept as they came and read only when one does.
        self._statuses: Inbox[Status] = Inbox()
        self._odoms: Inbox[Odometry] = Inbox()
        self._states: Inbox[JointState] = Inbox()
        self._commands: Inbox[TwistStamped] = Inbox()
        self._plans = self.publisher(topics.STEP_PLAN)
        self.subscribe(topics.MODE, self._on_mode)
        self.subscribe(topics.ODOM, lambda message: self._keep(self._odoms, message))
        self.subscribe(topics.JOINT_STATES, lambda message: self._keep(self._states, message))
        self.subscribe(topics.CMD_VEL_APPLIED, lambda message: self._keep(self._commands, message))
        abilities = String(data=self._policy.abilities.model_dump_json())
        self.publisher(topics.ABILITIES).publish(abilities)
        # So any bag of the graph holds the policy that was really in use.
        content = UInt8MultiArray(data=array("B", self._policy.content))
        self.publisher(topics.POLICY_FILE).publish(content)

    def health(self) -> dict[str, str]:
        """Add the policy."""
        return {"policy": str(self._policy.path), "task": self._policy.info.task}

    def _on_mode(self, message: TimeReference) -> None:
        status, tick = self.codec.read_mode(message), self.codec.tick(message.header.stamp)
        if status.gait not in self._policy.abilities.gaits:
            raise BadMessage("it names a gait that the policy does not have")
        if self._pilot.is_due(tick, status):
            self._statuses.put(tick, status)
            self._plan(tick)

    def _keep(self, inbox: Inbox[Any], message: Any) -> None:
        tick = self.codec.tick(message.header.stamp)
        inbox.put(tick, message)
        self._plan(tick)

    def _plan(self, tick: int) -> None:
        inboxes = (self._statuses, self._odoms, self._states, self._commands)
        if not all(tick in inbox for inbox in inboxes):
            return
        status, state = self._statuses.pop(tick), self._states[tick]
        if not self._pilot.is_due(tick, status):
            return
        joints = self.codec.read_joints(state)
        command = checked([read_twist(self._commands[tick].twist)])
        segment = self._pilot.plan(tick, status, read_odometry(self._odoms[tick]), joints, command)
        # The segment starts at the last target, a tick before the first that it gives.
        self._plans.publish(self.codec.plan(tick + LOOKAHEAD - 1, segment))
        self.ticks += 1


def main() -> None:
    """Run the node."""
    run(PolicyNode)
