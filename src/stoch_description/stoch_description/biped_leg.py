"""The kinematics of a biped's leg with its springs at rest.

Points in the leg's plane are x + iz from the hip's pitch axis, so a joint's angle turns them
anticlockwise.
"""

import numpy as np

from stoch_description.arrays import Floats, Points
from stoch_description.biped import Biped, Point, Rod
from stoch_description.errors import StochError
from stoch_description.five_bar import apex


def _planar(point: Point) -> complex:
    return complex(point[0], point[2])


def _in_plane(rod: Rod, aside: float) -> float:
    """Return a rod's length as seen from the side. Its end's link is `aside` of its start's."""
    return float(np.sqrt(max(rod.length**2 - (aside + rod.end[1] - rod.start[1]) ** 2, 0)))


class BipedLeg:
    """The knee's motor sets the tarsus too, through the Achilles rod."""

    def __init__(self, biped: Biped) -> None:
        self._links = links = biped.links
        self._achilles, self._plantar = biped.achilles_rod, biped.plantar_rod
        toe, heel = _planar(biped.sole.toe), _planar(biped.sole.heel)
        self._sole_angle = np.angle(toe - heel)
        self.hip = np.sum([links.hip_roll.at, links.hip_yaw.at, links.hip_pitch.at], axis=0)
        """The left pitch axis, in the trunk's frame."""
        self.ankle = (-(toe + heel) / 2) * np.exp(-1j * self._sole_angle) + 1j * biped.sole.radius
        """The foot's joint, from the ground under the middle of a flat sole."""
        self._knees = np.linspace(*links.knee.range, 256)
        self._lengths = np.abs(self._ankle(self._knees))
        if not (np.diff(self._lengths) > 0).all():
            raise StochError("the Achilles rod cannot follow the knee through its whole range")

    def tarsus(self, knee: Floats) -> Floats:
        """Return the tarsus's angle."""
        links, rod, joint = self._links, self._achilles, self._tarsus_joint(knee)
        aside = sum(
            link.at[1] for link in (links.knee, links.shin, links.tarsus, links.heel_spring)
        )
        lever = _planar(links.heel_spring.at) + _planar(rod.end)
        start = np.full_like(joint, _planar(rod.start))
        end = apex(joint, start, abs(lever), _in_plane(rod, aside), 1)
        return np.angle((end - joint) / lever * np.exp(-1j * knee))

    def crank(self, foot: Floats) -> Floats:
        """Return the angle of the crank, which the plantar rod ties to the foot."""
        links, rod = self._links, self._plantar
        pivot, lever = _planar(links.foot_crank.at), _planar(rod.start)
        end = _planar(links.foot.at) + _planar(rod.end) * np.exp(1j * foot)
        length = _in_plane(rod, links.foot.at[1] - links.foot_crank.at[1])
        return np.angle((apex(pivot, end, abs(lever), length, -1) - pivot) / lever)

    def inverse(self, ankle: Points) -> tuple[Floats, Floats, Floats]:
        """Return the hip's pitch, the knee and the foot, for a level foot with its joint there."""
        if not self._lengths[0] <= np.abs(ankle).min() <= np.abs(ankle).max() <= self._lengths[-1]:
            raise StochError("the biped's gait or standing height is out of the legs' reach")
        knee = np.interp(np.abs(ankle), self._lengths, self._knees)
        pitch = np.angle(ankle / self._ankle(knee))
        return pitch, knee, -self._sole_angle - pitch - knee - self.tarsus(knee)

    def _tarsus_joint(self, knee: Floats) -> Points:
        shin = _planar(self._links.shin.at) + _planar(self._links.tarsus.at)
        return _planar(self._links.knee.at) + shin * np.exp(1j * knee)

    def _ankle(self, knee: Floats) -> Points:
        turn = np.exp(1j * (knee + self.tarsus(knee)))
        return self._tarsus_joint(knee) + _planar(self._links.foot.at) * turn
