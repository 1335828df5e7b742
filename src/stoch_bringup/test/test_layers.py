import ast
import re
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from xml.etree import ElementTree

import pytest

PACKAGES = [f"stoch_{x}" for x in ("description", "gait", "sim", "hw", "rl", "bayes", "bringup")]
ROS = re.compile(r"rclpy|launch(_ros)?|\w+_(msgs|srvs|interfaces)")
ROSDEP_KEYS = {"numpy": "python3-numpy", "serial": "python3-serial"}
LAUNCH_IMPORTS = ("ament_index_python", "launch", "launch_ros", "python3-yaml")
STARTED = {"stoch_bringup": {"robot_state_publisher", "ros2launch", *LAUNCH_IMPORTS}}
"""What a package runs without importing it, and what its launch files import."""
OPTIONAL = {"stoch_hw": {"controller_manager_msgs"}}
"""It is imported only beside a controller manager, which a robot does not need."""


@pytest.fixture(scope="module")
def imports(workspace):
    """For each module, the dotted names that it imports."""
    found = {}
    for package in PACKAGES:
        folder = workspace / "src" / package
        for path in (folder / package).rglob("*.py"):
            name = ".".join(path.relative_to(folder).with_suffix("").parts)
            found[name] = names = set()
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    names |= {alias.name for alias in node.names}
                elif isinstance(node, ast.ImportFrom):
                    names |= {node.module, *(f"{node.module}.{one.name}" for one in node.names)}
    return found


def used_by(imports, prefix):
    modules = (names for module, names in imports.items() if module.startswith(prefix))
    return {name.split(".")[0] for names in modules for name in names}


def test_a_package_imports_only_those_below_it(workspace, imports):
    assert sorted(PACKAGES) == sorted(path.parent.name for path in workspace.glob("src/*/setup.py"))
    for level, package in enumerate(PACKAGES, 1):
        assert not used_by(imports, package) & set(PACKAGES[level:]), package


def test_no_modules_import_each_other_in_a_circle(imports):
    TopologicalSorter(imports).prepare()


def test_the_maths_knows_nothing_of_ros(imports):
    for module, names in imports.items():
        if ".nodes." not in module and not module.startswith("stoch_bringup"):
            assert not [n for n in names if ROS.fullmatch(n) or ".nodes" in n], module


@pytest.mark.parametrize("package", PACKAGES)
def test_package_xml_names_what_its_package_uses(workspace, imports, package):
    used = used_by(imports, package) - {package}
    needed = {name for name in used if ROS.fullmatch(name) or name in PACKAGES}
    needed |= {key for name, key in ROSDEP_KEYS.items() if name in used}
    manifest = ElementTree.parse(workspace / "src" / package / "package.xml")
    named = {item.text for item in manifest.iter("exec_depend")}
    assert named == (needed | STARTED.get(package, set())) - OPTIONAL.get(package, set())


def test_pyproject_names_every_other_import(workspace, imports):
    project = tomllib.loads((workspace / "pyproject.toml").read_text())["project"]
    extras = (group for name, group in project["optional-dependencies"].items() if name != "dev")

    def plain(requirement):
        return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")

    named = {plain(line) for group in (project["dependencies"], *extras) for line in group}
    owners = packages_distributions()
    for name in used_by(imports, "") - sys.stdlib_module_names - set(PACKAGES):
        assert ROS.fullmatch(name) or named & set(map(plain, owners[name])), name
