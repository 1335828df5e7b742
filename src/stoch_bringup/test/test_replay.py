"""Playing a bag, and using it as a regression test."""

import re

import pytest
from geometry_msgs.msg import Twist, Vector3
from sensor_msgs.msg import JointState

from stoch_bringup.bags.reader import Bag
from stoch_bringup.bags.verify import verify
from stoch_bringup.composed import create_node
from stoch_bringup.graph import replay_graph
from stoch_bringup.options import ReplayOptions
from stoch_description.errors import StochError
from stoch_gait.nodes import topics
from stoch_gait.nodes.messages import nanoseconds

FORWARD = [("/dog/cmd_vel", Twist(linear=Vector3(x=0.3)))]


def replayed(topic):
    return topic._replace(name=f"/replay/{topic.name}")


def test_a_lockstep_bag_verifies_with_no_difference(bag):
    verdict = verify(Bag(bag))
    assert verdict.compared > 6.7 * 200
    assert (verdict.differing, verdict.skipped, verdict.largest.max()) == (0, 0, 0)
    assert verdict.estimated


def test_a_changed_gain_fails_and_names_the_first_tick_and_joint(stoch, bag, robot, tmp_path):
    (tmp_path / "stiff.yaml").write_bytes(robot.updated({"pd": {"kp": 31}}, "test").to_yaml())
    process = stoch("replay", bag, "--verify", "--robot", "stiff.yaml")
    assert process.returncode == 1
    assert re.search(r"the first at tick 15\d \(0.7\d+ s\): \w\w_\w+ effort was", process.stderr)


def test_a_changed_estimator_fails(bag, monkeypatch):
    monkeypatch.setattr("stoch_gait.estimator.LEG_TRUST_TIME", 0.2)
    assert verify(Bag(bag)).largest[0].max() > 0.001


def test_another_policy_differs_from_the_rise_to_its_standing_pose_on(stoch, bag, tmp_path):
    process = stoch("replay", bag, "--verify", "--policy", "trajectory", "--plot", "both.png")
    assert "the first at tick 15" in process.stderr
    assert "br_knee" in process.stdout
    assert (tmp_path / "both.png").stat().st_size > 10_000


@pytest.mark.parametrize(("storage", "after"), [("SQLITE3", 0), ("MCAP", 1.5)])
def test_bags_of_other_recorders_verify_from_where_they_can(rewritten, storage, after):
    verdict = verify(Bag(rewritten(storage, after=after, without=["settings", "tf"])))
    assert (verdict.differing, verdict.estimated) == (0, not after)
    assert verdict.compared > 3.8 * 200
    assert bool(verdict.skipped) == bool(after)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"without": ["mode", "odom"]}, "lacks the topics /dog/mode, /dog/odom"),
        ({"without": ["policy_file"]}, "lacks policy_file; give the policy"),
        ({"after": 6}, "wholly within one walk"),
    ],
)
def test_a_bag_that_cannot_be_verified_says_why(rewritten, changes, cause):
    with pytest.raises(StochError, match=cause):
        verify(Bag(rewritten(**changes)))


def test_it_plays_every_message_with_a_clock_and_then_ends(bench, stoch, bag):
    commands = []
    bench.probe().create_subscription(
        JointState, "/replay/joint_commands", lambda m: commands.append(m), 2000
    )
    clocks, abilities = bench.record(topics.CLOCK), bench.record(replayed(topics.ABILITIES))
    player = bench.add(create_node(replay_graph(ReplayOptions(bag=bag, rate=3))[0].nodes[0]))
    bench.until(lambda: player.finished)
    recorded = Bag(bag)
    assert stoch("replay", bag, "--rate", 100).returncode == 0
    assert len(commands) == sum(record.topic == "joint_commands" for record in recorded.records())
    times = [nanoseconds(message.clock) for message in clocks]
    assert times == sorted(times)
    assert (times[0] >= recorded.start, times[-1], len(abilities)) == (True, recorded.end, 1)


@pytest.mark.parametrize("replay_first", [True, False])
def test_a_replay_moves_no_robot_whichever_starts_first(graph, bench, rewritten, replay_first):
    options = ReplayOptions(bag=rewritten(extra=FORWARD), loop=True)
    (player,) = replay_graph(options)[0].nodes
    heard = bench.record(replayed(topics.CMD_VEL))
    if replay_first:
        bench.add(create_node(player))  # Even in the robot's own namespace.
    run = graph().reach("standing")
    if not replay_first:
        bench.add(create_node(player))
    heard.clear()
    bench.until(lambda: len(heard) > 40)
    assert (run.mode, run.sim.plant.guard.cause) == ("standing", "")
    assert abs(run.sim.score.distance) < 0.005


def test_no_plant_runs_where_bags_play(stoch):
    process = stoch("sim", "--fast", "--namespace", "replay")
    assert (process.returncode, "no plant may run there" in process.stderr) == (1, True)
