"""Standing holds the disturbances that walking holds, in MuJoCo."""

import numpy as np
import pytest

from stoch_description.kinematics import Kinematics
from stoch_description.rest_pose import compute_rest_pose
from stoch_description.robot import load_robot
from stoch_gait.posture import EmergencyLowering
from stoch_gait.supervisor import Mode
from stoch_rl.closed_loop import ClosedLoop
from stoch_rl.evaluation import walk
from stoch_rl.policy import Policy
from stoch_rl.policy_info import make_deployed_planner, make_planner
from stoch_rl.tasks import velocity
from stoch_sim.conditions import Conditions, Trial


@pytest.mark.parametrize(
    ("policy", "push", "slope", "payload"), [("velocity", 25, 24, 6), ("published", 15, 12, 1)]
)
def test_standing_holds_the_levels_of_walking(robot, policy, push, slope, payload):
    conditions = [Conditions(push=push)] * 10
    conditions += [Conditions(slope=slope), Conditions(slope=-slope), Conditions(payload=payload)]
    trials = [Trial(condition, seed) for seed, condition in enumerate(conditions)]
    scores = walk(ClosedLoop(robot, Policy(policy, robot), trials), np.zeros(3), duration=10)
    assert [score.fell for score in scores] == [False] * len(trials)


def test_a_walk_starts_and_ends_in_the_standing_pose(robot):
    policy = Policy("velocity", robot)
    loop = ClosedLoop(robot, policy, [Trial(Conditions(), 0)])
    loop.stand_up()
    modes = []
    errors = []
    for command in [(0.3, 0, 0)] * robot.rate + [(0, 0, 0)] * 2 * robot.rate:
        loop.tick(np.array(command))
        modes.append(loop.supervisor.mode)
        errors.append(np.abs(loop.command.position - policy.abilities.standing_pose).max())
    start = modes.index(Mode.WALKING)
    end = modes.index(Mode.STANDING, start)
    assert max(errors[start:end]) > 0.2
    assert max(errors[: start + 4]) < 0.02
    assert max(errors[end - 2 :]) < 1e-6


@pytest.mark.parametrize("file", [None, "examples/kite.yaml", "examples/big_stoch.yaml"])
def test_an_emergency_lowering_from_the_braced_pose_is_slow_and_nonsingular(workspace, file):
    robot = load_robot(file and workspace / file)
    pose = make_deployed_planner(robot, velocity.default(robot).planner, 1).standing_pose
    lowest, highest = robot.joint_limits
    assert ((lowest <= pose) & (pose <= highest)).all()

    lowering = EmergencyLowering(robot, pose)
    targets = [lowering.at(tick) for tick in range(lowering.ticks + 1)]
    angles, rates = map(np.array, zip(*targets, strict=True))
    assert np.abs(rates).max() < 2
    assert not robot.leg.overreach(angles[..., 1], angles[..., 2]).any()
    np.testing.assert_allclose(angles[-1], compute_rest_pose(robot), atol=1e-9)


def test_training_starts_in_the_pose_of_the_robot_file(robot):
    planner = make_planner(robot, velocity.default(robot).planner, 1)
    np.testing.assert_array_equal(planner.standing_pose, Kinematics(robot).pose(robot.leg.stand))


def test_a_standing_robot_slides_only_where_friction_is_too_low(robot):
    conditions = [Conditions(slope=slope) for slope in (5, 20, 24, -24)]
    conditions.append(Conditions(slope=10, friction=0.17))  # tan(10°) is 0.176.
    loop = ClosedLoop(robot, Policy("velocity", robot), [Trial(c, 0) for c in conditions])
    loop.stand_up()
    start = loop.simulation.trunk.position
    walk(loop, np.zeros(3), duration=5)
    distances = np.linalg.norm(loop.simulation.trunk.position - start, axis=1)
    assert distances[:-1].max() < 0.001
    assert distances[-1] > 0.1
