"""A launch's settings: its arguments, then its parameter file, then the defaults."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic.fields import FieldInfo

from stoch_bringup.options import ReplayOptions, RobotOptions, SimOptions
from stoch_bringup.parameter_file import Section, find_similar_name, read_parameter_file
from stoch_bringup.rviz import Displays
from stoch_description.errors import StochError
from stoch_description.namespaces import topic_prefix
from stoch_description.settings import Settings
from stoch_gait.nodes.topics import REPLAY_NAMESPACE

OPTION_MODELS: dict[str, type[Settings]] = {
    "sim": SimOptions,
    "robot": RobotOptions,
    "replay": ReplayOptions,
}
_CONTROL_NODES = (
    *("supervisor", "policy", "control_port", "trajectory_generator", "inverse_kinematics"),
    *("pd_tracker", "state_estimator", "recorder", "viewer", "display"),
)
NODE_NAMES = {
    "sim": (*_CONTROL_NODES, "mujoco_sim"),
    "robot": (*_CONTROL_NODES, "hardware_interface", "control_bridge", "emulator", "scorekeeper"),
    "replay": ("player", "viewer", "display"),
}
"""The nodes of Stoch's own that each launch may start."""
ARGUMENT_NAMES = set(Displays.model_fields).union(
    *(model.model_fields for model in OPTION_MODELS.values())
)


class NodeOverrides(Settings):
    """The parameters that a file may set though they are no launch's arguments."""

    use_sim_time: bool = False
    start_type_description_service: bool = True
    autostart: bool = False
    window: bool = False
    port_wait: float = 0.0


class LaunchSettings(NamedTuple):
    """All that a launch was given."""

    options: Any
    displays: Displays
    node_overrides: dict[str, dict[str, Any]]
    """By the name of a node of Stoch's."""
    sections: list[Section]
    """The whole parameter file, for the stock nodes."""


def get_argument_fields(graph: str) -> dict[str, FieldInfo]:
    """Return the arguments of a graph's launch file, apart from `params_file`."""
    return OPTION_MODELS[graph].model_fields | Displays.model_fields


def format_argument_table() -> str:
    """Return the text of `config/arguments.yaml`, from which the launch files declare arguments."""
    lines = [
        "# NAME: [DEFAULT, DESCRIPTION]. `make arguments` writes this file from the option models."
    ]
    for graph in OPTION_MODELS:
        lines += [f"{graph}:", '  params_file: ["", "A ROS parameter file; arguments override it"]']
        for name, field in get_argument_fields(graph).items():
            default = "" if field.is_required() or field.default is None else field.default
            text = json.dumps(default) if isinstance(default, bool) else str(default)
            lines.append(f"  {name}: {json.dumps([text, field.description])}")
    return "\n".join(lines)


def parse_launch_arguments(graph: str, arguments: Mapping[str, str]) -> LaunchSettings:
    """Validate a launch's `arguments`, in which empty text means the default."""
    given = {name: text for name, text in arguments.items() if text}
    path = Path(given.pop("params_file")).expanduser() if "params_file" in given else None
    sections = read_parameter_file(path) if path else []
    namespace = REPLAY_NAMESPACE if graph == "replay" else given.get("namespace", "")
    try:
        from_file, node_overrides = _apply_sections(graph, topic_prefix(namespace), sections)
    except ValueError as error:
        raise StochError(f"{path}: {error}") from error
    values = from_file | given
    source = f"arguments and {path}" if from_file.keys() - given.keys() else "arguments"
    display_values = {name: values.pop(name) for name in Displays.model_fields if name in values}
    options = OPTION_MODELS[graph].parse(values, source)
    return LaunchSettings(options, Displays.parse(display_values, source), node_overrides, sections)


def _apply_sections(
    graph: str, prefix: str, sections: list[Section]
) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """A parameter with an argument's name sets that argument, so every node gets the same value."""
    fields = get_argument_fields(graph)
    general: dict[str, Any] = {}
    specific: dict[str, Any] = {}
    node_overrides: dict[str, dict[str, Any]] = {name: {} for name in NODE_NAMES[graph]}
    for section in sorted(sections, key=lambda section: not section.is_for_any_node):
        _check_node_name(section)
        nodes = [name for name in NODE_NAMES[graph] if section.matches(prefix + name)]
        for name, value in section.parameters.items() if nodes else ():
            _check_parameter_name(name, section)
            # Nav2 also has an `autostart`, which must not stand the robot up through a wildcard.
            if name in NodeOverrides.model_fields and not section.is_for_any_node:
                for node in nodes:
                    node_overrides[node] |= _parse_override(name, value)
            elif name in fields and section.is_for_any_node:
                general[name] = value
            elif name in fields and specific.setdefault(name, value) != value:
                raise ValueError(f"{name} is both {specific[name]!r} and {value!r}; nodes share it")
    values = general | specific
    changed = {
        name: value for name, value in values.items() if not _is_default(value, fields[name])
    }
    return changed, node_overrides


def _parse_override(name: str, value: Any) -> dict[str, Any]:
    return NodeOverrides.parse({name: value}, "params_file").model_dump(include={name})


def _is_default(value: Any, field: FieldInfo) -> bool:
    """ROS parameters have no null, so nodes take empty text and zero for an optional value."""
    if field.default is None or field.is_required():
        return value in (None, "", 0)
    return value == field.default and isinstance(value, bool) == isinstance(field.default, bool)


def _check_node_name(section: Section) -> None:
    all_nodes = {name for names in NODE_NAMES.values() for name in names}
    if similar := find_similar_name(section.node_name, all_nodes):
        raise ValueError(f"unknown node '{section.node_name}'; did you mean '{similar}'?")


def _check_parameter_name(name: str, section: Section) -> None:
    """One file may serve every launch, and under a wildcard other packages' nodes too."""
    known_names = ARGUMENT_NAMES | NodeOverrides.model_fields.keys()
    if name == "namespace":
        raise ValueError("namespace decides which sections apply, so give it as an argument")
    if similar := find_similar_name(name, known_names):
        raise ValueError(f"unknown parameter '{name}'; did you mean '{similar}'?")
    if name not in known_names and not section.is_for_any_node:
        raise ValueError(
            f"'{name}' cannot be set for {section.node_name}; the parameters are the launch's"
            f" arguments, and {', '.join(NodeOverrides.model_fields)}"
        )
