"""Layers that keep a robot's left-right symmetry: a mirrored input gives a mirrored output."""

from itertools import pairwise

import numpy as np
import torch
from torch import nn

from stoch_rl.planners.symmetry import Mirror, joined, kept
from stoch_rl.tasks.settings import Activation

ACTIVATIONS = {Activation.RELU: nn.ReLU, Activation.SILU: nn.SiLU}


class Dense(nn.Linear):
    """While it learns, a 1 × 1 convolution: the same product, from oneDNN in place of MKL.

    That is nearly twice as fast on AMD's processors.
    """

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """Return `x @ weight.T + bias`."""
        if not self.training or x.is_cuda:
            return super().forward(x)
        image = x.reshape(1, -1, 1, self.in_features).permute(0, 3, 1, 2)
        # One pixel has nothing to dilate, but torch gives an undilated one back to MKL.
        y = nn.functional.conv2d(image, self.weight[..., None, None], self.bias, dilation=2)
        return y.permute(0, 2, 3, 1).reshape(*x.shape[:-1], -1)


def units(*widths: int) -> Mirror:
    """Return the mirror of hidden layers, side by side: it reverses the order of each."""
    return joined(Mirror(np.arange(width)[::-1], np.ones(width)) for width in widths)


def tie(weights: torch.Tensor, *axes: Mirror) -> None:
    """Make weights symmetric, given the mirror of each of their axes. `Descent` keeps them so."""
    places = np.arange(weights.numel()).reshape(weights.shape)
    source = places[np.ix_(*(mirror.source for mirror in axes))].ravel()
    sign = np.prod(np.meshgrid(*(mirror.sign for mirror in axes), indexing="ij"), axis=0).ravel()
    values = weights.detach().numpy().reshape(-1)
    values[:] = (values + sign * values[source]) * 0.5**0.5  # This keeps the variance.
    vars(weights)["mirror"] = Mirror(source, sign)


def mirror_of(weights: torch.Tensor) -> Mirror:
    """Return the mirror that `tie` gave to these weights, flattened; or one that moves nothing."""
    return vars(weights).get("mirror") or kept(np.ones(weights.numel()))


def tie_linear(linear: nn.Linear, before: Mirror, after: Mirror) -> None:
    """Make a layer symmetric, given the mirrors of its input and output."""
    tie(linear.weight, after, before)
    tie(linear.bias, after)


def mlp(
    widths: list[int], activation: Activation, ends: tuple[Mirror, Mirror] | None, gain: float
) -> nn.Sequential:
    """Return a network, symmetric if the mirrors of its `ends` are given."""
    linears = [Dense(*pair) for pair in pairwise(widths)]
    for linear in linears:
        nn.init.orthogonal_(linear.weight, gain if linear is linears[-1] else 2**0.5)
        nn.init.zeros_(linear.bias)
    if ends:
        mirrors = pairwise([ends[0], *map(units, widths[1:-1]), ends[1]])
        for linear, (before, after) in zip(linears, mirrors, strict=True):
            tie_linear(linear, before, after)
    parts = [part for linear in linears for part in (linear, ACTIVATIONS[activation]())]
    return nn.Sequential(*parts[:-1])
