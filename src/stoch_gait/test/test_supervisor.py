import itertools
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stoch_description.errors import StochError
from stoch_description.kinematics import Kinematics
from stoch_gait.commands import ONE_SPEED, Abilities, CommandRange
from stoch_gait.supervisor import Mode, Supervisor, check_legs

SERVICES = ("stand", "sit", "fault", "clear_fault")
COLLAPSED = np.tile([0.2, -0.7, 0.9], (1, 4, 1))


class Run:
    def __init__(self, robot):
        abilities = Abilities(commands=CommandRange(), gaits={"trot": 1}, stop_ticks=50)
        self.supervisor = Supervisor(robot, abilities)
        self.ticks = itertools.count()
        self.postures, self.commands = [], []

    def modes(self, ticks, vx=0.0):
        """Return the modes passed through."""
        seen = []
        for tick in itertools.islice(self.ticks, ticks):
            seen.append(self.supervisor.tick(tick, COLLAPSED, np.array([vx, 0, 0]), "trot").mode)
            self.postures.append(self.supervisor.posture(tick))
            self.commands.append(self.supervisor.command[0, 0])
        return [mode for mode, _ in itertools.groupby(seen)]


@pytest.fixture
def run(robot):
    return Run(robot)


@pytest.fixture
def walking(run):
    run.supervisor.stand()
    assert run.modes(500) + run.modes(100, vx=0.3) == ["rising", "standing", "walking"]
    return run


def test_a_command_held_through_sit_and_stand_does_not_resume_the_walk(walking):
    walking.supervisor.sit()
    walking.modes(20, vx=0.3)
    walking.supervisor.stand()
    assert walking.modes(600, vx=0.3)[-1] == "standing"
    assert walking.modes(1) + walking.modes(5, vx=0.3) == ["standing", "walking"]


def test_stand_checks_the_tilt_even_straight_after_clear_fault(walking):
    walking.supervisor.sense_tilt(1.5)
    walking.modes(1)
    walking.supervisor.clear_fault()
    with pytest.raises(StochError, match="tilted by 86°"):
        walking.supervisor.stand()


@given(st.lists(st.tuples(st.sampled_from(SERVICES), st.integers(0, 300)), max_size=8))
def test_no_order_of_services_walks_a_command_that_was_held_throughout(robot, calls):
    run = Run(robot)
    for service, ticks in calls:
        with suppress(StochError):
            arguments = ["emergency stop"] * (service == "fault")
            getattr(run.supervisor, service)(*arguments)
        modes = run.modes(ticks, vx=0.3)
        assert "walking" not in modes
        assert service != "fault" or set(modes) <= {"fault"}


def test_nothing_moves_until_stand(run):
    assert run.modes(100, vx=0.3) == ["limp"]
    assert not any(run.postures)


def test_it_rises_from_the_measured_pose_without_a_jerk(run, robot):
    run.supervisor.stand()
    run.modes(450)
    path = np.array([COLLAPSED, COLLAPSED, *(posture.position for posture in run.postures)])
    assert np.abs(np.diff(path, n=2, axis=0)).max() * robot.rate**2 < 4
    np.testing.assert_allclose(path[-1, 0], Kinematics(robot).pose(robot.leg.stand))


def test_a_command_from_before_stand_must_first_be_released(run):
    run.supervisor.stand()
    assert run.modes(600, vx=0.3) == ["rising", "standing"]
    assert run.modes(1) + run.modes(5, vx=0.3) == ["standing", "walking"]


def test_commands_ramp_and_zero_ends_in_standing(walking):
    assert walking.modes(200) == ["walking", "stopping", "standing"]
    assert max(walking.commands) == pytest.approx(0.3)
    assert np.abs(np.diff(walking.commands)).max() == pytest.approx(1 / 200)


def test_sit_stops_first_even_while_commanded(walking):
    walking.supervisor.sit()
    assert walking.modes(500, vx=0.3) == ["walking", "stopping", "standing", "lowering", "limp"]


def test_a_fall_is_latched_and_nothing_resumes_by_itself(walking):
    supervisor = walking.supervisor
    supervisor.sense_tilt(1.3)
    assert walking.modes(1, vx=0.3) == ["fault"]
    assert walking.postures[-1] is None
    with pytest.raises(StochError, match=r"clear_fault.*the robot fell"):
        supervisor.stand()
    supervisor.clear_fault()
    assert walking.modes(500, vx=0.3) == ["limp"]
    with pytest.raises(StochError, match="tilted by 74°"):
        supervisor.stand()


def test_an_emergency_stop_overrides_a_halt_but_not_the_other_way(walking):
    for mode, expected in ((Mode.HALTED, "halted"), (Mode.FAULT, "fault"), (Mode.HALTED, "fault")):
        walking.supervisor.fault(f"first {mode}", mode)
        assert walking.modes(1) == [expected]
    assert walking.supervisor.cause == "first halted"


@pytest.mark.parametrize("leg", [(0, 0, 2.4), (0, 1.3, 1.2), (0, 0.7, -0.6)])
def test_it_refuses_to_stand_on_a_leg_that_is_folded_the_wrong_way(robot, leg):
    angles = np.zeros((1, 4, 3))
    check_legs(robot, angles)
    angles[0, 2] = leg
    with pytest.raises(StochError, match=r"^bl: on the wrong branch"):
        check_legs(robot, angles)


def test_it_stops_rising_if_that_tilts_it(robot):
    supervisor = Supervisor(robot, Abilities(commands=ONE_SPEED, gaits={"trot": 1}, stop_ticks=1))
    supervisor.stand()
    for tick, (tilt, mode) in enumerate([(0, "rising"), (0.5, "rising"), (0.7, "halted")]):
        supervisor.sense_tilt(tilt)
        assert supervisor.tick(tick, np.zeros((1, 4, 3)), np.zeros(3), "trot").mode == mode
