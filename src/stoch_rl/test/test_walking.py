"""The shipped policies in the closed loop. docs/results.md has the same trials at full length."""

import numpy as np
import pytest

from stoch_description.kinematics import Kinematics
from stoch_description.robot import LEGS
from stoch_gait.tally import Score
from stoch_rl import robustness
from stoch_rl.closed_loop import ClosedLoop
from stoch_rl.evaluation import evaluate, walk
from stoch_rl.policy import Policy
from stoch_sim.conditions import Conditions, Trial

FORWARD = np.array([0.3, 0.0, 0.0])
FAST = np.array([0.5, 0.0, 0.0])


def calm(n):
    return [Trial(Conditions(), 500 + seed) for seed in range(n)]


@pytest.fixture(scope="module")
def velocity(robot):
    return Policy("velocity", robot)


def test_the_trajectory_policy_walks_fast_and_straight_and_knows_where_it_is(robot):
    for result in evaluate(robot, Policy("trajectory", robot), calm(3), FAST, 60):
        score = result.score
        assert not score.fell
        assert score.distance / 60 >= 0.45
        assert abs(score.lateral_drift) < 0.05 * score.distance
        assert result.attitude_error < np.radians(2)
        assert result.estimated_distance == pytest.approx(score.distance, rel=0.1)


@pytest.mark.parametrize("name", ["published", "trajectory", "velocity"])
def test_loops_stay_closed_and_kinematics_finds_the_feet_while_walking(robot, name):
    loop = ClosedLoop(robot, Policy(name, robot), calm(1))
    loop.stand_up()
    simulation = loop.plant.simulation
    sites = [[simulation.model.site(f"{leg}_loop_{end}").id for leg in LEGS] for end in (0, 1)]
    places = simulation.batch.site_xpos
    for _ in range(600):
        trunk, feet = simulation.trunk, Kinematics(robot).feet(simulation.joints.position)
        loop.tick(FAST)
        expected = trunk.position[0] + feet[0] @ trunk.rotation[0].T
        assert np.linalg.norm(simulation.feet[0] - expected, axis=1).max() < 0.001
        assert np.linalg.norm(places[0, sites[0]] - places[0, sites[1]], axis=1).max() < 0.002
    assert loop.scorecard.score().distance > 0.4


@pytest.mark.parametrize(
    ("gait", "commands"),
    [
        ("trot", [(0.5, 0, 0), (0.1, 0, 0), (-0.25, 0, 0), (0, 0.15, 0), (0, -0.15, 0), (0, 0, 1)]),
        ("trot", [(0, 0, -1), (0.3, 0.1, 0.5), (0.35, 0, -1), (-0.15, -0.1, 0.5)]),
        ("walk", [(0.2, 0, 0), (-0.12, 0, 0), (0, 0.08, 0), (0, 0, -0.55), (0.1, -0.04, 0.3)]),
    ],
)
def test_the_velocity_policy_follows_commands(robot, velocity, gait, commands):
    loop = ClosedLoop(robot, velocity, calm(len(commands)))
    for score, command in zip(walk(loop, np.array(commands), 15, gait), commands, strict=True):
        assert not score.fell
        assert (np.abs(np.subtract(score.mean_velocity, command)) < (0.05, 0.05, 0.1)).all()


@pytest.mark.parametrize(
    ("name", "commands"),
    [
        ("trajectory", [(0.002, 0, 0), (0.01, 0, 1.5), (0.3, 0, 0), (0.55, 0, 0.5), (0.5, 0.2, 0)]),
        ("velocity", [(0.002, 0, 0), (0.012, -0.005, 0.03), (-0.02, 0.01, -0.05)]),
    ],
)
def test_it_stands_rather_than_go_faster_or_in_another_direction(robot, name, commands):
    loop = ClosedLoop(robot, Policy(name, robot), calm(len(commands)))
    scores = walk(loop, np.array(commands), 1)
    assert loop.supervisor.mode == "standing"
    assert max(abs(score.distance) for score in scores) < 0.002


@pytest.mark.parametrize("gait", ["trot", "pace", "bound"])
def test_it_makes_the_velocity_that_it_accepts_within_a_tenth(robot, velocity, gait):
    asked = np.array([(0.6, 0, 0), (0.12, 0, 0), (-0.35, 0, 0), (0, 0.25, 0), (0, 0, -1.6)])
    accepted = velocity.abilities.fit(asked, gait)
    assert accepted[0, 0] > 0.05
    scores = walk(ClosedLoop(robot, velocity, calm(len(asked))), asked, 10, gait)
    for score, command in zip(scores, accepted, strict=True):
        axis = np.abs(command).argmax()
        assert score.mean_velocity[axis] == pytest.approx(command[axis], rel=0.1, abs=0.003)


@pytest.mark.parametrize("name", ["trajectory", "published"])
def test_a_fixed_speed_is_the_measured_one(robot, name):
    policy = Policy(name, robot)
    (score,) = walk(ClosedLoop(robot, policy, calm(1)), FAST, 8)
    assert score.mean_velocity[0] == pytest.approx(policy.abilities.fit(FAST, None)[0], rel=0.1)


def test_the_cost_of_transport_is_per_distance_travelled(robot, velocity):
    loop = ClosedLoop(robot, velocity, calm(3))
    walk(loop, np.array([(0.25, 0, 0), (-0.25, 0, 0), (0.25, 0, 0)]), 4)
    scores = walk(loop, np.array([(0.25, 0, 0), (-0.25, 0, 0), (-0.25, 0, 0)]), 4)
    forward, backward, there_and_back = (score.cost_of_transport for score in scores)
    assert abs(scores[2].distance) < 0.2
    assert there_and_back == pytest.approx((forward + backward) / 2, rel=0.1)


