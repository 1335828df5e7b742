"""The graph's topics. Names are relative, so a namespace works."""

from enum import Enum, auto
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState, TimeReference
from std_msgs.msg import String, UInt8MultiArray
from trajectory_msgs.msg import JointTrajectory

DEPTH = 32
WRITER_DEPTH = 400
"""What a publisher keeps for sending again, so that a recorder that stalls loses nothing."""
REPLAY_NAMESPACE = "/replay"
"""Bags play here, and no plant runs here."""
FRESH_START = "fresh start"


class Delivery(Enum):
    """What a reader needs of a topic."""

    STREAM = auto()
    """One a tick: the next message makes up for a lost one."""
    EVERY = auto()
    """Every message counts."""
    LATCHED = auto()
    """The last message holds, for a late joiner too."""
    OUTSIDE = auto()
    """It comes from, or goes to, the user's own nodes, and lockstep does not wait for it."""


class Topic(NamedTuple):
    """A topic, and how it is delivered."""

    name: str
    type: Any
    delivery: Delivery = Delivery.STREAM

    def qos(self, lockstep: bool, reading: bool) -> QoSProfile:
        """Return the QoS of a publisher or a subscription.

        In lockstep, a node that is discovered late is sent what it missed, so no handshake is
        needed. In real time, readers of a stream ask for no acknowledgements.
        """
        latched, outside = self.delivery is Delivery.LATCHED, self.delivery is Delivery.OUTSIDE
        profile = QoSProfile(depth=1 if latched else DEPTH if reading else WRITER_DEPTH)
        if latched or (lockstep and not outside):
            profile.durability = DurabilityPolicy.TRANSIENT_LOCAL
        elif reading and self.delivery is not Delivery.EVERY:
            profile.reliability = ReliabilityPolicy.BEST_EFFORT
        return profile


CMD_VEL = Topic("cmd_vel", Twist, Delivery.OUTSIDE)
CMD_VEL_STAMPED = Topic("cmd_vel", TwistStamped, Delivery.OUTSIDE)
CMD_VEL_APPLIED = Topic("cmd_vel_applied", TwistStamped)
MODE = Topic("mode", TimeReference)
ABILITIES = Topic("policy_abilities", String, Delivery.LATCHED)
POLICY_FILE = Topic("policy_file", UInt8MultiArray, Delivery.LATCHED)
ROBOT_FILE = Topic("robot_file", String, Delivery.LATCHED)
CONTROL_VERSION = Topic("control_version", String, Delivery.LATCHED)
ROBOT_DESCRIPTION = Topic("robot_description", String, Delivery.LATCHED)
SETTINGS = Topic("settings", String, Delivery.LATCHED)
INPUTS_USED = Topic("inputs_used", TimeReference, Delivery.OUTSIDE)
"""At its tick, a node used the message of `time_ref` on the topic `source`, or started afresh."""
STEP_PLAN = Topic("step_plan", JointTrajectory, Delivery.EVERY)
FOOT_TARGETS = Topic("foot_targets", JointState)
JOINT_TARGETS = Topic("joint_targets", JointState)
JOINT_COMMANDS = Topic("joint_commands", JointState)
SET_POINTS = Topic("joint_set_points", JointState, Delivery.OUTSIDE)
"""What a real plant sent its motors at a tick: the command, if that came in time."""
JOINT_STATES = Topic("joint_states", JointState)
IMU_RAW = Topic("imu/data_raw", Imu)
IMU_ALIGNED = Topic("imu/data_aligned", Imu)
"""Another node's imu/data_raw, in base_link's axes and with the plant's stamps."""
IMU = Topic("imu/data", Imu, Delivery.OUTSIDE)
ODOM = Topic("odom", Odometry)
CLOCK_STEP = Topic("clock_step", TimeReference, Delivery.EVERY)
"""The wall clock has stepped: the tick that would have had this stamp will have `time_ref`."""
PLANT_FAULT = Topic("plant_fault", String, Delivery.OUTSIDE)
DIAGNOSTICS = Topic("diagnostics", DiagnosticArray, Delivery.OUTSIDE)
GROUND_TRUTH = Topic("ground_truth/odom", Odometry, Delivery.OUTSIDE)
TRUE_JOINTS = Topic("ground_truth/joint_states", JointState, Delivery.OUTSIDE)
CLOCK = Topic("/clock", Clock, Delivery.OUTSIDE)
