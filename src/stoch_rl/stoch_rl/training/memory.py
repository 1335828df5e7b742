"""The actor with a memory: dense, then an LSTM, attention or both, then dense again.

Every module here takes sequences, (steps, n, size), and each robot's memory from before their first
step. It returns its outputs and the memory after the last. A memory of zeros is blank. Acting is a
sequence of one step, so the policy file and the training pass run the same code.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from stoch_rl.planners.symmetry import Mirror, kept
from stoch_rl.tasks.settings import Learner, Memory, Network
from stoch_rl.training.layers import ACTIVATIONS, Dense, mlp, tie, tie_linear, units


class Episodes(NamedTuple):
    """Where sequences cross into a new episode. Their first steps never do."""

    number: Tensor
    """For each step, (steps, n), how many episodes of its robot have ended before it."""
    starts: Tensor
    """The step and the robot of each crossing, (crossings, 2), robot by robot."""

    @classmethod
    def of(cls, first: Tensor) -> "Episodes":
        """Read flags, (steps, n), that are set on the first step of an episode."""
        first = first.clone()
        first[0] = False
        return cls(first.cumsum(0), first.T.nonzero().flip(1))


class Lstm(nn.Module):
    """Its memory is the hidden and the cell state."""

    def __init__(self, inputs: int, memory: Memory, symmetric: bool) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, memory.size)
        self.memory_size = 2 * memory.size
        if symmetric:
            gates = units(*[memory.size] * 4)
            by_input, by_hidden, *biases = self.lstm.parameters()
            tie(by_input, gates, units(inputs))
            tie(by_hidden, gates, units(memory.size))
            for bias in biases:
                tie(bias, gates)

    def forward(
        self, x: Tensor, memory: Tensor, episodes: Episodes | None
    ) -> tuple[Tensor, Tensor]:
        """With `episodes`, the memory returned is of no use."""
        if episodes is None or not len(episodes.starts):
            return self._run(x, memory)
        # Torch's fused LSTM cannot be reset part of the way. So each later episode becomes one more
        # sequence of the batch, from a blank memory, and its outputs are then put in their places.
        (steps, n), (start, robot) = x.shape[:2], episodes.starts.T
        step = torch.arange(steps, device=x.device)[:, None]
        later = _pick(x, (start + step).clamp(max=steps - 1), robot)
        blank = memory.new_zeros(len(start), self.memory_size)
        y, memory = self._run(torch.cat([x, later], dim=1), torch.cat([memory, blank]))
        crossings, crossed = episodes.number[-1], episodes.number > 0
        extra = (crossings.cumsum(0) - crossings + episodes.number - 1) * crossed
        row = torch.where(crossed, n + extra, torch.arange(n, device=x.device))
        return _pick(y, step - start[extra] * crossed, row), memory

    def _run(self, x: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        hidden, cell = (part.contiguous() for part in memory[None].chunk(2, dim=2))
        y, state = self.lstm(x, (hidden, cell))
        return y, torch.cat(state, dim=2)[0]


class Attention(nn.Module):
    """Causal self-attention over a window of steps, with a learnt bias for each head and lag.

    Its memory is the keys and values of the window's earlier steps, each with a 1 that marks it as
    real. As in Transformer-XL, no gradient flows into those from before a sequence.
    """

    def __init__(self, inputs: int, memory: Memory, symmetric: bool) -> None:
        super().__init__()
        self._size, self._window, self._heads = memory.size, memory.window, memory.heads
        self.project = Dense(inputs, 3 * memory.size)
        self.lag_bias = nn.Parameter(torch.zeros(memory.heads, memory.window))
        self.memory_size = (memory.window - 1) * (2 * memory.size + 1)
        if symmetric:  # Reversing the units reverses the heads, and keeps each one's dot products.
            tie_linear(self.project, units(inputs), units(*[memory.size] * 3))
            tie(self.lag_bias, units(memory.heads), kept([1] * memory.window))

    def forward(
        self, x: Tensor, memory: Tensor, episodes: Episodes | None
    ) -> tuple[Tensor, Tensor]:
        """With `episodes`, the memory returned is of no use."""
        steps, size, past = x.shape[0], self._size, self._window - 1
        query, new = self.project(x.transpose(0, 1)).split([size, 2 * size], dim=2)
        new = torch.cat([new, torch.ones_like(new[..., :1])], dim=2)
        window = torch.cat([memory.unflatten(1, (past, -1)), new], dim=1)
        key, value, real = window.split([size, size, 1], dim=2)
        if x.is_cuda:  # CUDA's attention kernels need aligned rows, which `real` breaks.
            key = key.contiguous()
            value = value.contiguous()

        places = torch.arange(past + steps, device=x.device)
        lag = places[past:, None] - places
        seen = (real.transpose(1, 2) > 0) & (lag >= 0) & (lag <= past)
        if episodes is not None:
            number = episodes.number.T
            seen = seen & (nn.functional.pad(number, (past, 0))[:, None] == number[..., None])
        bias = self.lag_bias[:, lag.clamp(0, past)] + torch.where(seen, 0.0, -1e9)[:, None]
        query, key, value = (
            part.unflatten(2, (self._heads, -1)).transpose(1, 2) for part in (query, key, value)
        )
        y = nn.functional.scaled_dot_product_attention(query, key, value, bias)
        return y.permute(2, 0, 1, 3).flatten(2), window[:, steps:].flatten(1)


STAGES: dict[Network, tuple[type[Lstm | Attention], ...]] = {
    Network.ATTENTION: (Attention,),
    Network.LSTM: (Lstm,),
    Network.LSTM_ATTENTION: (Lstm, Attention),
}


class MemoryActor(nn.Module):
    """The `mlp` actor, with memory branching off its first hidden layer and joining the second."""

    def __init__(
        self, learner: Learner, inputs: int, outputs: int, ends: tuple[Mirror, Mirror] | None
    ) -> None:
        super().__init__()
        (width, *others), memory = learner.hidden, learner.memory
        kinds = STAGES[learner.network]
        widths = [width, *[memory.size] * len(kinds)]
        mirrors = ends and (ends[0], units(width))
        self.dense = mlp([inputs, width], learner.activation, mirrors, gain=2**0.5)
        self.dense.append(ACTIVATIONS[learner.activation]())
        stages = [kind(fed, memory, bool(ends)) for kind, fed in zip(kinds, widths, strict=False)]
        self.stages, self._sizes = nn.ModuleList(stages), [stage.memory_size for stage in stages]
        self.memory_size = sum(self._sizes)
        head = [sum(widths), *others, outputs]
        self.head = mlp(head, learner.activation, ends and (units(*widths), ends[1]), 0.01)
        if learner.squash:
            self.head.append(nn.Tanh())

    def forward(
        self, observation: Tensor, memory: Tensor, episodes: Episodes | None = None
    ) -> tuple[Tensor, Tensor]:
        """Return the mean actions and, if no `episodes` are given, the new memory."""
        features, memories = [self.dense(observation)], []
        for stage, part in zip(self.stages, memory.split(self._sizes, dim=1), strict=True):
            output, part = stage(features[-1], part, episodes)
            features.append(output)
            memories.append(part[: memory.shape[0]])
        return self.head(torch.cat(features, dim=2)), torch.cat(memories, dim=1)


def _pick(sequences: Tensor, step: Tensor, row: Tensor) -> Tensor:
    """Return `sequences[step, row]`, by a call whose gradient is several times as fast."""
    places = step * sequences.shape[1] + row
    return sequences.flatten(0, 1).index_select(0, places.flatten()).unflatten(0, places.shape)
