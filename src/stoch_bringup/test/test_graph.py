"""The seven nodes together, in lockstep."""

import numpy as np
import pytest
from rclpy.parameter import Parameter

from stoch_description.kinematics import Kinematics
from stoch_gait.nodes import topics
from stoch_gait.nodes.keyboard import Keyboard
from stoch_gait.nodes.messages import nanoseconds
from stoch_gait.terminal import LINK_TIMEOUT
from stoch_rl.closed_loop import ClosedLoop
from stoch_rl.policy import Policy
from stoch_sim.conditions import Conditions, Trial


@pytest.mark.parametrize(
    ("policy", "actuator"), [("trajectory", "servo"), ("published", "ideal"), ("velocity", "servo")]
)
def test_the_graph_sends_the_commands_of_the_evaluation(graph, robot, policy, actuator):
    conditions, cmd = Conditions(slope=3, payload=0.5, roughness=0.005), (0.5, 0.02, 0.07)
    run = graph(policy=policy, actuator=actuator, cmd=cmd, seed=8, **conditions.model_dump())
    run.reach("walking").run(2.1)

    loop = ClosedLoop(
        robot, Policy(policy, robot), [Trial(conditions, 8)], run.sim.plant.simulation.actuator
    )
    for message in run.commands:
        loop.tick(np.array(cmd) * loop.supervisor.mode.upright)
        expected = np.ravel(loop.command) if loop.command else []
        np.testing.assert_allclose(
            [*message.position, *message.effort], expected, atol=1e-6, rtol=0
        )
    assert loop.scorecard.score().sim_time > 2


@pytest.mark.smoke
def test_cmd_vel_drives_it_and_silence_stops_it(graph):
    run = graph().reach("standing")
    run.drive(3, vx=0.3, wz=0.5)
    assert run.sim.score.mean_velocity == pytest.approx((0.28, 0, 0.48), abs=0.05)
    run.run(0.35)
    assert run.mode == "walking"
    run.run(1.1)
    assert run.mode == "standing"


def test_nan_is_ignored_and_too_much_is_scaled_and_both_are_reported(graph, bench, robot):
    run = graph().reach("standing")
    applied = bench.record(topics.CMD_VEL_APPLIED, lockstep=True)
    run.drive(0.3, vx=float("nan"))
    assert run.mode == "standing"
    run.drive(1, vx=30.0, wz=60.0)
    vx, wz = applied[-1].twist.linear.x, applied[-1].twist.angular.z
    limits = Policy("velocity", robot).abilities.commands
    assert (wz / vx, np.hypot(vx / limits.forward, wz / limits.turning)) == pytest.approx((2, 1))
    counts = bench.diagnostics("supervisor")
    assert counts["bad_cmd_vel"] == "3"
    assert int(counts["scaled"]) > 100


def test_sit_and_stand_never_make_a_set_point_jump(graph, bench):
    run = graph(cmd=(0.3, 0, 0)).reach("walking")
    assert bench.call("sit").success
    run.reach("lowering")
    start = len(run.commands)
    run.reach("limp").run(1)
    assert run.height < 0.1
    assert bench.call("stand").success
    run.reach("standing").run(0.5)
    assert run.mode == "standing"
    assert run.height > 0.225
    pairs = zip(run.commands[start:], run.commands[start + 1 :], strict=False)
    moves = [np.subtract(b.position, a.position) for a, b in pairs if a.position and b.position]
    # The front hips travel 1.03 rad to the braced pose: a minimum-jerk peak of 1.55 rad/s.
    assert np.abs(moves).max() * 200 < 1.6


def test_estop_cuts_the_power_at_once_and_stays_until_cleared(graph, bench):
    run = graph(cmd=(0.3, 0, 0)).reach("walking")
    assert bench.call("estop").success
    run.run(0.02)
    assert run.sim.plant.guard.is_limp
    run.run(1)
    assert "emergency stop" in bench.call("stand").message
    assert bench.diagnostics("supervisor")["fault"] == "emergency stop"
    assert bench.call("clear_fault").success
    run.run(1)
    assert (run.mode, run.sim.plant.guard.is_limp) == ("limp", True)
    assert bench.call("stand").success
    run.reach("standing")


