"""The settings that a study searches, as points in a unit cube."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from stoch_description.arrays import Floats
from stoch_description.errors import StochError
from stoch_description.settings import Settings, spelling
from stoch_rl.tasks.catalogue import RunSettings

MAX_SEARCHED = 32
FIXED = ("format", "seed", "steps")
Values = dict[str, float]


class Bounds(Settings):
    """Written as `{low: 0.1, high: 10, log: true}`, or as `[0, 1]` if linear."""

    low: float
    high: float
    log: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_pair(cls, given: Any) -> Any:
        pair = isinstance(given, list | tuple) and len(given) == 2
        return {"low": given[0], "high": given[1]} if pair else given

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.low >= self.high:
            fault = "reversed" if self.low > self.high else "equal"
            raise ValueError(f"the bounds {self.low:g} and {self.high:g} are {fault}")
        if self.log and self.low <= 0:
            raise ValueError(f"low is {self.low:g}, but a logarithmic scale must start above 0")
        return self


class Space:
    """A name is a reward weight, such as `energy`, or a path, such as `learner.gamma`."""

    def __init__(
        self, start: RunSettings, search: Mapping[str, Bounds], sum_to_one: Sequence[str] = ()
    ) -> None:
        self._start, known = start, dict(_numbers(start.model_dump()))
        self.names = [_known_name(name, known) for name in search]
        if len(set(self.names)) < len(self.names):
            raise StochError(f"search has a setting twice, among {', '.join(search)}")
        self.bounds = dict(zip(self.names, search.values(), strict=True))
        self.present: Values = {name: known[name] for name in self.names}
        self._low, self._high, log = np.array(
            [(bounds.low, bounds.high, bounds.log) for bounds in search.values()]
        ).T
        self._log = log > 0
        self._whole = np.array([isinstance(value, int) for value in self.present.values()])
        summed = {_known_name(name, known) for name in sum_to_one}
        self._summed = np.array([name in summed for name in self.names])
        low, high = self._low[self._summed], self._high[self._summed]
        if summed - set(self.names):
            raise StochError(f"sum_to_one has {min(summed - set(self.names))}, but search does not")
        if summed and not (low.min() >= 0 and low.sum() < 1 < high.sum()):
            raise StochError(f"{', '.join(sorted(summed))} cannot sum to one within their bounds")
        for name, bounds in self.bounds.items():
            for end in (bounds.low, bounds.high):
                self.settings({name: end}, f"the bounds of {name}")

    def values(self, points: Floats) -> Floats:
        """Return the settings' values at points of the unit cube, (n, settings)."""
        low, high = self._scaled(self._low), self._scaled(self._high)
        values = low + np.clip(points, 0, 1) * (high - low)
        values[:, self._log] = np.exp(values[:, self._log])
        values = np.clip(np.where(self._whole, values.round(), values), self._low, self._high)
        if self._summed.any():
            bounds = self._low[self._summed], self._high[self._summed]
            values[:, self._summed] = _summing_to_one(values[:, self._summed], *bounds)
        return values

    def points(self, values: Floats) -> Floats:
        """Return where values lie in the cube. The present ones may lie somewhat outside it."""
        low, high = self._scaled(self._low), self._scaled(self._high)
        return np.clip((self._scaled(values) - low) / (high - low), -0.5, 1.5)

    def settings(self, values: Values, source: str = "the search") -> RunSettings:
        """Return the starting settings with these values."""
        changes: dict[str, Any] = {}
        for name, value in values.items():
            *groups, last = name.split(".")
            place = changes
            for group in groups:
                place = place.setdefault(group, {})
            place[last] = round(value) if isinstance(self.present[name], int) else float(value)
        return self._start.updated(changes, source)

    def _scaled(self, values: Floats) -> Floats:
        return np.where(self._log, np.log(np.maximum(values, 1e-300)), values)


def in_words(values: Values) -> str:
    """Return values as one short line."""
    return ", ".join(
        f"{name.removeprefix('reward.')} {value:.3g}" for name, value in values.items()
    )


def _numbers(values: Mapping[str, Any], path: str = "") -> Iterator[tuple[str, float]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _numbers(value, f"{path}{key}.")
        elif type(value) in (int, float) and path + key not in FIXED:
            yield path + key, value


def _known_name(written: str, known: Mapping[str, float]) -> str:
    name = spelling(written)
    for path in (f"reward.{name}", f"own_terms.{name}.weight", name):
        if path in known:
            return path
    weights = [path.removeprefix("reward.") for path in known if path.startswith("reward.")]
    close = difflib.get_close_matches(name, known, n=1) if "." in name else []
    hint = f"did you mean '{close[0]}'?" if close else f"the weights are {', '.join(weights)}"
    raise StochError(f"cannot search '{written}'; {hint}")


def _summing_to_one(weights: Floats, low: Floats, high: Floats) -> Floats:
    """Scale each row until it sums to one, stopping each weight at its bounds."""
    weights, factor, step = np.maximum(weights, 1e-9), np.zeros((len(weights), 1)), 32.0
    for _ in range(56):  # Bisection, on the factor's logarithm.
        scaled = np.clip(weights * np.exp(factor), low, high)
        step /= 2
        factor -= step * np.sign(scaled.sum(axis=1, keepdims=True) - 1)
    return scaled
