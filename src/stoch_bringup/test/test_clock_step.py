"""A step of the wall clock while the robot walks on emulated devices."""

import time

import numpy as np
import pytest

from stoch_gait.nodes import topics
from stoch_gait.nodes.messages import nanoseconds

TICK = 5_000_000


@pytest.mark.parametrize("step", [86_400 * 10**9, -150_000_000])
def test_stamps_follow_the_step_and_the_walk_goes_on(emulated, bench, stoch, monkeypatch, step):
    estimates = bench.record(topics.ODOM, lockstep=True)
    run = emulated(stand=True, cmd=(0.3, 0, 0), record="bag").reach("walking")
    steps = bench.record(topics.CLOCK_STEP, lockstep=True)
    read_wall_clock = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: read_wall_clock() + step)
    bench.until(lambda: steps)
    run.run(2)

    periods = np.diff([nanoseconds(message.header.stamp) for message in estimates])
    assert periods[periods != TICK].tolist() == [TICK + step]
    assert estimates[-1].pose.pose.position.x > 0.4
    assert (run.mode, run.sim.guard.cause) == ("walking", "")
    assert bench.nodes["scorekeeper"].score.sim_time == pytest.approx(2.2, abs=0.8)

    bench.remove("recorder")
    verified = stoch("replay", "bag", "--verify")
    assert verified.returncode == 0, verified.stderr
    assert int(verified.stdout.split()[1]) > len(estimates) - 50
