from pathlib import Path

from setuptools import find_packages, setup

NAME = "stoch_bringup"
NODES = ["display", "player", "recorder", "scorekeeper", "viewer"]

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(include=[f"{NAME}*"]),
    package_data={NAME: ["py.typed", "*.rviz"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", [str(path) for path in Path("launch").glob("*.py")]),
        (f"share/{NAME}/config", [str(path) for path in Path("config").glob("*.yaml")]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={
        "console_scripts": [
            f"stoch = {NAME}.cli:main",
            f"resolve_graph = {NAME}.resolve_graph:main",
            *(f"{node} = {NAME}.nodes.{node}:main" for node in NODES),
        ]
    },
)
