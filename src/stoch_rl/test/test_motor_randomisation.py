"""Randomised `strength` and `stiffness` reach the motors and the saturation term."""

import numpy as np
import pytest

from stoch_rl.tasks.catalogue import make_task, settings_for


def create_task(robot, actuator, **factors):
    randomisation = {name: (factor, factor) for name, factor in factors.items()}
    settings = settings_for("velocity", robot, changes={"randomisation": None})
    changes = {"actuator": actuator, "randomisation": randomisation, "physics_step": 0}
    task = make_task(robot, settings.updated(changes, "test"), 1)
    task.reset(0, {"command": (0, 0, 0)})
    return task


@pytest.mark.parametrize("supply", [0.6, 1.0, 1.3])
def test_a_servo_is_saturated_when_more_error_gives_no_more_torque(robot, supply):
    motor = robot.motor
    error, rate = np.random.default_rng(0).uniform((-0.3, -3), (0.3, 3), (2000, 2)).T
    torque = motor.servo_torque(error, rate, supply)
    limits = np.array([motor.servo_torque(sign * 10, rate, supply) for sign in (-1, 1)])
    margin = np.abs(limits - torque).min(axis=0) / motor.stall_torque
    saturated = motor.saturated(torque, rate, supply)
    assert 0.1 < saturated.mean() < 0.9
    assert saturated[margin < 0.01].all()
    assert not saturated[margin > 0.03].any()


def test_the_saturation_term_penalises_weak_servos_at_their_limit(robot):
    task = create_task(robot, "servo", strength=0.3)
    actions = np.random.default_rng(0).uniform(-1, 1, (10, 1, 13))
    penalty = sum(task.step(action).terms["saturation"][0] for action in actions)
    assert penalty < -0.1


@pytest.mark.parametrize("name", ["strength", "stiffness"])
def test_a_weaker_ideal_motor_sags_in_proportion(robot, name):
    def measure_sag(factor):
        task = create_task(robot, "ideal", **{name: factor})
        standing_angles = task.rig.simulation.joints.position
        plan = task.planner.plan(np.zeros((1, 13)), task.senses, stopping=True)
        for _ in range(40):
            effort = task.rig.play(plan).effort
        sag = standing_angles - task.rig.simulation.joints.position
        return np.abs(sag).sum(), np.abs(effort.torque).sum()

    nominal_sag, nominal_torque = measure_sag(1.0)
    sag, torque = measure_sag(0.75)
    assert sag == pytest.approx(nominal_sag / 0.75, rel=0.12)
    assert torque == pytest.approx(nominal_torque, rel=0.12)