def test_it_steps_rather_than_shuffles(robot, velocity):
    (result,) = evaluate(robot, velocity, calm(1), FORWARD, 10)
    assert result.gait.foot_clearance > 0.02
    assert result.gait.foot_slip < 0.05
    assert result.gait.saturation < 0.1


@pytest.mark.parametrize("name", ["trajectory", "velocity"])
def test_at_zero_it_stops_and_then_does_not_creep(robot, name):
    loop = ClosedLoop(robot, Policy(name, robot), calm(1))
    assert walk(loop, FAST, 2)[0].distance > 0.5
    (stopped,) = walk(loop, np.zeros(3), 2)
    (later,) = walk(loop, np.zeros(3), 15)
    assert (loop.supervisor.mode, later.fell) == ("standing", False)
    assert np.abs(np.subtract(later[2:4], stopped[2:4])).max() < 0.02 * 15 / 60


def test_it_changes_through_every_gait_without_falling(robot, velocity):
    loop = ClosedLoop(robot, velocity, calm(3))
    for gait in ("trot", "walk", "pace", "bound", "trot", "pace", "walk", "bound"):
        scores = walk(loop, np.array([0.2, 0, 0]), 3, gait)
    assert not any(score.fell for score in scores)
    assert [score.mean_velocity[0] for score in scores] == pytest.approx([0.2] * 3, abs=0.05)


def test_it_holds_the_stated_disturbances(robot, velocity):
    cases = [{"slope": 22}, {"slope": -22}, {"payload": 4}, {"roughness": 0.02}, {"push": 25}]
    cases += [{"friction": 0.25}, {"friction": 1.5}]
    loop = ClosedLoop(robot, velocity, [Trial(Conditions(**case), 500) for case in cases])
    for case, score in zip(cases, walk(loop, FORWARD, 20), strict=True):
        assert not score.fell, case
        assert score.mean_velocity[0] > 0.15, case


def test_it_gets_up_on_bumps_and_walks_on_them(robot, velocity):
    loop = ClosedLoop(robot, velocity, [Trial(Conditions(roughness=0.015), 1002)])
    assert loop.simulation.ground_height(loop.simulation.feet).max() > 0.005
    assert not walk(loop, FORWARD, 1)[0].fell


def test_the_estimator_recovers_from_a_gyro_bias_that_it_never_saw_at_rest(robot, velocity):
    loop = ClosedLoop(robot, velocity, calm(1))
    loop.stand_up()
    loop.plant._gyro_bias += (0.02, -0.02, 0)
    (first,), (both,) = (walk(loop, FORWARD, 10) for _ in range(2))
    second = 2 * np.array(both.mean_velocity) - first.mean_velocity
    assert second[:2] == pytest.approx([0.3, 0], abs=0.04)


def test_a_trial_is_the_same_alone_as_in_a_batch(robot, velocity):
    trial = Trial(Conditions(push=10, payload=1, slope=5), seed=3)
    (alone,) = walk(ClosedLoop(robot, velocity, [trial]), FORWARD, 6)
    _, among = walk(ClosedLoop(robot, velocity, [*calm(1), trial]), FORWARD, 6)
    assert among[:4] == pytest.approx(alone[:4], abs=5e-3)


def test_a_level_needs_nine_seeds_upright_at_half_speed():
    def scores(*speeds):
        return [Score(speed is None, 1, 0, 0, (speed or 1, 0, 0), 1) for speed in speeds]

    undisturbed = scores(*[0.3] * 10)
    assert robustness.holds(scores(None, *[0.15] * 9), undisturbed)
    assert not robustness.holds(scores(None, 0.149, *[0.3] * 8), undisturbed)


def test_a_row_ends_at_its_first_failure(robot, velocity, monkeypatch):
    table = {
        "payload": robustness.Row("payload", "kg", [0.5, 1, 1.5, 2, 100, 2.5]),
        "slope": robustness.Row("slope", "°", [45, 2]),
        "rolling_friction": robustness.Row("rolling_friction", "m", [0.001]),
    }
    monkeypatch.setattr(robustness, "rows", lambda robot: dict(table))
    held = robustness.robustness(robot, velocity, duration=1.5)
    assert held == {"payload": 2, "slope": 0, "rolling_friction": 0.001}


def test_it_stands_up_after_collapsing_from_any_stance(robot, velocity):
    loop, rng = ClosedLoop(robot, velocity, calm(32)), np.random.default_rng(0)
    feet = rng.uniform((-0.5, -0.1, -0.245), (0.5, 0.1, -0.145), (32, 4, 3))
    simulation = loop.plant.simulation
    simulation.pose_legs(np.arange(32), Kinematics(robot).joint_angles(feet))
    simulation.batch.qpos[:, 2:7] = (0.29, 1, 0, 0, 0)
    for _ in range(300):
        loop.plant.step()
    upright = simulation.trunk.rotation[:, 2, 2] > np.cos(0.6)
    # The model has no self-collision, so a leg can fold right through itself.
    upright &= (np.abs(simulation.batch.qpos[:, [*simulation._passive.values()]]) < 2.1).all(axis=1)
    loop.stand_up()
    assert upright.sum() > 16
    braced_height = robot.stand_height - velocity.info.steering.brace[0][2]
    assert simulation.trunk.position[upright, 2] == pytest.approx(braced_height, abs=0.02)
