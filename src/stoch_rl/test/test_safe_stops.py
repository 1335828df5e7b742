"""Stopping, sitting down and standing up, in MuJoCo."""

import numpy as np
import pytest

from stoch_description.kinematics import Kinematics
from stoch_description.rest_pose import compute_rest_pose
from stoch_description.robot import Actuator, load_robot
from stoch_gait.guard import patience
from stoch_gait.pd import PdTracker
from stoch_gait.posture import EmergencyLowering, PostureMove
from stoch_gait.supervisor import check_legs
from stoch_rl.closed_loop import ClosedLoop
from stoch_rl.evaluation import evaluate
from stoch_rl.policy import Policy
from stoch_sim.conditions import Conditions, Trial, Variation
from stoch_sim.plant import SimulatedPlant
from stoch_sim.simulation import Simulation

COAXIAL_LEG = {
    **{"upper": 0.09, "crank": 0.09, "lower": 0.162, "rod": 0.162, "rod_joint": 0.162},
    **{"hip_range": (-3.1, 3.1), "knee_range": (-3.1, 3.1), "stand": (0, -0.185)},
    **{"sit": (0, -0.125), "workspace": {"min_depth": 0.125, "max_length": 0.23}},
}


@pytest.mark.parametrize(
    ("policy", "gait", "commands"),
    [
        ("velocity", "trot", [(0.6, 0, 0), (-0.35, 0, 0), (0, 0.25, 0), (0.45, 0, 1)]),
        ("velocity", "pace", [(0.6, 0, 0)]),
        ("trajectory", None, [(0.6, 0, 0)]),
    ],
)
def test_an_emergency_lowering_stays_upright_from_any_phase(robot, policy, gait, commands):
    loop = ClosedLoop(robot, Policy(policy, robot), [Trial(Conditions(), 0)] * len(commands))
    loop.stand_up()
    snapshots = []
    for tick in range(400):
        loop.tick(np.array(commands, dtype=float), gait)
        if tick >= 300 and tick % 8 == 0:
            batch = loop.simulation.batch
            snapshots.append((batch.qpos.copy(), batch.qvel.copy(), loop.plant.guard.set_points))
    qpos, qvel, set_points = map(np.concatenate, zip(*snapshots, strict=True))
    count = len(qpos)
    simulation = Simulation(robot, Actuator.SERVO, count)
    conditions = ([Conditions()] * count, [Variation()] * count, np.zeros((count, 2)))
    simulation.place(np.arange(count), robot.leg.stand, *conditions)
    simulation.batch.qpos[:] = qpos
    simulation.batch.qvel[:] = qvel

    lowering = EmergencyLowering(robot, set_points)
    for tick in range(-patience(robot), lowering.ticks):  # The watchdog first holds the set-points.
        simulation.run(lowering.at(max(tick, 0)).position[:, None])
        assert simulation.trunk.rotation[:, 2, 2].min() > np.cos(0.4)


@pytest.mark.parametrize("name", ["stoch2", "kite", "coaxial"])
def test_it_lies_down_without_a_drop_and_stands_up_again(robot, workspace, name):
    if name != "stoch2":
        robot = load_robot(workspace / "examples/kite.yaml")
        robot = robot.updated({"leg": COAXIAL_LEG} if name == "coaxial" else {}, name)
    conditions = [Conditions(), Conditions(slope=10), Conditions(payload=robot.mass / 4)]
    conditions += [Conditions(roughness=0.02)] * 10
    plant = SimulatedPlant(robot, Actuator.SERVO, [Trial(c, i) for i, c in enumerate(conditions)])
    tracker = PdTracker(robot)

    def follow(targets):
        for target in targets:
            plant.guard.hear(tracker.command(plant.joints, target))
            plant.step()
        return plant.simulation.trunk.position[:, 2].copy()

    def move_to(goal):
        move = PostureMove(robot, plant.joints.position, goal)
        return follow(move.at(tick) for tick in range(move.ticks))

    stand = Kinematics(robot).pose(robot.leg.stand)
    move_to(stand)
    assert (move_to(compute_rest_pose(robot)) - follow([None] * 150)).max() < 0.01
    check_legs(robot, plant.joints.position)
    assert move_to(stand).min() > 0.9 * robot.stand_height
    assert plant.simulation.trunk.rotation[:, 2, 2].min() > np.cos(0.2)
    follow([None] * 250)  # As after `estop`. On bumps, that drop can fold a leg.
    check_legs(robot, plant.joints.position[0])
    assert move_to(stand)[0] > 0.9 * robot.stand_height


def test_evaluate_fails_a_robot_that_the_graph_would_stop(robot):
    trials = [Trial(Conditions(), 0), Trial(Conditions(payload=40), 0)]
    unloaded, loaded = evaluate(robot, Policy("velocity", robot), trials, np.array([0.3, 0, 0]), 1)
    assert (unloaded.fault, unloaded.score.fell) == ("", False)
    assert loaded.fault.endswith("is stalled")
    assert loaded.score.fell


def test_odom_stays_put_while_the_robot_stands(robot):
    trials = [Trial(Conditions(), seed) for seed in range(4)]
    loop = ClosedLoop(robot, Policy("velocity", robot), trials)
    loop.stand_up()
    start = loop.odometry.position.copy()
    for _ in range(10 * robot.rate):
        loop.tick(np.zeros(3))
    assert np.abs(loop.odometry.position - start).max() < 0.002
