"""What the score calls a fall, in the simulation's graph and in the robot's."""

import numpy as np
import pytest

from stoch_bringup.composed import create_node
from stoch_bringup.graph import NodeSpec
from stoch_description.errors import StochError
from stoch_hw.emulators.settings import Trouble
from stoch_rl.evaluation import evaluate
from stoch_rl.policy import Policy
from stoch_sim.conditions import Conditions, Trial

ON_ITS_BACK = (0.15, 0, 1, 0, 0)
"""The trunk's height and quaternion."""


@pytest.mark.parametrize("service", ["sit", "estop"])
def test_an_ordered_stop_in_simulation_is_a_fall_only_if_it_overturns(graph, bench, service):
    run = graph().reach("standing")
    run.run(0.1)
    bench.call(service)
    bench.until(lambda: run.sim.plant.guard.is_limp)
    run.run(1)
    assert run.height < 0.1
    assert not run.sim.score.fell
    run.sim.plant.simulation.batch.qpos[0, 2:7] = ON_ITS_BACK
    run.run(0.05)
    assert run.sim.score.fell


def test_sitting_and_standing_again_is_no_fall_on_the_robot(emulated, bench):
    run = emulated(stand=True).reach("standing")
    bench.call("sit")
    run.reach("limp").run(1)
    assert bench.call("stand").success
    run.reach("standing").run(0.1)
    assert not bench.nodes["scorekeeper"].score.fell


def test_a_robot_too_heavy_to_rise_has_fallen(robot, graph):
    trials = [Trial(Conditions(payload=payload), 0) for payload in (6, 15, 20)]
    walks = evaluate(robot, Policy("velocity", robot), trials, np.zeros(3), 0.5)
    assert [walk.score.fell for walk in walks] == [False, True, True]
    run = graph(payload=20).reach("halted")
    run.run(0.05)
    assert run.sim.score.fell


def test_overturning_after_ctrl_c_is_a_fall_by_the_truth_and_by_the_imu(emulated, bench):
    run = emulated(stand=True).reach("standing")
    with_truth = bench.nodes.pop("scorekeeper")
    bench.nodes["scorekeeper_with_truth"] = with_truth
    with_imu = bench.add(create_node(NodeSpec("stoch_bringup", "scorekeeper", {"lockstep": True})))
    bench.until(lambda: with_imu.score.sim_time > 0.1)
    bench._executor.remove_node(bench.nodes["state_estimator"])
    for node in (run.sim, with_truth, with_imu):
        node.stop()
    assert not with_truth.score.fell
    bench.nodes["emulator"].devices.body.simulation.batch.qpos[0, 2:7] = ON_ITS_BACK
    bench.until(lambda: run.sim.finished and with_truth.finished and with_imu.finished)
    with_imu._conclude_run()
    assert (with_truth.score.fell, with_imu.score.fell) == (True, True)


def test_the_text_of_a_fault_does_not_decide_whether_the_robot_fell(emulated, bench):
    run = emulated(stand=True, duration=60).reach("standing")
    run.run(0.1)
    run.sim.guard.fault("the supply voltage fell")
    scorekeeper = bench.nodes["scorekeeper"]
    bench.until(lambda: scorekeeper.finished)
    scorekeeper._conclude_run()
    assert isinstance(scorekeeper.failure, StochError)
    assert str(scorekeeper.failure) == "the run was cut short: the supply voltage fell"
    assert not scorekeeper.score.fell


def test_overturning_while_a_fault_lowers_the_robot_is_a_fall(emulated, bench):
    run = emulated(stand=True, duration=60).reach("standing")
    body = bench.nodes["emulator"].devices.body
    body.inject(Trouble.IMU_FROZEN)
    run.reach("halted")
    body.simulation.batch.qpos[0, 2:7] = ON_ITS_BACK
    scorekeeper = bench.nodes["scorekeeper"]
    bench.until(lambda: scorekeeper.finished)
    scorekeeper._conclude_run()
    assert (scorekeeper.score.fell, scorekeeper.failure) == (True, None)
