"""Writing a policy file."""

import logging
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from stoch_rl.policy_file import write_policy
from stoch_rl.policy_info import OBSERVATION_LIMIT, PolicyInfo


class _Step(nn.Module):
    """One step of an actor, with the clipping of its input and output."""

    def __init__(self, actor: nn.Module) -> None:
        super().__init__()
        self.actor = actor

    def forward(self, observation: Tensor, memory: Tensor | None = None) -> tuple[Tensor, ...]:
        seen = observation.clamp(-OBSERVATION_LIMIT, OBSERVATION_LIMIT)
        if memory is None:
            return (self.actor(seen).clamp(-1, 1),)
        action, memory = self.actor(seen[None], memory)
        return action[0].clamp(-1, 1), memory


def export(actor: nn.Module, info: PolicyInfo, path: Path) -> None:
    """Write the actor and its metadata."""
    sizes = {"observation": sum(info.observation.values())}
    if info.memory:
        sizes["memory"] = info.memory
    device, robots = next(actor.parameters()).device, torch.export.Dim("robots")
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # They are about torch's own insides.
        program = torch.onnx.export(
            _Step(actor).eval(),
            tuple(torch.zeros(2, size, device=device) for size in sizes.values()),
            input_names=list(sizes),
            output_names=["action", "next_memory"][: len(sizes)],
            dynamic_shapes=[{0: robots} for _ in sizes],
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes stack traces, which hold the paths of the machine that trained it.
    parts = model.graph
    for part in (parts, *parts.node, *parts.input, *parts.output, *parts.value_info):
        part.ClearField("metadata_props")
    write_policy(model, info, path)
