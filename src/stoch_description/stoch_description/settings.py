"""Typed settings: validation, overrides and error messages."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, Self, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    ModelWrapValidatorHandler,
    PrivateAttr,
    SerializerFunctionWrapHandler,
    ValidationError,
    ValidationInfo,
    model_serializer,
    model_validator,
)
from pydantic_core import ErrorDetails

from stoch_description.errors import StochError
from stoch_description.yaml_file import COMMA_HINT, dump_yaml, read_yaml

NULL_WORDS = frozenset({"none", "null", "nil", "no", "off", "false", "disabled", "n/a"})
"""Strings that users write where YAML needs an unquoted `null`."""
_OVERRIDING = "overriding"
"""The validation context of `Settings.updated`, in which None is an explicit `null`."""
_NOT_NULLABLE = "it cannot be disabled with null; remove the key to keep its default"


class Choice(StrEnum):
    """One of a few words, in any letter case and with any separator."""

    @classmethod
    def named(cls, word: str) -> Self:
        """Return the choice, or list the valid ones."""
        if (choice := cls._missing_(word)) is None:
            raise StochError(f"'{word}' is not one of: {', '.join(cls)}")
        return choice

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        return next((word for word in cls if spelling(word) == spelling(value)), None)


class Settings(BaseModel):
    """Frozen, validated values. An unknown key is an error that suggests the right one."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any, info: ValidationInfo) -> Any:
        if given is None and info.context == _OVERRIDING:
            raise ValueError(_NOT_NULLABLE)
        if not isinstance(given, Mapping):
            return {} if given is None else given  # A heading with nothing under it.
        values = {}
        for written, value in given.items():
            key = spelling(written)
            if key not in cls.model_fields:
                close = difflib.get_close_matches(key, cls.model_fields, n=1)
                known = f"the settings here are {', '.join(cls.model_fields)}"
                hint = f"did you mean '{close[0]}'?" if close else known
                raise ValueError(f"unknown setting '{written}'; {hint}")
            if key in values:
                raise ValueError(f"'{key}' is given twice")
            if isinstance(value, bool) and cls.model_fields[key].annotation is not bool:
                raise ValueError(f"'{key}' cannot be {str(value).lower()}")
            # Pydantic reads "5" as a number, except where only some numbers are allowed.
            numbers = {
                str(n): n for n in get_args(cls.model_fields[key].annotation) if type(n) is int
            }
            values[key] = numbers.get(value, value) if isinstance(value, str) else value
        return values

    @classmethod
    def parse(cls, values: Any, source: object, context: str | None = None) -> Self:
        """Validate plain values. `source` tells the user where a bad one came from."""
        try:
            return cls.model_validate(values, context=context)
        except ValidationError as error:
            # A list with a bad item is also reported as too short.
            causes = [e for e in error.errors() if "after validation, not 0" not in e["msg"]]
            problems = "; ".join(map(_describe, (causes or error.errors())[:5]))
            raise StochError(f"{source}: {problems}") from error

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read and validate a YAML file."""
        return cls.parse(read_yaml(path), path)

    def updated(self, changes: Mapping[str, Any], source: object) -> Self:
        """Return a copy with some values changed, at any depth, and validated again."""
        try:
            return self.parse(_merge(self.model_dump(), changes), source, _OVERRIDING)
        except ValueError as error:
            raise StochError(f"{source}: {error}") from error

    def to_yaml(self) -> bytes:
        """Return text that `load` reads back to equal settings."""
        return dump_yaml(self.model_dump(mode="json"))


@dataclass(frozen=True)
class NullMeans:
    """Annotates a field of `NullableSettings` with the value that disables it."""

    value: Any


class NullableSettings(Settings):
    """A field annotated with `NullMeans` may be given as None, and is then dumped as None.

    The attribute holds the disabling value, so code that reads it needs no check for None.
    """

    _null_values: dict[str, Any] = PrivateAttr(default_factory=dict)

    @model_validator(mode="wrap")
    @classmethod
    def _replace_nulls(cls, given: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(given, Mapping):
            return handler(given)
        replacements = {
            written: marker.value
            for written, value in given.items()
            if value is None and (field := cls.model_fields.get(spelling(written)))
            for marker in field.metadata
            if isinstance(marker, NullMeans)
        }
        settings = handler({**given, **replacements})
        settings._null_values = {key: getattr(settings, key) for key in map(spelling, replacements)}
        return settings

    @model_serializer(mode="wrap")
    def _restore_nulls(self, handler: SerializerFunctionWrapHandler) -> dict[str, Any]:
        values = handler(self)
        for key, value in self._null_values.items():
            if key in values and getattr(self, key) == value:  # `model_copy` may have replaced it.
                values[key] = None
        return values


def spelling(key: object) -> str:
    """Return a name in lower case, with underscores between its words."""
    return re.sub(r"[-\s]+", "_", str(key).strip().lower())


def _merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return `base` with `changes`, in the order of `base`: the first gait is the default."""
    merged, unchanged = dict(base), dict(base)
    for written, value in changes.items():
        key = spelling(written)
        if key in unchanged:
            old = unchanged.pop(key)
            nested = isinstance(old, Mapping) and isinstance(value, Mapping)
            merged[key] = _merge(old, value) if nested else value
        elif key in base:
            raise ValueError(f"'{key}' is given twice")
        else:
            merged[written] = value
    return merged


def _describe(problem: ErrorDetails) -> str:
    where = ".".join(map(str, problem["loc"]))
    if problem["type"] == "missing":
        return f"{where} is missing"
    if problem["type"] == "value_error":
        what = problem["msg"].removeprefix("Value error, ")
        return f"{where}: {what}" if where else what
    value = problem["input"]
    if value is None:
        return f"{where}: {_NOT_NULLABLE}"
    if isinstance(value, dict) and not value:
        return f"{where} has no value"
    message = problem["msg"].removeprefix("Input ")
    return f"{where} is {value!r:.40}, but {message}{_format_hint(problem)}"


def _format_hint(problem: ErrorDetails) -> str:
    """Return the suffix of a message about a misspelled null or a decimal comma, or ""."""
    value = problem["input"]
    if isinstance(value, str) and spelling(value) in NULL_WORDS:
        return "; to disable a setting, write null"
    if isinstance(value, str) and re.fullmatch(r"[-+]?[\d.]+,\d[-+\d.,eE]*", value):
        return f"; {COMMA_HINT}"
    # `[0,8, 1,2]` is a list of four integers.
    too_long = problem["type"] in ("too_long", "model_type") and isinstance(value, list)
    if too_long and sum(type(item) is int for item in value) >= 2:
        return f"; commas separate items, so {COMMA_HINT}"
    return ""
