"""Reward terms from outside this package: a function of a `Moment`, named in the settings."""

import inspect
import pkgutil
from collections.abc import Callable
from copy import deepcopy
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from stoch_description.arrays import Flags, Floats
from stoch_description.biped import AnyRobot
from stoch_description.errors import StochError
from stoch_description.quantities import ZeroIfNull
from stoch_description.settings import NullableSettings
from stoch_gait.signals import Joints
from stoch_sim.world import Effort, Trunk


class Moment(NamedTuple):
    """The truth after one step of the policy. Each array has a row for each robot."""

    robot: AnyRobot
    trunk: Trunk
    joints: Joints
    effort: Effort
    feet_touch: Flags
    command: Floats
    action: Floats

    def copy_arrays(self) -> "Moment":
        """Return a `Moment` that shares only `robot`, which is immutable, with this one."""
        return Moment(self.robot, *deepcopy(self[1:]))


class OwnTerm(NullableSettings):
    """A function that returns each robot's reward for a second, and its weight."""

    function: Annotated[str, Field(pattern=r"^\w+(\.\w+)*:\w+$")]
    """As `module:name`."""
    weight: Annotated[float, ZeroIfNull] = 1.0

    def imported(self) -> Callable[[Moment], Floats]:
        """Import the function. What goes wrong in it becomes a message that names it."""
        try:
            function = pkgutil.resolve_name(self.function)
        except Exception as error:
            hint = "; is its folder on PYTHONPATH?" * isinstance(error, ModuleNotFoundError)
            raise StochError(f"cannot import the term {self.function}: {error}{hint}") from error
        if not inspect.isfunction(function):
            raise StochError(f"the term {self.function} is not a function")

        def checked(moment: Moment) -> Floats:
            try:
                values = np.asarray(function(moment.copy_arrays()), dtype=float)
            except Exception as error:
                line = inspect.trace()[-1]
                where = f"{line.filename}, line {line.lineno}"
                raise StochError(f"the term {self.function} failed in {where}: {error}") from error
            if values.shape != (len(moment.action),):
                raise StochError(
                    f"the term {self.function} gave the shape {values.shape}, but must give one"
                    f" number for each of {len(moment.action)} robots"
                )
            if not np.isfinite(values).all():
                raise StochError(f"the term {self.function} gave NaN or infinity")
            return values

        return checked
