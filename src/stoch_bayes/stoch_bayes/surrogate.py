"""The Gaussian process and Expected Improvement of the paper's equations 1 and 2, from BoTorch."""

import warnings

import numpy as np
import torch
from botorch.acquisition import LogExpectedImprovement
from botorch.models import SingleTaskGP
from botorch.models.gpytorch import BatchedMultiOutputGPyTorchModel
from botorch.optim.fit import fit_gpytorch_mll_scipy
from gpytorch.mlls import ExactMarginalLogLikelihood

from stoch_description.arrays import Floats

FIT_STEPS = 40


class Surrogate:
    """Scores as a function on the unit cube, with a length scale for each axis and learnt noise."""

    def __init__(self, points: Floats, scores: Floats) -> None:
        self._points, self._mean, self._spread = points, scores.mean(), scores.std() or 1.0
        standard = torch.tensor((scores - self._mean) / self._spread)[:, None]
        # They would warn of a point outside the cube, or of a flat fit.
        with warnings.catch_warnings(action="ignore"):
            self._model: BatchedMultiOutputGPyTorchModel = SingleTaskGP(
                torch.tensor(points), standard, outcome_transform=None
            )
            likelihood = ExactMarginalLogLikelihood(self._model.likelihood, self._model)
            fit_gpytorch_mll_scipy(likelihood, options={"maxiter": FIT_STEPS})
        self._model.eval().requires_grad_(False)

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """Return the mean and the standard deviation of the score without its noise."""
        mean, variance = (part.numpy().ravel() for part in self._posterior(points))
        return self._mean + self._spread * mean, self._spread * np.sqrt(variance)

    def believe(self, points: Floats) -> None:
        """Take trials that are still running to score as predicted, so that none is tried twice."""
        mean, _ = self._posterior(points)
        self._model = self._model.condition_on_observations(torch.tensor(points), mean[:, 0])
        self._points = np.concatenate([self._points, points])

    def log_improvement(self, points: Floats, xi: float) -> Floats:
        """Return log EI, where EI = (μ - f⁺ - ξ) Φ(Z) + sigma φ(Z), in standard deviations.

        f⁺ is the best mean at a point tried: the best score itself is partly luck.
        """
        best = self._posterior(self._points)[0].max()
        return LogExpectedImprovement(self._model, best + xi)(torch.tensor(points)[:, None]).numpy()

    def _posterior(self, points: Floats) -> tuple[torch.Tensor, torch.Tensor]:
        posterior = self._model.posterior(torch.tensor(points)[:, None])
        return posterior.mean, posterior.variance
