"""A bounded motion that shows a servo's dynamics.

Slow waves show the ratios of stiffness, damping and inertia. Only steps that drive the motor to its
known limits show their scale, since a servo reports no torque.
"""

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.robot import Robot

DURATION = 20.0
AMPLITUDE = 0.16
"""Radians either side of the standing pose."""
_PHASES = np.arange(12).reshape(4, 3) * 2.4


def excitation(robot: Robot, seconds: float) -> Floats:
    """Return each joint's departure from standing, (4, 3): waves and steps, two seconds of each."""
    waves = sum(np.sin(2 * np.pi * hertz * seconds + _PHASES * hertz) for hertz in (0.7, 2.3, 5.9))
    steps = np.sign(np.sin(2 * np.pi * 1.6 * seconds + _PHASES[:, :1] + (1.0, 0.0, 0.0)))
    size = 0.55 + 0.45 * np.cos(1.3 * seconds)
    motion = waves / 3 if seconds % 4 < 2 else size * steps
    return AMPLITUDE * motion * (robot.joint_limits[1] > 0)
