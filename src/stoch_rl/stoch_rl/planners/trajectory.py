"""The paper's policy: one action for each walking step."""

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.robot import Robot
from stoch_gait.curves import Chain, Segment, to_polar
from stoch_gait.rotations import heading, roll_pitch, wrap
from stoch_gait.trot import FIRST_STANCE, OFFSETS, Trot
from stoch_rl.planners.planner import Senses


class TrajectoryPlanner:
    """Trots along the line on which the walk began.

    The paper observes the trunk's position and orientation. Absolute x and y are no use beyond the
    distance trained on, so we observe the offset from the line instead. The second step of a stride
    is the mirror image of the first, and the network is shown it as such.
    """

    def __init__(self, robot: Robot, trot: Trot, n: int) -> None:
        self.action_size = len(OFFSETS)
        self.layout = dict.fromkeys(("height", "roll", "pitch", "offset", "heading"), 1)
        self.layout["last_action"] = self.action_size
        self.ticks = max(1, round(trot.period * robot.rate))
        self.stop_ticks = 2 * self.ticks
        self.stance = np.tile(FIRST_STANCE, (n, 1))
        """The legs that carry each robot in its next step."""
        self.line_point, self.line_heading = np.zeros((n, 2)), np.zeros(n)
        self._trot = trot.model_copy(update={"period": self.ticks * robot.tick})
        self._leg_length, self._height = robot.leg.workspace.max_length, robot.stand_height
        standing = to_polar(np.tile([0.0, *robot.leg.stand], (4, 1)))
        self._chain = Chain(standing, n, self._trot.period)
        self._last_action = np.zeros((n, self.action_size))

    def restart(self, robots: np.ndarray | slice, senses: Senses) -> None:
        """Begin a new walk for these robots, along their present heading."""
        self._chain.restart(robots)
        self.stance[robots], self._last_action[robots] = FIRST_STANCE, 0.0
        self.line_point[robots] = senses.position[robots, :2]
        self.line_heading[robots] = heading(senses.rotation[robots])

    def off_course(self, position: Floats, rotation: Floats) -> tuple[Floats, Floats]:
        """Return how far (m) each robot is to the left of its line, and how far turned (rad)."""
        x, y = (position[:, :2] - self.line_point).T
        offset = y * np.cos(self.line_heading) - x * np.sin(self.line_heading)
        return offset, wrap(heading(rotation) - self.line_heading)

    def observe(self, senses: Senses) -> Floats:
        """Return the parts of `layout`, each scaled to about ±1."""
        mirror = np.where(self.stance[:, 0], 1.0, -1.0)
        roll, pitch = roll_pitch(senses.rotation[:, 2])
        offset, turned = self.off_course(senses.position, senses.rotation)
        return np.column_stack(
            [
                10 * (senses.position[:, 2] - self._height) / self._leg_length,
                10 * roll * mirror,
                10 * pitch,
                np.clip(offset / self._leg_length, -2, 2) * mirror,
                np.clip(5 * turned, -3, 3) * mirror,
                self._last_action,
            ]
        )

    def plan(self, action: Floats, senses: Senses, stopping: bool = False) -> Segment:
        """Return the next step, and swap stance and swing."""
        end, rate = self._trot.step_end(action, self.stance)
        if stopping:
            end[:], rate[:] = self._chain.rest, 0.0
        self.stance, self._last_action = ~self.stance, action.astype(float)
        return self._chain.extend(end, rate)
