import numpy as np
import pytest

from stoch_description.biped import load_biped
from stoch_gait.rotations import matrix
from stoch_rl.evaluation import evaluate
from stoch_rl.policy import Policy
from stoch_rl.tasks import biped as terms
from stoch_rl.tasks.catalogue import make_task, settings_for
from stoch_rl.tasks.randomisation import Randomisation
from stoch_sim.conditions import Conditions, Trial


@pytest.fixture(scope="module")
def biped():
    return load_biped()


def test_the_terms_are_those_of_xie_et_al():
    quaternion = np.array([[0.9, 0.1, 0.3, 0.3]])
    assert terms.joint(np.full((1, 2, 5), 0.1)) == pytest.approx(np.exp(-30 * 0.01))
    assert terms.centroid(np.array([[0.3, 0.4, 0]])) == pytest.approx(np.exp(-0.25))
    assert terms.orientation(matrix(quaternion)) == pytest.approx(np.exp(-0.19))
    assert terms.spring(np.array([[0.01, 0.02]])) == pytest.approx(np.exp(-0.5))


def test_a_mirrored_robot_sees_the_mirrored_observation(biped):
    settings = settings_for("biped", biped).model_copy(update={"randomisation": Randomisation()})
    task = make_task(biped, settings, 60)
    task.reset()
    rows, ticks = task.planner.row.tolist(), len(task.planner.stride.angles)
    pair = [0, rows.index((rows[0] + ticks // 2) % ticks)]
    seen, acted = task.mirrors
    for action in np.random.default_rng(0).uniform(-0.3, 0.3, (5, 60, 10)):
        action[pair[1]] = acted.sign * action[0, acted.source]
        reward = task.step(action).reward
        one, other = task.observe()[pair]
        np.testing.assert_allclose(other, seen.sign * one[seen.source], atol=2e-3)
        assert reward[pair[1]] == pytest.approx(reward[0], abs=1e-4)


def test_the_shipped_policy_walks_under_twice_the_papers_best_row(biped):
    cases = [{}, {"slope": 20}, {"slope": -20}, {"push": 30}, {"payload": 8}]
    trials = [Trial(Conditions(**case), 7) for case in cases]
    policy = Policy("biped", biped)
    calm, *others = evaluate(biped, policy, trials, policy.standard_command, 20)
    assert calm.score.mean_velocity[0] == pytest.approx(0.6, abs=0.05)
    assert calm.gait.foot_clearance > 0.05
    for walk in (calm, *others):
        assert not walk.score.fell
        assert walk.score.mean_velocity[0] > 0.3
    (alone,) = evaluate(biped, policy, trials[3:4], policy.standard_command, 20)
    assert alone.score.distance == pytest.approx(others[2].score.distance, abs=0.05)
