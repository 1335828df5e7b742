from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from stoch_description.errors import StochError
from stoch_description.robot import load_robot
from stoch_gait.pd import PdLaw
from stoch_hw.excitation import AMPLITUDE, excitation
from stoch_hw.identification import identify, windows
from stoch_hw.servos import Servos


def recorded(robot, hardware, motion, seconds):
    """Rows as the hardware topics give them, with a skipped tick now and then."""
    servos, law = Servos(robot, hardware), PdLaw(robot)
    with closing(servos.bus):
        servos.prepare()
        command = stand = servos.joints.position
        for tick in range(round(seconds * robot.rate)):
            servos.exchange(command)
            if tick % 37:
                yield tick, servos.joints.position, command
            if tick % 37 != 36:
                command = law.limit(stand + motion(tick * robot.tick), command)


def test_it_recovers_hidden_parameters(robot, hardware, emulate):
    emulate(on_stand=True, stiffness=0.7, damping=1.2, inertia=1.6, delay=0.012)
    rows = recorded(robot, hardware, lambda seconds: excitation(robot, seconds), 8)
    fit = identify(robot, windows(robot, rows))
    true = {"stiffness": 35, "damping": 1.656, "inertia": 0.016, "delay": 0.012}
    assert fit.robot.motor.model_dump(include=set(true)) == pytest.approx(true, rel=0.1)
    assert fit.error_after < 0.001 < fit.error_before / 10


@pytest.mark.parametrize("robot", [load_robot(Path(__file__).parents[3] / "examples/kite.yaml")])
def test_it_finds_the_scale_of_servos_that_seldom_saturate(robot, hardware, emulate):
    emulate(on_stand=True, stiffness=0.6, delay=0.01)
    rows = recorded(robot, hardware, lambda seconds: excitation(robot, seconds), 8)
    assert identify(robot, windows(robot, rows)).robot.motor.stiffness == pytest.approx(6, rel=0.03)


def test_it_declines_what_a_gentle_motion_cannot_determine(robot, hardware, emulate):
    emulate(on_stand=True, stiffness=0.7, inertia=1.6)
    rows = recorded(robot, hardware, lambda seconds: 0.05 * np.sin(3 * seconds), 4)
    fit = identify(robot, windows(robot, rows))
    assert not fit.estimates["inertia"].determined
    assert fit.robot.motor.inertia == robot.motor.inertia


def test_a_recording_without_motion_is_refused(robot):
    with pytest.raises(StochError, match="unbroken motion"):
        windows(robot, ((tick, np.zeros((4, 3)), np.zeros((4, 3))) for tick in range(5000)))


def test_the_excitation_is_bounded(robot):
    motion = np.array([excitation(robot, tick / 200) for tick in range(4000)])
    assert 0.9 * AMPLITUDE < np.abs(motion).max(axis=0).min() <= np.abs(motion).max() <= AMPLITUDE
