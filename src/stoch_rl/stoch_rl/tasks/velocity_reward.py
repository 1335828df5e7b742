"""The reward of the `velocity` task. Each term is a rate per second, without units."""

from typing import NamedTuple

import numpy as np

from stoch_description.arrays import Flags, Floats
from stoch_description.quantities import Weight
from stoch_description.robot import Robot
from stoch_description.settings import NullableSettings
from stoch_rl.planners.velocity import Steering, VelocityPlanner
from stoch_sim.world import Effort, Trunk


class VelocityReward(NullableSettings):
    """The weight of each term below, and the price of a fall."""

    alive: Weight = 4.0
    tracking: Weight = 3.0
    lag: Weight = 5.0
    heading: Weight = 3.0
    wobble: Weight = 0.08
    tilt: Weight = 4.0
    clearance: Weight = 6.0
    footfall: Weight = 0.5
    slip: Weight = 0.5
    torque: Weight = 2.0
    saturation: Weight = 24.0
    jitter: Weight = 1.5
    correction: Weight = 2.0
    crowding: Weight = 6.0
    footing: Weight = 0.0
    overreach: Weight = 3.0
    fall: Weight = 8.0


class Stride(NamedTuple):
    """What a term may look at: the truth after one step of the policy."""

    robot: Robot
    steering: Steering
    planner: VelocityPlanner
    trunk: Trunk
    effort: Effort
    saturated: Flags
    """Where `effort` is at the limit of that robot's randomised motors."""
    command: Floats
    action: Floats
    velocity_error: Floats
    """The command less the velocity, (n, 2), averaged over about a step."""
    heading_error: Floats
    foot_heights: Floats
    foot_velocities: Floats
    feet_touch: Flags
    slope: Floats
    shove: Floats
    """The parts of the robot's weight with which the slope, and the latest push, pull."""


def alive(stride: Stride) -> Floats:
    """Keeps the sum positive, so that falling is never a way out."""
    return np.ones(len(stride.action))


def tracking(stride: Stride) -> Floats:
    """Pays for the last few centimetres a second."""
    return np.exp(lag(stride) / 0.2)


def lag(stride: Stride) -> Floats:
    """Pulls towards the commanded velocity from any distance."""
    error = np.linalg.norm(stride.velocity_error, axis=1) / stride.steering.commands.forward
    return -np.minimum(error, 0.8)


def heading(stride: Stride) -> Floats:
    """Makes the turns add up to the command, so that a straight walk stays straight."""
    return -np.abs(stride.heading_error)


def wobble(stride: Stride) -> Floats:
    """Penalises any spin of the trunk but the commanded turn."""
    spin = stride.trunk.spin - stride.command * (0, 0, 1)
    return -np.minimum(np.square(spin).sum(axis=1), 8.0)


def tilt(stride: Stride) -> Floats:
    """Keeps the trunk parallel to the ground."""
    return -np.square(stride.trunk.rotation[:, 2, :2]).sum(axis=1)


def clearance(stride: Stride) -> Floats:
    """Penalises a swing foot that passes lower than most of the gait's arch."""
    # The servos trail the plan by about a fifth of a swing.
    arch = np.sin(np.pi * np.maximum(stride.planner.clock.swing - 0.2, 0)) ** 2
    wanted = 0.75 * arch * stride.planner.fade[:, None]
    return -np.clip(wanted - stride.foot_heights / stride.steering.lift, 0, wanted).sum(axis=1)


def footfall(stride: Stride) -> Floats:
    """Penalises a foot in the air late in its stance, so that the gait is as named."""
    clock = stride.planner.clock
    stance = clock.leg_phases / clock.duty[:, None]
    return -((stance > 0.35) & (stance < 1) & ~stride.feet_touch).sum(axis=1).astype(float)


def slip(stride: Stride) -> Floats:
    """Penalises feet that slide."""
    speed = np.linalg.norm(stride.foot_velocities[..., :2], axis=2)
    return -np.minimum(speed * stride.feet_touch / stride.steering.commands.forward, 1).sum(axis=1)


def torque(stride: Stride) -> Floats:
    """Penalises the motors' heat."""
    return -np.square(stride.effort.torque / stride.robot.motor.stall_torque).mean(axis=(1, 2, 3))


def saturation(stride: Stride) -> Floats:
    """Penalises motors at their limit, where they have nothing left to recover with.

    Top speed needs all that the motors have, as do a slope and a push; none of these is penalised.
    """
    speed = np.abs(stride.command[:, 0]) / stride.steering.commands.forward
    need = speed + 2 * (stride.shove + stride.slope)
    saturated = stride.saturated.mean(axis=(1, 2, 3))
    return -saturated * np.clip(3 * (0.85 - need), 0, 1)


def jitter(stride: Stride) -> Floats:
    """Penalises actions that change quickly."""
    return -4 * np.square(stride.action - stride.planner.correction).mean(axis=1)


def correction(stride: Stride) -> Floats:
    """Prefers the plain gait where it will do."""
    return -np.square(stride.planner.correction).mean(axis=1)


def crowding(stride: Stride) -> Floats:
    """Penalises front and back feet that close in, which pays at once but lets a push tip it."""
    fl, fr, bl, br = stride.planner.correction[:, :12:3].T
    return -np.square(np.maximum(bl + br - fl - fr, 0) / 2)


def footing(stride: Stride) -> Floats:
    """Penalises giving up the brace: a narrower pair of feet, or front feet that draw back.

    A slope needs both, and top speed the latter.
    """
    fl, fr, bl, br = stride.planner.correction[:, :12].reshape(-1, 4, 3).transpose(1, 2, 0)
    slowness = stride.steering.slowness(stride.command)
    given_up = np.maximum([fr[1] - fl[1], br[1] - bl[1], -(fl[0] + fr[0]) * slowness], 0) / 2
    return -np.square(given_up * np.maximum(1 - 3 * stride.slope, 0)).sum(axis=0)


def overreach(stride: Stride) -> Floats:
    """Penalises foot targets outside the workspace."""
    return -stride.planner.overreach / stride.robot.leg.workspace.max_length


TERMS = (
    *(alive, tracking, lag, heading, wobble, tilt, clearance, footfall, slip),
    *(torque, saturation, jitter, correction, crowding, footing, overreach),
)
