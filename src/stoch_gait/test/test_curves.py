import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from stoch_gait.curves import ALPHA, LENGTH, Chain, bezier, to_foot_targets, to_polar
from stoch_gait.trot import FIRST_STANCE, OFFSETS, PUBLISHED_ACTION, Trot

REST = np.tile([0.0, 0.0, 0.21], (4, 1))
actions = arrays(float, 8, elements=st.floats(-1, 1))


def steps(*actions):
    """Return a segment for each action. The front left leg is in stance in the last."""
    trot, chain = Trot(), Chain(REST, 1, 0.25)
    stances = [FIRST_STANCE ^ bool(i % 2) for i in reversed(range(len(actions)))]
    pairs = zip(actions, stances, strict=True)
    return [chain.extend(*trot.step_end(action[None], stance[None])) for action, stance in pairs]


def test_the_published_action_gives_the_published_curves():
    step = steps(PUBLISHED_ACTION, PUBLISHED_ACTION)[-1]
    polar = np.array([step.sample(tau)[0][0] for tau in (0, 0.25, 0.5, 0.75)])
    w, alpha = polar[..., LENGTH].T, np.degrees(polar[..., ALPHA]).T
    assert w[0] == pytest.approx([0.2096, 0.2130, 0.2168, 0.2087], abs=1e-4)
    assert w[1] == pytest.approx([0.1765, 0.1546, 0.1692, 0.1958], abs=1e-4)
    assert alpha[0] == pytest.approx([17.10, 8.11, -6.56, -17.27], abs=0.01)
    assert alpha[1] == pytest.approx([-14.39, -1.67, 9.27, 16.25], abs=0.01)


@given(actions, st.floats(0, 1))
def test_a_repeated_action_obeys_equations_4_and_5(action, tau):
    a02, a03, _, _, a12, a13, _, _ = OFFSETS + action
    polar, _ = steps(action, action)[-1].sample(tau)
    stance, _ = bezier((a13, 6 * a13 - a12, a02, a03), tau)
    swing, _ = bezier((a03, 6 * a03 - a02, a12, a13), tau)
    expected = 0.23 + 0.03 * np.array([stance, swing, swing, stance])
    np.testing.assert_allclose(polar[0, :, LENGTH], expected, atol=1e-12)


@given(actions, actions)
def test_position_and_velocity_stay_continuous_when_the_action_changes(first, second):
    before, after = steps(first, second)
    np.testing.assert_allclose(before.sample(1.0), after.sample(0.0), atol=1e-12)


@given(actions, st.floats(0, 1))
def test_the_feets_velocity_is_the_derivative_of_their_position(action, tau):
    step, small = steps(action)[0], 1e-6
    ahead, behind = (to_foot_targets(*step.sample(tau + d))[0] for d in (small, -small))
    expected = (ahead - behind) / (2 * small * step.duration)
    np.testing.assert_allclose(to_foot_targets(*step.sample(tau))[1], expected, atol=1e-6)


def test_equation_9_and_its_inverse():
    polar = np.array([[0.1, np.radians(30), 0.2]])
    target, _ = to_foot_targets(polar, np.zeros_like(polar))
    assert target[0] == pytest.approx([0.1, 0.1, -0.17321], abs=1e-5)
    np.testing.assert_allclose(to_polar(target), polar)
