"""Choosing the next trial, from all that have ended."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, FloatDistribution
from optuna.trial import FrozenTrial, TrialState
from scipy.stats import qmc

from stoch_bayes.space import Space
from stoch_bayes.surrogate import Surrogate
from stoch_bayes.trial import Ending, Result
from stoch_bayes.tuning import Sampler, Tuning
from stoch_description.arrays import Floats

CANDIDATES = 512
ROUNDS = (0.15, 0.04)
"""After candidates from the whole cube come some this far around the best so far."""


def result_of(trial: FrozenTrial) -> Result | None:
    """Return how a trial ended; None if it still runs, or if the study was stopped under it."""
    attributes = trial.user_attrs
    return Result.model_validate(attributes["result"]) if "result" in attributes else None


def final_scores(results: Sequence[Result]) -> Floats:
    """Return each trial's score, with a guess for those that have none.

    One that stopped early gains what the others typically gained from there on. One that failed is
    as bad as the worst.
    """
    whole = [result.scores for result in results if len(result.scores) > 1]
    gain = np.median([scores[-1][1] - scores[0][1] for scores in whole]) if whole else 0.0
    scores = np.array(
        [
            result.scores[-1][1] + gain * (result.ending is Ending.HOPELESS)
            if result.scores
            else np.nan
            for result in results
        ]
    )
    return np.nan_to_num(scores, nan=min(scores[~np.isnan(scores)], default=0.0))


class ExpectedImprovement(optuna.samplers.BaseSampler):
    """Unlike Optuna's `GPSampler`, it has ξ, keeps sums, and learns from unfinished trials."""

    def __init__(self, space: Space, tuning: Tuning) -> None:
        self._space, self._tuning = space, tuning
        self.distributions: dict[str, BaseDistribution] = {}
        for name, bounds in space.bounds.items():
            low, high = min(bounds.low, space.present[name]), max(bounds.high, space.present[name])
            self.distributions[name] = FloatDistribution(low, high, log=bounds.log and low > 0)

    def points(self, trials: Sequence[FrozenTrial]) -> Floats:
        """Return where trials lie in the unit cube."""
        names = self._space.names
        values = [[trial.params[name] for name in names] for trial in trials]
        return self._space.points(np.reshape(values, (-1, len(names))))

    def surrogate(self, ended: Sequence[FrozenTrial]) -> Surrogate:
        """Return the Gaussian process for trials that have a result."""
        results = [result for trial in ended if (result := result_of(trial))]
        return Surrogate(self.points(ended), final_scores(results))

    def infer_relative_search_space(self, *_: Any, **__: Any) -> dict[str, BaseDistribution]:
        """Every setting is chosen together with the others."""
        return self.distributions

    def sample_independent(self, *_: Any, **__: Any) -> Any:
        """None is chosen alone."""
        raise NotImplementedError

    def sample_relative(
        self, study: optuna.Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        """Return the next trial's values."""
        space, tuning, size = self._space, self._tuning, len(self._space.names)
        trials = [each for each in study.get_trials(deepcopy=False) if len(each.params) == size]
        ended = [each for each in trials if "result" in each.user_attrs]
        running = [each for each in trials if each.state is TrialState.RUNNING]
        rng, earlier = np.random.default_rng([tuning.seed, trial.number]), len(ended + running)
        point: Floats
        if tuning.sampler is Sampler.RANDOM:
            point = rng.random(size)
        elif earlier < tuning.first_trials or len(ended) < 2:
            point = qmc.Halton(size, seed=tuning.seed).random(earlier + 1)[-1]
        else:
            point = self._most_promising(ended, running, rng)
        return dict(zip(space.names, space.values(point[None])[0].tolist(), strict=True))

    def _most_promising(
        self, ended: list[FrozenTrial], running: list[FrozenTrial], rng: np.random.Generator
    ) -> Floats:
        space, surrogate = self._space, self.surrogate(ended)
        if running:
            surrogate.believe(self.points(running))
        # Sums and whole numbers leave no gradient to follow, so this searches by sampling.
        points: Floats = rng.random((CANDIDATES, len(space.names)))
        points = np.concatenate([points, self.points(ended)])
        for spread in (*ROUNDS, 0.0):
            points = space.points(space.values(points))
            best = points[np.argsort(-surrogate.log_improvement(points, self._tuning.xi))[:16]]
            around = best.repeat(CANDIDATES // len(best), axis=0)
            points = np.concatenate([best, around + rng.normal(0, spread, around.shape)])
        return best[0]
