"""Writes the `published` policy: the paper's coefficients, whatever the robot senses."""

import torch
from torch import nn

from stoch_description.robot import load_robot
from stoch_gait.trot import PUBLISHED_ACTION, Trot
from stoch_rl.command_sweep import calibrate_policy
from stoch_rl.policy import SHIPPED
from stoch_rl.policy_info import Origin, PolicyInfo
from stoch_rl.training.export import export


def main() -> None:
    """Write the policy among the shipped ones."""
    origin = Origin(command="python -m stoch_rl.training.published")
    info = PolicyInfo.of(load_robot(), Trot(), origin)
    constant = nn.Linear(sum(info.observation.values()), len(PUBLISHED_ACTION))
    nn.init.zeros_(constant.weight)
    constant.bias.data = torch.tensor(PUBLISHED_ACTION, dtype=torch.float32)
    path = SHIPPED / "published.onnx"
    export(constant, info, path)
    calibrate_policy(path, load_robot(), path)


if __name__ == "__main__":
    main()
