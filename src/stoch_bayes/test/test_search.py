import os
from concurrent.futures import Future
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from stoch_bayes import measures, search, trial
from stoch_bayes.measures import Measure
from stoch_bayes.sampler import final_scores
from stoch_bayes.study import Setup, Study
from stoch_bayes.surrogate import Surrogate
from stoch_bayes.trial import Ending, Job, Result
from stoch_bayes.tuning import default, read_tuning
from stoch_description.errors import StochError
from stoch_description.robot import Actuator
from stoch_rl.policy import Policy
from stoch_rl.policy_info import TaskName
from stoch_rl.tasks.catalogue import settings_for
from stoch_rl.training.workers import Workers
from stoch_sim.conditions import Conditions

BEST = np.array([0.15, 0.6, 0.05, 0.2])


def setup_of(task, text="format: 1"):
    task, path = TaskName(task), Path("tuning.yaml")
    robot = task.load_robot()
    path.write_text(text)
    tuning = read_tuning(task, robot, path)
    return Setup(task, robot, tuning, tuning.start(task, robot))


def study_of(folder, setup):
    folder.mkdir(exist_ok=True)
    setup.write(folder)
    return Study(folder, setup)


class Hill:
    """In place of training: a noisy score that peaks at `BEST`, or a crash if `spring` is high."""

    jobs = 1

    def __init__(self):
        self.seen = []

    def submit(self, function, job):
        self.seen.append(job)
        weights = np.array(list(job.settings.reward.model_dump().values())[:4])
        score = (
            1
            - np.linalg.norm(weights - BEST)
            + np.random.default_rng(job.settings.seed).normal(0, 0.01)
        )
        call, scores = Future(), [(40, score - 0.5), (100, score)]
        if weights[3] > 0.7:
            call.set_exception(RuntimeError())
        elif job.hopeless is not None and scores[0][1] < job.hopeless:
            call.set_result(Result(ending=Ending.HOPELESS, scores=scores[:1]))
        else:
            call.set_result(Result(ending=Ending.DONE, scores=scores))
        return call


def test_the_search_climbs_past_crashes_and_names_a_winner_on_new_seeds(tmp_path):
    setup, pool = setup_of("biped"), Hill()
    study = study_of(tmp_path / "a study?", setup)
    search.search(study, pool, 18)
    searched = {job.settings.seed for job in pool.seen}
    assert pool.seen[0].settings.reward == setup.start.reward
    assert {result.ending for _, result in study.ended()} >= {Ending.DONE, Ending.HOPELESS}

    winner, *_, last = search.finals(study, pool)
    assert not searched & {job.settings.seed for job in pool.seen[18:]}
    assert (len(pool.seen), last.present) == (18 + 4 * 3, True)
    assert np.mean(winner.scores) > 0.85
    best = settings_for("biped", setup.robot, study.folder / "best.yaml")
    assert best == study.space.settings(winner.values)
    assert best.steps == setup.start.steps
    assert (study.folder / "study.db").exists()


def test_a_trial_cut_short_runs_again_and_those_that_ended_do_not(tmp_path):
    setup = setup_of("biped")
    study = study_of(tmp_path / "study", setup)
    search.search(study, Hill(), 3)
    cut = study.search.ask(study.sampler.distributions).params
    pool, again = Hill(), study_of(tmp_path / "study", Setup.read(tmp_path / "study"))
    search.search(again, pool, 5)
    assert (len(pool.seen), len(again.ended())) == (2, 5)
    assert again.ended()[3][0].params == cut


@pytest.mark.parametrize(
    ("change", "cause"),
    [("search: {joint: [0.1, 0.9]}", "other bounds"), ("steps: 5", "another setting of 'steps'")],
)
def test_a_study_resumes_only_as_it_began(tmp_path, change, cause):
    study_of(tmp_path / "study", setup_of("biped"))
    with pytest.raises(StochError, match=cause):
        setup_of("biped", change).write(tmp_path / "study")


def test_a_null_in_train_is_stored_and_reaches_every_trial(tmp_path):
    setup = setup_of("biped", "train:\n  randomisation:\n    push: null\n    slope: {most: 5}")
    study = study_of(tmp_path / "study", setup)
    assert Setup.read(study.folder) == setup
    pool = Hill()
    search.search(study, pool, 1)
    assert pool.seen[0].settings.randomisation.push.share == 0


def test_expected_improvement_is_equation_2():
    rng = np.random.default_rng(0)
    tried, points = rng.random((12, 2)), rng.random((50, 2))
    scores = 3 * np.sin(4 * tried[:, 0]) + rng.normal(0, 0.3, 12)
    surrogate, xi = Surrogate(tried, scores), 0.2
    mean, sigma = (part / scores.std() for part in surrogate.predict(points))
    gain = mean - surrogate.predict(tried)[0].max() / scores.std() - xi
    expected = gain * norm.cdf(gain / sigma) + sigma * norm.pdf(gain / sigma)
    np.testing.assert_allclose(np.exp(surrogate.log_improvement(points, xi)), expected, atol=1e-9)
    assert np.abs(surrogate.predict(tried)[0] - scores).max() > 0.05  # It allows for noise.
    favourite = points[[np.argmax(expected)]]
    surrogate.believe(favourite)
    assert np.exp(surrogate.log_improvement(favourite, xi)) < 0.8 * expected.max()


