"""Nodes that were given different robots move nothing."""

from pathlib import Path

import pytest
from std_msgs.msg import String

from stoch_bringup.composed import create_node
from stoch_bringup.graph import sim_graph
from stoch_bringup.options import RobotOptions, SimOptions
from stoch_description.errors import StochError
from stoch_gait.nodes import topics


@pytest.fixture
def other_robot(robot):
    path = Path("other.yaml")
    path.write_bytes(robot.updated({"pd": {"kp": 25}}, "test").to_yaml())
    return path


@pytest.mark.parametrize("name", ["policy", "inverse_kinematics", "pd_tracker", "mujoco_sim"])
def test_a_node_started_without_the_robot_exits_before_anything_moves(bench, other_robot, name):
    for spec in sim_graph(SimOptions(robot=other_robot)).nodes[1:]:
        parameters = spec.parameters | ({"robot": ""} if spec.name == name else {})
        sim = bench.add(create_node(spec._replace(parameters=parameters)))
    with pytest.raises(StochError, match=rf"{name} and the supervisor have different .*kp: 30"):
        bench.until(lambda: not sim.plant.guard.is_limp)


def test_a_powered_plant_lowers_the_robot_when_another_robot_appears(emulated, bench, other_robot):
    run = emulated(stand=True).reach("standing")
    bench.publisher(topics.ROBOT_FILE).publish(String(data=other_robot.read_text()))
    bench.probe().every(0.002, run.sim._cycle)  # No tick is answered now.
    bench.until(lambda: run.sim.guard.cause)
    assert not run.sim.guard.is_limp
    bench.until(lambda: run.sim.guard.is_limp)
    assert bench.diagnostics("hardware_interface")["other_robot"] == "1"


def test_a_real_robot_takes_no_command_without_an_end():
    with pytest.raises(StochError, match="cmd needs a duration on a real robot"):
        RobotOptions.parse({"stand": True, "cmd": "0.3 0 0"}, "options")
    assert RobotOptions(stand=True, cmd=(0.3, 0, 0), duration=5).duration == 5
