"""Steps a second on the paper's task, learning included.

The baseline is the paper's set-up: the single environment, on the full model, in six worker
processes. Both sides have our learner, and as many steps an update. Start-up is not timed.
"""

import time
from functools import partial

from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import SubprocVecEnv

from stoch_description.robot import load_robot
from stoch_rl.tasks.catalogue import make_task, settings_for
from stoch_rl.tasks.environment import StochEnv
from stoch_rl.training.learner import make_ppo
from stoch_rl.training.trainer import Trainer

UNIT, MORE_IS_BETTER = "steps/s", True
WORKERS = 6
UPDATES = 12

ROBOT = load_robot()
SETTINGS = settings_for("trajectory", ROBOT)
UPDATE = SETTINGS.learner.n_envs * SETTINGS.learner.n_steps


def ours(seed: int) -> float:
    """Return the rate of `stoch train trajectory`."""
    trainer = Trainer(ROBOT, SETTINGS.updated({"seed": seed, "steps": UPDATES * UPDATE}, "bench"))
    started = time.perf_counter()
    trainer.learn(lambda steps, reward: True)
    return trainer.steps / (time.perf_counter() - started)


def baseline(seed: int) -> float:
    """Return the rate under `SubprocVecEnv`."""
    changes = {"seed": seed, "physics_step": 0, "learner": {"n_steps": UPDATE // WORKERS}}
    settings = SETTINGS.updated(changes, "bench")
    env = SubprocVecEnv([partial(StochEnv, settings)] * WORKERS)
    try:
        ppo = make_ppo(env, make_task(ROBOT, settings, 1), settings)
        ppo.set_logger(Logger(None, []))
        ppo.learn(UPDATE)
        started = time.perf_counter()
        ppo.learn(UPDATES // 2 * UPDATE, reset_num_timesteps=False)
        return UPDATES // 2 * UPDATE / (time.perf_counter() - started)
    finally:
        env.close()
