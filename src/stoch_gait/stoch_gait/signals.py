"""What flows round the control loop. Every array has a leading axis of `n` robots."""

from typing import NamedTuple

from stoch_description.arrays import Floats

CONTROL_VERSION = "2"
"""Changes whenever the same inputs give other commands. Version 0.1.0 published none."""
LOOKAHEAD = 2
"""Targets are prepared this many ticks ahead, so only the PD law is on a tick's critical path."""
DELAY = LOOKAHEAD + 1
"""Ticks from a measurement to the motors: a plant applies each command one tick later."""


class Joints(NamedTuple):
    """Motor angles and rates, measured or desired, each (n, 4, 3)."""

    position: Floats
    velocity: Floats


class JointCommand(NamedTuple):
    """The set-point for a servo, and the torque for a motor without a loop of its own."""

    position: Floats
    effort: Floats


class ImuSample(NamedTuple):
    """Angular velocity and specific force in the body's axes, each (n, 3)."""

    gyro: Floats
    accelerometer: Floats
    period: float
    """Seconds since the sample before."""


class Odometry(NamedTuple):
    """The trunk's motion, as in nav_msgs/Odometry: velocities are in the body's axes."""

    position: Floats
    """x and y from where the robot started; z above the ground under it."""
    orientation: Floats
    linear_velocity: Floats
    angular_velocity: Floats
