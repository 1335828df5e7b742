"""A standard ROS parameter file, as given to a launch file with `params_file:=`."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from stoch_description.errors import StochError
from stoch_description.settings import read_yaml

PARAMETERS_KEY = "ros__parameters"
TYPO_SIMILARITY = 0.85
"""A name that is this similar to one of Stoch's is a typo, not another package's name."""


class Section(NamedTuple):
    """The parameters under one node name, which may have wildcards."""

    pattern: str
    parameters: dict[str, Any]

    @property
    def node_name(self) -> str:
        """The last token of `pattern`."""
        return self.pattern.rpartition("/")[2]

    @property
    def is_for_any_node(self) -> bool:
        """Whether `pattern` ends in a wildcard."""
        return self.node_name in ("*", "**")

    def matches(self, full_name: str) -> bool:
        """Whether it applies to a node such as /dog/policy. `*` is one token, `**` any number."""
        wildcards = {"*": "/[^/]+", "**": "(/[^/]+)*"}
        tokens = self.pattern.strip("/").split("/")
        expression = "".join(wildcards.get(token, re.escape(f"/{token}")) for token in tokens)
        return re.fullmatch(expression, full_name) is not None


def read_parameter_file(path: Path) -> list[Section]:
    """Return the sections in order. A bare node name applies in any namespace, as in Nav2."""
    return list(_find_sections(read_yaml(path), [], path))


def find_similar_name(name: str, known_names: Collection[str]) -> str | None:
    """Return the one of `known_names` that `name` is a misspelling of, if any."""
    matches = difflib.get_close_matches(name.lower(), known_names, n=1, cutoff=TYPO_SIMILARITY)
    return matches[0] if matches and name not in known_names else None


def _find_sections(values: Any, keys: list[str], path: Path) -> Iterator[Section]:
    if not isinstance(values, Mapping) or (PARAMETERS_KEY in values and not keys):
        raise StochError(
            f"{path}: '{'.'.join(keys) or PARAMETERS_KEY}' is misplaced; a parameter file has a"
            f" node name or /**, then {PARAMETERS_KEY}, then the parameters"
        )
    for key, value in values.items():
        if key != PARAMETERS_KEY:
            yield from _find_sections(value, [*keys, str(key)], path)
        elif not isinstance(value, Mapping | None):
            raise StochError(f"{path}: {PARAMETERS_KEY} of {'/'.join(keys)} needs 'name: value'")
        elif value:
            name = "/".join(key.strip("/") for key in keys)
            is_bare = len(keys) == 1 and "/" not in keys[0]
            parameters = {str(parameter): value[parameter] for parameter in value}
            yield Section(f"/**/{name}" if is_bare else f"/{name}", parameters)
