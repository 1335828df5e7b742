"""Setting types whose bounds catch the usual slips: millimetres, degrees, a reversed range."""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pydantic import (
    AfterValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)
from pydantic_core import PydanticCustomError

from stoch_description.errors import StochError
from stoch_description.settings import NullMeans

MAX_METRES = 3.0
MAX_SLIGHT = 0.4


def declare_unit(unit: str) -> WrapValidator:
    """Return an annotation that adds `unit` to the errors of the bounds that precede it."""

    def validate_value(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(value)
        except ValidationError as error:
            problem = error.errors()[0]
            if not problem["type"].startswith(("less_than", "greater_than")):
                raise
            context = {"message": problem["msg"], "unit": unit}
            raise PydanticCustomError("out_of_range", "{message} ({unit})", context) from error

    return WrapValidator(validate_value)


class PlausibleRange(NamedTuple):
    """The magnitudes that a setting can have on one robot. Zero is always accepted."""

    unit: str
    maximum: float = math.inf
    minimum: float = 0.0

    def check_value(self, key: str, value: ArrayLike, source: object) -> None:
        """Raise `StochError` if any element of `value` is out of range."""
        magnitudes = np.abs(np.asarray(value, dtype=float))
        if (magnitudes > self.maximum).any():
            bound = f"over {self.maximum:.3g}"
        elif ((magnitudes > 0) & (magnitudes < self.minimum)).any():
            bound = f"under {self.minimum:.3g}"
        else:
            return
        raise StochError(
            f"{source}: {key} is {np.asarray(value).tolist()}, but {bound} is implausible for this"
            f" robot; the unit is {self.unit}"
        )


def _metres(value: float) -> float:
    if abs(value) > MAX_METRES:
        raise ValueError(f"{value:g} is over the limit of {MAX_METRES:g}; lengths are in metres")
    return value


def _radians(value: float) -> float:
    if abs(value) > 2 * math.pi:
        raise ValueError(f"{value:g} is more than a full turn; angles are in radians")
    return value


def _slight(value: float) -> float:
    if value > MAX_SLIGHT:
        raise ValueError(f"{value:g} is over the limit of {MAX_SLIGHT:g}; angles are in radians")
    return value


def _ordered(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError(f"[{ends[0]:g}, {ends[1]:g}] is reversed; give the lower end first")
    return ends


Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
ZeroIfNull = NullMeans(0.0)
Weight = Annotated[NonNegative, ZeroIfNull]
"""The weight of a reward term."""
Seconds = declare_unit("seconds")
Hertz = declare_unit("Hz")
Metres = declare_unit("metres")
Radians = declare_unit("radians")
Kilograms = declare_unit("kilograms")
Offset = Annotated[float, AfterValidator(_metres)]
Length = Annotated[float, Field(gt=0), AfterValidator(_metres)]
Angle = Annotated[float, AfterValidator(_radians)]
Slight = Annotated[float, Field(ge=0), AfterValidator(_slight)]
"""An error in an angle, or in its rate."""
Ordered = AfterValidator(_ordered)
AngleRange = Annotated[tuple[Angle, Angle], Ordered]
