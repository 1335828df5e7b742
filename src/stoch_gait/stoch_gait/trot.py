"""The paper's trot: eight numbers shape one step of both diagonal pairs of legs.

An action is, for the stance pair and then the swing pair, the coefficients w2, w3, α2, α3. The
offsets and the action are the paper's; the units are from its authors' code
(github.com/ZhongKang97/pybRL).
"""

from typing import Annotated

import numpy as np
from pydantic import Field

from stoch_description.arrays import Flags, Floats
from stoch_description.quantities import Angle, Length, Positive
from stoch_description.settings import Settings
from stoch_gait.curves import ALPHA, LENGTH

OFFSETS = np.array([0.6478, -2.7844, -5.7351, -0.5798, -1.4153, -0.6887, 4.1526, 0.8775])
PUBLISHED_ACTION = np.array([0.4471, 1.0, 1.0, -0.1395, -0.5189, 0.0083, -1.0, -0.0225])
FIRST_STANCE = np.array([True, False, False, True])
"""The diagonal that carries the robot in the first step: front left and back right."""


class Trot(Settings):
    """The units of an action, and how long it lasts."""

    period: Annotated[float, Field(gt=0, le=2)] = 0.25
    """Seconds a step. The 0.5 s of the paper's table is a stride of two steps."""
    w_offset: Length = 0.23
    w_unit: Length = 0.03
    alpha_unit: Angle = float(np.radians(20))
    action_scale: Positive = 1.0
    """How far an action may move a coefficient from its offset."""

    def step_end(self, action: Floats, stance: Flags) -> tuple[Floats, Floats]:
        """Return the polar coordinates and rates, (n, 4, 3), at which a step ends.

        `action` is (n, 8), and `stance`, (n, 4), marks the legs that carry the robot.
        """
        sets = (OFFSETS + self.action_scale * action).reshape(-1, 2, 4)
        w2, w3, alpha2, alpha3 = np.where(stance.T, sets[:, 0].T[:, None], sets[:, 1].T[:, None])
        end, rate = np.zeros((2, *stance.shape, 3))
        end[..., LENGTH] = self.w_offset + self.w_unit * w3.T
        end[..., ALPHA] = self.alpha_unit * alpha3.T
        rate[..., LENGTH] = self.w_unit * (3 * w3 - w2).T / self.period
        rate[..., ALPHA] = self.alpha_unit * (3 * alpha3 - alpha2).T / self.period
        return end, rate
