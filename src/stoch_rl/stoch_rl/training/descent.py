"""The optimiser of one network."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters
from torch.optim.adam import adam

from stoch_rl.planners.symmetry import joined
from stoch_rl.training.layers import mirror_of

ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-5, "weight_decay": 0.0}
ADAM |= {"fused": True, "amsgrad": False, "maximize": False}


class Descent:
    """Adam with a clipped gradient, which keeps tied weights symmetric.

    It moves the weights into one vector: our layers are so small that a call for each would cost
    more than its arithmetic, as would the bookkeeping of torch's `Adam` class.
    """

    def __init__(self, parts: Sequence[nn.Parameter], max_grad_norm: float) -> None:
        self._parts, self._max_grad_norm = parts, max_grad_norm
        self.weights = parameters_to_vector(parts).detach()
        vector_to_parameters(self.weights, parts)  # Each part is now a view of the vector.
        source, sign = joined(map(mirror_of, parts))
        self._source = torch.as_tensor(source, device=self.weights.device)
        self._sign = torch.as_tensor(sign).to(self.weights)
        zeros = torch.zeros_like(self.weights)
        self.state = (zeros, zeros.clone(), zeros.new_zeros(()))
        """Adam's two moments, and its count of steps."""

    def step(self, loss: Tensor, learning_rate: float) -> None:
        """Lower the loss. Adam takes a symmetric step for a symmetric gradient."""
        gradient = torch.cat([part.flatten() for part in torch.autograd.grad(loss, self._parts)])
        gradient.lerp_(gradient.index_select(0, self._source).mul_(self._sign), 0.5)
        gradient.mul_(self._max_grad_norm / gradient.norm().clamp(min=self._max_grad_norm))
        means, squares, steps = ([part] for part in self.state)
        adam([self.weights], [gradient], means, squares, [], steps, lr=learning_rate, **ADAM)