def test_stopped_and_failed_trials_inform_the_surrogate():
    results = [
        Result(ending=Ending.DONE, scores=[(4, 0.5), (10, 0.8)]),
        Result(ending=Ending.HOPELESS, scores=[(4, 0.1)]),
        Result(ending=Ending.DIVERGED),
    ]
    np.testing.assert_allclose(final_scores(results), [0.8, 0.4, 0.4])


def test_values_keep_their_bounds_their_sum_and_their_type():
    text = """
    search: {Joint: [0.3, 0.6], centroid: {low: 1e-3, high: 0.5, log: true}, spring: [0, 1],
             learner.n-epochs: [2, 6]}
    sum_to_one: [joint, centroid, spring]"""
    space = setup_of("biped", text).space

    @given(st.lists(st.floats(0, 1), min_size=4, max_size=4))
    def check(point):
        (values,) = space.values(np.array([point]))
        assert values[:3].sum() == pytest.approx(1, abs=1e-9)
        for value, bounds in zip(values, space.bounds.values(), strict=True):
            assert bounds.low <= value <= bounds.high
        np.testing.assert_allclose(space.values(space.points(values[None]))[0], values, atol=1e-6)
        settings = space.settings(dict(zip(space.names, values, strict=True)))
        assert settings.learner.n_epochs == values[3]

    check()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "search: {speed: [0, 1]}",
            "'speed'; the weights are joint, centroid, orientation, spring",
        ),
        ("search: {learner.gama: [0, 1]}", "did you mean 'learner.gamma'"),
        ("search: {joint: [0.9, 0.1]}", "search.joint: the bounds 0.9 and 0.1 are reversed"),
        ("search: {joint: {low: 0, high: 1, log: true}}", "must start above 0"),
        ("search: {joint: [-1, 1]}", "the bounds of reward.joint"),
        ("search: {joint: [0, 1], reward.joint: [0, 2]}", "twice"),
        ("{search: {joint: [0, .4], spring: [0, .4]}, sum_to_one: [joint, spring]}", "cannot sum"),
        ("train: {reward: {jont: 1}}", "did you mean 'joint'"),
        ("conditions: [{slope: 0.14}]", "conditions.0.slope is 0.14, .* degrees"),
        ("search: {planner.gait.lift: [0.05, 2.5]}", "lift is 2.5, .* metres"),
        ("train: {randomisation: {trunk_mass: [80, 100]}}", "a factor"),
        ("preset: braced", "not one of: default, paper, thorough"),
    ],
)
def test_a_bad_search_is_refused_by_name(text, cause):
    with pytest.raises(StochError, match=cause):
        setup_of("biped", text).space  # noqa: B018


def test_the_measures_score_a_walk_and_count_a_fall_against_it(robot):
    def score(measure, name, **conditions):
        policy, given = Policy(name, robot), [Conditions(**conditions)]
        return measures.score(measure, robot, policy, Actuator.SERVO, given, [0], 6)

    assert score(Measure.SPEED, "trajectory") == pytest.approx(0.53, abs=0.04)
    assert 0.85 < score(Measure.TRACKING, "velocity") < 1
    assert 0.5 < score(Measure.FALLS, "trajectory", push=150) < 0.95


@pytest.mark.parametrize(
    ("change", "ending"),
    [
        ({"time_limit": 1e-3}, Ending.TIMED_OUT),
        ({"hopeless": 9.0}, Ending.HOPELESS),
        ({"distance": 1e38}, Ending.DIVERGED),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_trial_ends_early_and_says_why(robot, change, ending):
    small = {"steps": 256, "learner": {"n_envs": 8, "n_steps": 8}}
    settings = settings_for(
        "trajectory", robot, changes=small | {"reward": {"distance": change.get("distance", 5)}}
    )
    brief = {"duration": 1, "walks": 1, "time_limit": change.get("time_limit", 99)}
    tuning = default(TaskName.TRAJECTORY, robot).updated(brief, "test")
    result = trial.run(Job(robot, settings, tuning, (0.2,), change.get("hopeless")))
    assert result.ending is ending, result.cause
    assert [steps for steps, _ in result.scores] == [64] * (ending is not Ending.DIVERGED)


def test_a_worker_that_dies_fails_one_call_and_each_gets_its_share_of_the_cores():
    with Workers(len(os.sched_getaffinity(0))) as workers:
        assert workers.submit(os._exit, 1).exception()
        assert workers.submit(os.getenv, "OMP_NUM_THREADS").result() == "1"
