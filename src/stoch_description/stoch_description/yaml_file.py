"""The one reader and writer of the YAML files that users edit."""

import io
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import (
    YAML,
    AliasEvent,
    CollectionEndEvent,
    CollectionStartEvent,
    MappingStartEvent,
    ScalarEvent,
    ScalarNode,
)
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import Event
from ruamel.yaml.representer import RoundTripRepresenter, SafeRepresenter

from stoch_description.errors import StochError
from stoch_description.files import read_file

MAX_FILE_BYTES = 64 * 1024
MAX_DEPTH = 16
MAX_ALIASES = 16  # Aliases of aliases grow exponentially when expanded.
COMMA_HINT = "write numbers with a decimal point and no thousands separator"


class _OverridesConstructor(SafeConstructor):
    """Reads a key without a value as an empty mapping, and only `null` or `~` as None."""

    def construct_null(self, node: ScalarNode) -> dict[str, Any] | None:
        return None if node.value else {}


class _ExplicitNullRepresenter(RoundTripRepresenter):
    """Writes None as `null`. The base class would write a key without a value."""


_OverridesConstructor.add_constructor(
    "tag:yaml.org,2002:null", _OverridesConstructor.construct_null
)
_ExplicitNullRepresenter.add_representer(type(None), SafeRepresenter.represent_none)


def read_yaml(path: Path, constructor: type[SafeConstructor] = SafeConstructor) -> dict[str, Any]:
    """Return the mapping in a YAML 1.2 file."""
    content = read_file(path, MAX_FILE_BYTES)
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = constructor
    try:
        _check_events(path, content)
        values = yaml.load(content)
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1
        raise StochError(
            f"{path}, line {line}: {error.problem.partition(' with value')[0]}"
        ) from error
    except (YAMLError, ValueError, TypeError, KeyError) as error:
        raise StochError(f"{path} is not YAML in UTF-8: {str(error).splitlines()[0]}") from error
    if not isinstance(values, dict):
        raise StochError(f"{path} holds no settings: expected lines of the form 'name: value'")
    return values


def read_overrides(path: Path) -> dict[str, Any]:
    """Return a file's changes for `Settings.updated`. A heading without keys changes nothing."""
    return read_yaml(path, _OverridesConstructor)


def dump_yaml(values: Any) -> bytes:
    """Return plain values as YAML, with the innermost collections in flow style."""
    yaml = YAML()
    yaml.Representer = _ExplicitNullRepresenter
    yaml.default_flow_style = None
    text = io.BytesIO()
    yaml.dump(values, text)
    return text.getvalue()


def _check_events(path: Path, content: bytes) -> None:
    """Refuse a file past `MAX_DEPTH` or `MAX_ALIASES`, or with a number that a comma splits."""
    parents: list[Event] = []
    previous: Event | None = None
    alias_count = 0
    for event in YAML().parse(content):
        if isinstance(event, CollectionStartEvent):
            parents.append(event)
        elif isinstance(event, CollectionEndEvent):
            parents.pop()
        alias_count += isinstance(event, AliasEvent)
        if len(parents) > MAX_DEPTH:
            raise StochError(f"{path} is nested deeper than the limit of {MAX_DEPTH} levels")
        if alias_count > MAX_ALIASES:
            raise StochError(f"{path} has more than the limit of {MAX_ALIASES} aliases")
        in_mapping = parents and isinstance(parents[-1], MappingStartEvent)
        if in_mapping and (number := _join_split_number(previous, event)):
            line = event.start_mark.line + 1
            raise StochError(f"{path}, line {line}: '{number}' has a comma; {COMMA_HINT}")
        previous = event


def _join_split_number(first: Event | None, second: Event) -> str | None:
    """Return "0,3" for the scalars that YAML makes of it in `{kd: 0,3}`; None for any others."""
    if not (isinstance(first, ScalarEvent) and isinstance(second, ScalarEvent)):
        return None
    end = first.end_mark
    adjacent = (second.start_mark.line, second.start_mark.column) == (end.line, end.column + 1)
    text = f"{first.value},{second.value}"
    return text if adjacent and re.fullmatch(r"[-+]?[\d.]+,\d[-+\d.eE]*", text) else None
