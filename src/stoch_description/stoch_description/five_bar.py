"""One leg's five-bar linkage, in closed form.

Points in the leg's plane are complex numbers: x forward, y up, the hip motor's pivot at 0.

        hip o---o knee
           /     \\ crank
    upper /       o crank tip
         /      /
  elbow o     / rod
         \\  /
          o  rod joint
           \\  lower
            o foot

Every function takes arrays of any shape, and is finite for any finite input.
"""

from functools import cached_property
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from stoch_description.arrays import Floats, Points
from stoch_description.quantities import Angle, AngleRange, Length, Offset, Positive
from stoch_description.settings import Settings

SINGULARITY_MARGIN = float(np.radians(15))
"""The nearest that two links may come to lying in one line."""


class Linkage(NamedTuple):
    """The moving joints of a leg."""

    elbow: Points
    crank_tip: Points
    rod_joint: Points
    foot: Points


class Workspace(Settings):
    """Where a foot may be sent: a sector below the hip, with its top cut off."""

    min_depth: Length
    max_length: Length
    max_angle: Annotated[Angle, Field(gt=0)]

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if self.max_angle >= np.pi / 2:
            raise ValueError("max_angle must be under a quarter turn; angles are in radians")
        if self.min_depth >= self.max_length * np.cos(self.max_angle):
            raise ValueError("min_depth leaves no room within max_length at max_angle")
        return self

    def clamp(self, foot: Points) -> Points:
        """Return `foot` where it is inside, and a point on the edge where it is not."""
        depth = np.maximum(-foot.imag, self.min_depth)
        half_width = depth * self._slope
        foot = np.minimum(np.maximum(foot.real, -half_width), half_width) - 1j * depth
        return foot * np.minimum(self.max_length / np.abs(foot), 1.0)

    @cached_property
    def _slope(self) -> float:
        return float(np.tan(self.max_angle))


class LinkMasses(Settings):
    """`module` is the housing of the hip and knee motors, which abduction tilts."""

    module: Positive
    upper: Positive
    lower: Positive
    crank: Positive
    rod: Positive


