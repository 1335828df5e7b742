"""Who can reach the graph, and whose commands the plant obeys."""

import copy
import os

import psutil
import pytest
from sensor_msgs.msg import JointState

from stoch_bringup.composed import create_node
from stoch_bringup.graph import sim_graph
from stoch_bringup.options import SimOptions
from stoch_description.errors import StochError
from stoch_description.robot import JOINTS
from stoch_gait.nodes import topics
from stoch_gait.nodes.reach import confine

SOURCED = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_STATIC_PEERS": "127.0.0.2"}
INHERITED = {
    "plain": {},
    "localhost_only": SOURCED | {"ROS_LOCALHOST_ONLY": "1"},
    "own_profiles": {
        "FASTRTPS_DEFAULT_PROFILES_FILE": "own.xml",
        "FASTDDS_DEFAULT_PROFILES_FILE": "own.xml",
        "FASTDDS_ENVIRONMENT_FILE": "own.json",
        "FASTDDS_BUILTIN_TRANSPORTS": "DEFAULT",
    },
}
OPEN_PROFILE = """<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="own" is_default_profile="true"><rtps><builtin>
    <metatrafficUnicastLocatorList><locator/></metatrafficUnicastLocatorList>
    <initialPeersList><locator><udpv4><address>127.0.0.1</address></udpv4></locator></initialPeersList>
  </builtin></rtps></participant>
</profiles>"""
"""It listens on every interface, but sends only to loopback."""


def test_inherited_discovery_settings_are_overridden_unless_the_network_is_asked_for():
    confined, opened = dict(SOURCED), SOURCED | {"STOCH_NETWORK": "1"}
    confine(confined)
    confine(opened)
    assert confined["ROS_AUTOMATIC_DISCOVERY_RANGE"] != "SUBNET"
    assert "ROS_STATIC_PEERS" not in confined
    assert opened == SOURCED | {"STOCH_NETWORK": "1", "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}


@pytest.mark.parametrize("rmw", ["rmw_cyclonedds_cpp", "rmw_zenoh_cpp", "rmw_connextdds"])
def test_an_rmw_that_cannot_be_confined_needs_the_network_option(rmw):
    with pytest.raises(StochError, match=f"cannot keep {rmw} on loopback: .* --network"):
        confine({"RMW_IMPLEMENTATION": rmw})
    confine(environment := {"RMW_IMPLEMENTATION": rmw, "STOCH_NETWORK": "1"})
    assert environment["RMW_IMPLEMENTATION"] == rmw


@pytest.mark.smoke
@pytest.mark.parametrize("inherited", INHERITED.values(), ids=INHERITED)
def test_dds_has_only_loopback_sockets_and_no_shared_memory(start, wait_for, inherited, tmp_path):
    for name in ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml", "own.xml"):
        (tmp_path / name).write_text(OPEN_PROFILE)
    (tmp_path / "own.json").write_text('{"ROS_DISCOVERY_SERVER": "127.0.0.1:11811"}')
    process = start("stoch", "sim", env=os.environ | inherited)
    wait_for(process.stderr, "rising")
    parent = psutil.Process(process.pid)
    for member in (parent, *parent.children()):
        assert {socket.laddr.ip for socket in member.net_connections("inet")} == {"127.0.0.1"}
        assert not [file.path for file in member.memory_maps() if "/shm/fast" in file.path]


def test_commands_that_answer_no_recent_tick_move_nothing(bench):
    sim = bench.add(create_node(sim_graph(SimOptions()).nodes[-1]))
    states, commands = bench.record(topics.JOINT_STATES), bench.publisher(topics.JOINT_COMMANDS)

    def answer(seconds_late):
        seen = len(states)
        bench.until(lambda: len(states) > seen)
        command = JointState(name=JOINTS, position=[0.0] * 12, header=states[-1].header)
        command.header.stamp.sec -= seconds_late
        commands.publish(command)

    for seconds_late in [1, -1, 86400] * 10:
        answer(seconds_late)
        assert sim.plant.guard.is_limp
    assert bench.diagnostics("mujoco_sim")["bad_joint_commands"] == "30"
    bench.until(lambda: answer(0) or not sim.plant.guard.is_limp)


@pytest.mark.parametrize(
    ("topic", "cause"), [(topics.JOINT_COMMANDS, "commander"), (topics.JOINT_STATES, "plant")]
)
def test_a_second_plant_or_commander_halts_the_robot_gently(graph, bench, topic, cause):
    run = graph(cmd=(0.3, 0, 0)).reach("walking")
    intruder = bench.publisher(topic, lockstep=True)
    run.reach("halted").run(0.5)
    assert not run.sim.plant.guard.is_limp
    run.run(1)
    assert run.sim.plant.guard.is_limp
    assert f"a second {cause}" in bench.call("stand").message

    bench.call("clear_fault")
    run.run(0.1)
    assert run.mode == "halted"
    bench.probe(lockstep=True).destroy_publisher(intruder)
    run.run(0.1)
    bench.call("clear_fault")
    run.run(0.1)
    assert bench.call("stand").success
    run.reach("standing")
    assert run.height > 0.225


def test_recorded_commands_played_on_the_live_topic_move_nothing(graph, bench):
    run = graph(cmd=(0.3, 0, 0)).reach("walking")
    run.run(0.5)
    recorded = copy.deepcopy(run.commands[-100:])
    bench.call("estop")
    bench.call("clear_fault")
    player = bench.publisher(topics.JOINT_COMMANDS, lockstep=True)
    run.run(0.1)
    for message in recorded:
        player.publish(message)
        run.run(0.005)
        assert run.sim.plant.guard.is_limp
