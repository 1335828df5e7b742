"""The `options` of an environment's `reset`."""

from typing import Self

from pydantic import model_validator

from stoch_sim.conditions import Conditions


class EpisodeOptions(Conditions):
    """Values for one episode. Those that are left out are drawn, as in training."""

    command: tuple[float, float, float] | None = None
    """(vx, vy, wz) in m/s and rad/s, for the whole episode."""
    gait: str | None = None

    @model_validator(mode="after")
    def _check_compiled_conditions(self) -> Self:
        for name in ("roughness", "rolling_friction"):
            if getattr(self, name):
                raise ValueError(f"{name} is compiled into the model, so reset can only disable it")
        return self

    def get_fixed_conditions(self) -> dict[str, float]:
        """Return the fields of `Conditions` that were given."""
        names = self.model_fields_set & Conditions.model_fields.keys()
        return {name: getattr(self, name) for name in names}


NO_OPTIONS = EpisodeOptions()
