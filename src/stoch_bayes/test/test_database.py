"""A study's database after an interrupted creation, and after damage."""

import resource
import sqlite3
from contextlib import closing

import pytest

from stoch_bayes.study import Setup, Study
from stoch_bayes.trial import Ending, Result
from stoch_bayes.tuning import default
from stoch_description.errors import StochError
from stoch_rl.policy_info import TaskName

RESULT = Result(ending=Ending.DONE, scores=[(64, 0.5)])


@pytest.fixture(scope="module")
def setup():
    robot = TaskName.BIPED.load_robot()
    tuning = default(TaskName.BIPED, robot)
    return Setup(TaskName.BIPED, robot, tuning, tuning.start(TaskName.BIPED, robot))


def record_trial(directory, setup):
    study = Study(directory, setup)
    study.record(study.search.ask(study.sampler.distributions), RESULT)
    study.record_final(0, 0, RESULT)


def execute_sql(directory, script):
    with closing(sqlite3.connect(directory / "study.db")) as connection:
        connection.executescript(script)


@pytest.mark.parametrize("limit_kib", [8, 64])
def test_an_interrupted_creation_leaves_no_database(tmp_path, setup, limit_kib):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit_kib * 1024, limits[1]))
    try:
        with pytest.raises(StochError, match=r"cannot use .*study.db"):
            Study(tmp_path, setup)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())
    record_trial(tmp_path, setup)
    assert len(Study(tmp_path, setup).ended()) == 1


def test_a_database_without_its_unique_index_is_repaired_with_its_trials(tmp_path, setup):
    record_trial(tmp_path, setup)
    execute_sql(
        tmp_path,
        """DROP INDEX ix_studies_study_name;
        INSERT INTO studies VALUES (3, 'search'), (4, 'search');
        INSERT INTO study_directions VALUES (3, 'MAXIMIZE', 3, 0), (4, 'MAXIMIZE', 4, 0);""",
    )
    for _ in range(2):
        study = Study(tmp_path, setup)
        assert [result for _, result in study.ended()] == [RESULT]
        assert study.retrained() == {0: {0: RESULT}}


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE trial_user_attributes SET value_json = substr(value_json, 1, 20)",
        "UPDATE trial_user_attributes SET value_json = '[1]' WHERE key = 'result'",
        "UPDATE trial_user_attributes SET value_json = 'null' WHERE key = 'result'",
        "UPDATE trial_user_attributes SET value_json = '\"x\"' WHERE key = 'seed'",
        "UPDATE trial_params SET distribution_json = '{'",
        "UPDATE trial_params SET distribution_json = '[]'",
        "DELETE FROM trial_params WHERE param_name = 'reward.joint'",
        "DELETE FROM trial_user_attributes WHERE key = 'seed'",
    ],
)
def test_a_damaged_record_is_reported_and_left_unchanged(tmp_path, setup, statement):
    record_trial(tmp_path, setup)
    execute_sql(tmp_path, statement)
    content = (tmp_path / "study.db").read_bytes()
    with pytest.raises(StochError, match=r"study.db has a damaged trial record"):
        Study(tmp_path, setup)
    assert (tmp_path / "study.db").read_bytes() == content