def test_a_fall_is_a_fault_and_reset_starts_again_with_time_going_on(graph, bench):
    run = graph(cmd=(0.3, 0, 0)).reach("walking")
    clock = bench.record(topics.CLOCK)
    run.sim.plant.simulation.batch.qvel[0, 2:4] = (2, 15)
    run.reach("fault")
    assert run.sim.score.fell
    assert bench.call("reset").success
    run.reach("walking").run(1)
    assert not run.sim.score.fell
    assert run.sim.score.distance > 0.15
    assert np.diff([nanoseconds(message.clock) for message in clock]).min() > 0


def test_the_policy_node_carries_a_networks_memory_until_a_reset(graph, bench, robot, tmp_path):
    from stoch_rl.tasks.catalogue import settings_for
    from stoch_rl.training.trainer import Trainer

    learner = {"network": "lstm-attention", "n_envs": 1}
    settings = settings_for("velocity", robot, changes={"learner": learner})
    Trainer(robot, settings).export(tmp_path / "policy.onnx")
    run = graph(policy=str(tmp_path), cmd=(0.3, 0, 0))
    policy, blank = bench.nodes["policy"]._policy, []
    act = policy.act
    policy.act = lambda seen, memory: blank.append(not memory.any()) or act(seen, memory)
    run.reach("walking").run(0.5)
    assert (blank[0], sum(blank), len(blank) > 20) == (True, 1, True)
    assert bench.call("reset").success
    run.reach("rising").reach("walking").run(0.5)
    assert sum(blank) == 2


def test_pause_holds_the_clock(graph, bench):
    run = graph().reach("rising")
    assert bench.call("pause").success
    ticks = run.sim.ticks
    assert bench.diagnostics("mujoco_sim")["ticks"] == str(ticks)
    assert bench.call("resume").success
    run.reach("standing")


def test_the_gait_is_a_parameter_that_changes_while_walking(graph, bench, robot):
    run = graph(cmd=(0.15, 0, 0)).reach("walking")
    supervisor = bench.nodes["supervisor"]
    (refusal,) = supervisor.set_parameters([Parameter("gait", value="gallop")])
    assert "trot, walk, pace, bound" in refusal.reason
    assert supervisor.set_parameters([Parameter("gait", value="Walk")])[0].successful
    run.run(4)
    angles = np.reshape([command.position for command in run.commands[-400:]], (-1, 4, 3))
    heights = Kinematics(robot).feet(angles)[..., 2]
    highest = (heights - heights.mean(axis=0)).argmax(axis=1)
    assert run.gait == "walk"
    assert np.bincount(highest).min() > 50
    assert np.corrcoef(heights[:, 0], heights[:, 3])[0, 1] < 0.7  # In a trot, they are a pair.


def test_keys_drive_change_gait_and_stop(graph, bench, robot):
    run = graph(tour=True).reach("walking")
    applied = bench.record(topics.CMD_VEL_APPLIED, lockstep=True)
    keyboard = Keyboard(bench.probe(), lambda: run.sim._link.status)
    bench.until(lambda: keyboard._abilities and keyboard._parameters.services_are_ready())
    for key in ("up", "up", "left", "left", "right", ","):
        keyboard.press(key)
    run.run(0.4)
    twist = applied[-1].twist
    limits = Policy("velocity", robot).abilities.commands
    assert (twist.linear.x, twist.linear.y, twist.angular.z) == pytest.approx(
        (limits.forward / 3, limits.sideways / 6, limits.turning / 6)
    )
    keyboard.press(LINK_TIMEOUT)
    run.reach("standing")
    keyboard.press("up")
    run.reach("walking")
    keyboard.press("n")
    keyboard.press(" ")
    assert run.reach("standing").gait == "walk"
    keyboard.press("x")
    run.reach("fault")


def test_no_controller_reads_the_ground_truth_and_odom_follows_it(graph, bench):
    run = graph(cmd=(0.3, 0, 0.3)).reach("standing")
    assert bench.probe().count_subscribers("/ground_truth/odom") == 0
    truth, odom = bench.record(topics.GROUND_TRUTH), bench.record(topics.ODOM, lockstep=True)
    attitudes = bench.record(topics.IMU)
    run.run(3)
    poses = [message.pose.pose for message in (truth[-1], odom[-1])]
    values = [(p.position.x, p.position.y, p.position.z, p.orientation.z) for p in poses]
    assert values[0][0] > 0.6
    assert values[1] == pytest.approx(values[0], abs=0.08)
    assert attitudes[-1].orientation.z == pytest.approx(values[0][3], abs=0.02)
