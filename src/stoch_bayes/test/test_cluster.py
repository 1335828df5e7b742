"""The retry limit, against a stub of Ray. `test_experiments.py` runs a real cluster."""

from concurrent.futures import Future
from unittest.mock import Mock

import pytest
from ray.exceptions import OutOfMemoryError

from stoch_bayes import cluster


@pytest.mark.parametrize("failure_count", [0, cluster.RETRIES, 100])
def test_out_of_memory_kills_count_towards_the_retry_limit(monkeypatch, failure_count):
    attempts = []

    def start_attempt():
        attempts.append(Future())
        if len(attempts) <= failure_count:
            attempts[-1].set_exception(OutOfMemoryError("killed"))
        else:
            attempts[-1].set_result("done")
        return attempts[-1]

    ray = Mock()
    ray.remote.return_value.return_value.remote.return_value.future = start_attempt
    monkeypatch.setattr(cluster, "ray", ray)
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    with cluster.Cluster("auto", jobs=1) as pool:
        outcome = pool.submit(print)
        if failure_count > cluster.RETRIES:
            assert isinstance(outcome.exception(), OutOfMemoryError)
        else:
            assert outcome.result() == "done"
    assert len(attempts) == min(failure_count, cluster.RETRIES) + 1
    assert ray.remote.call_args.kwargs["max_retries"] == 0  # Any other enables unlimited retries.