class Leg(Settings):
    """A leg's dimensions and kinematics. `robot.yaml` explains each figure."""

    hip_pivot: tuple[Offset, Offset]
    knee_pivot: tuple[Offset, Offset]
    upper: Length
    lower: Length
    crank: Length
    rod: Length
    rod_joint: Length
    rod_joint_angle: Angle
    hip_zero: Angle
    knee_zero: Angle
    hip_range: AngleRange
    knee_range: AngleRange
    abduction_range: AngleRange | None
    foot_radius: Length
    foot_friction: Annotated[float, Field(gt=0, le=5)]
    masses: LinkMasses
    workspace: Workspace
    stand: tuple[Offset, Offset]
    sit: tuple[Offset, Offset]

    def forward(self, hip: Floats, knee: Floats) -> Linkage:
        """Return the linkage at these motor angles."""
        elbow, crank_tip = self._driven_ends(hip, knee)
        rod_joint = apex(elbow, crank_tip, self.rod_joint, self.rod, turn=-1)
        return Linkage(elbow, crank_tip, rod_joint, elbow + (rod_joint - elbow) / self._to_joint)

    def inverse(self, foot: Points) -> Linkage:
        """Return the linkage that reaches `foot`, solved as two serial chains.

        The elbow lies behind the hip-to-foot line, and the crank ahead of its pivot-to-joint line.
        """
        elbow = apex(0j, foot, self.upper, self.lower, turn=-1)
        rod_joint = elbow + (foot - elbow) * self._to_joint
        crank_tip = apex(self._knee_pivot, rod_joint, self.crank, self.rod, turn=1)
        return Linkage(elbow, crank_tip, rod_joint, foot)

    def motor_angles(self, linkage: Linkage) -> tuple[Floats, Floats]:
        """Return (hip, knee)."""
        upper = linkage.elbow / self._upper_at_zero
        crank = (linkage.crank_tip - self._knee_pivot) / self._crank_at_zero
        return np.arctan2(upper.imag, upper.real), np.arctan2(crank.imag, crank.real)

    def lower_link_rates(self, linkage: Linkage) -> tuple[Floats, Floats]:
        """Return how fast the lower link turns per unit of hip rate, and of knee rate."""
        elbow, crank_tip, rod_joint, _ = linkage
        # The rod does not stretch, so both of its ends move equally along it.
        rod = np.conj(rod_joint - crank_tip)
        lever = (rod * (rod_joint - elbow)).imag
        lever = np.copysign(np.maximum(np.abs(lever), 1e-9), lever)
        return -(rod * elbow).imag / lever, (rod * (crank_tip - self._knee_pivot)).imag / lever

    def jacobian(self, linkage: Linkage) -> tuple[Points, Points]:
        """Return the foot's velocity per unit of hip rate, and of knee rate."""
        by_hip, by_knee = self.lower_link_rates(linkage)
        lower = 1j * (linkage.foot - linkage.elbow)
        return 1j * linkage.elbow + by_hip * lower, by_knee * lower

    def motor_rates(self, linkage: Linkage, foot_velocity: Points) -> tuple[Floats, Floats]:
        """Return the (hip, knee) rates that move the foot so. It must be in the workspace."""
        by_hip, by_knee = self.jacobian(linkage)
        determinant = _cross(by_hip, by_knee)
        return (
            _cross(foot_velocity, by_knee) / determinant,
            _cross(by_hip, foot_velocity) / determinant,
        )

    def overreach(self, hip: Floats, knee: Floats) -> Floats:
        """Return how far (m) the two motors strain the loop towards locking; 0 when clear.

        Each motor can be within its own range while together they fold the rod onto the lower
        link, where the foot flips through a singularity or the motors fight each other.
        """
        elbow, crank_tip = self._driven_ends(hip, knee)
        span = np.abs(crank_tip - elbow)
        shortest, longest = self._span_range
        return np.maximum(np.maximum(shortest - span, span - longest), 0.0)

    def compute_loop_gap(self, hip: Floats, knee: Floats) -> Floats:
        """Return by how much (m) the loop cannot close at all; 0 even at a dead point."""
        elbow, crank_tip = self._driven_ends(hip, knee)
        span = np.abs(crank_tip - elbow)
        too_short = abs(self.rod - self.rod_joint) - span
        return np.maximum(np.maximum(too_short, span - self.rod - self.rod_joint), 0.0)

    def is_inverted(self, hip: Floats, knee: Floats) -> np.ndarray:
        """Return where the elbow or the crank is clearly on the other branch than `inverse` gives.

        A collapsed leg folds a little past straight, and unfolds again without strain.
        """
        elbow, crank_tip, rod_joint, foot = self.forward(hip, knee)
        crank = crank_tip - self._knee_pivot
        return ~(_is_singular(foot - elbow, elbow) & _is_singular(crank, rod_joint - crank_tip))

    def _driven_ends(self, hip: Floats, knee: Floats) -> tuple[Points, Points]:
        elbow = self._upper_at_zero * np.exp(1j * hip)
        return elbow, self._knee_pivot + self._crank_at_zero * np.exp(1j * knee)

    @cached_property
    def _knee_pivot(self) -> complex:
        return complex(*self.knee_pivot)

    @cached_property
    def _upper_at_zero(self) -> complex:
        return complex(self.upper * np.exp(1j * self.hip_zero))

    @cached_property
    def _crank_at_zero(self) -> complex:
        return complex(self.crank * np.exp(1j * self.knee_zero))

    @cached_property
    def _to_joint(self) -> complex:
        """Turns the elbow-to-foot vector into the elbow-to-rod-joint vector."""
        return complex(self.rod_joint / self.lower * np.exp(1j * self.rod_joint_angle))

    @cached_property
    def _span_range(self) -> tuple[float, float]:
        opening = self.rod_joint * np.exp(1j * SINGULARITY_MARGIN)
        return abs(self.rod - opening), abs(self.rod + opening)

    @model_validator(mode="after")
    def _check_workspace(self) -> Self:
        for name, foot in (("stand", self.stand), ("sit", self.sit)):
            if abs(self.workspace.clamp(np.array(complex(*foot))) - complex(*foot)) > 1e-9:
                raise ValueError(f"{name} {list(foot)} is outside the workspace")
        if self.foot_radius >= self.lower:
            raise ValueError("foot_radius is larger than lower; lengths are in metres")
        if self.abduction_range and not self.abduction_range[0] < 0 < self.abduction_range[1]:
            raise ValueError("abduction_range must include 0; null means no abduction motors")

        across = np.linspace(-1, 1, 41) * self.workspace.max_length
        feet = self.workspace.clamp((across + 1j * across[:21, None]).ravel())
        elbow, crank_tip, rod_joint, _ = linkage = self.inverse(feet)
        hip, knee = self.motor_angles(linkage)
        crank, rod = crank_tip - self._knee_pivot, rod_joint - crank_tip
        faults = {
            "upper and lower cannot reach it": np.abs(np.abs(feet - elbow) - self.lower) > 1e-9,
            "crank and rod cannot reach it": np.abs(np.abs(rod) - self.rod) > 1e-9,
            "upper and lower nearly line up": _is_singular(elbow, feet - elbow),
            "crank and rod nearly line up": _is_singular(rod, crank),
            "rod and lower nearly line up": _is_singular(rod, rod_joint - elbow),
            "the hip leaves hip_range": hip != np.clip(hip, *self.hip_range),
            "the knee leaves knee_range": knee != np.clip(knee, *self.knee_range),
        }
        for cause, faulty in faults.items():
            if faulty.any():
                foot = feet[faulty][0]
                raise ValueError(
                    f"the workspace includes ({foot.real:.3f}, {foot.imag:.3f}), where {cause}"
                )
        if self.overreach(np.zeros(1), np.zeros(1))[0] > 0:
            raise ValueError("the loop cannot close at hip_zero and knee_zero")
        return self


def apex(start: Points | complex, end: Points, near: float, far: float, turn: int) -> Points:
    """Return the point `near` from `start` and `far` from `end`, anticlockwise for `turn` 1."""
    base = end - start
    length = np.maximum(np.abs(base), 1e-9)
    cosine = (length + (near * near - far * far) / length) / (2 * near)
    cosine = np.minimum(np.maximum(cosine, -1.0), 1.0)
    return start + base * (near / length) * (cosine + (turn * 1j) * np.sqrt(1 - cosine * cosine))


def _cross(a: Points, b: Points) -> Floats:
    return (np.conj(a) * b).imag


def _is_singular(a: Points, b: Points) -> np.ndarray:
    """Whether `b` fails to lie clearly anticlockwise of `a`."""
    return _cross(a, b) < np.abs(a * b) * np.sin(SINGULARITY_MARGIN)
