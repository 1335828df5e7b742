"""Steps a second on the steerable task, learning included. Start-up is not timed."""

import time

from benchmarks import velocity_learners

UNIT, MORE_IS_BETTER = "steps/s", True
WARM_UP, STEPS = 50_000, 200_000


def ours(seed: int) -> float:
    """Return the rate of `stoch train velocity`."""
    return _rate(velocity_learners.ours(seed))


def baseline(seed: int) -> float:
    """Return the rate of stock PPO on the full model."""
    return _rate(velocity_learners.stock(seed))


def _rate(learner: velocity_learners.Learner) -> float:
    ppo = learner.ppo.learn(WARM_UP)
    before, started = ppo.num_timesteps, time.perf_counter()
    ppo.learn(STEPS, reset_num_timesteps=False)
    return (ppo.num_timesteps - before) / (time.perf_counter() - started)
