"""One training run in its folder, from its settings to its policy file."""

import time

from stoch_description.errors import StochError
from stoch_description.robot import Robot
from stoch_rl.training.plots import plot_foot_paths, plot_rewards
from stoch_rl.training.run_folder import RunFolder
from stoch_rl.training.trainer import Report, Trainer

CHECKPOINT_PERIOD = 30.0


def adopt(trainer: Trainer, other: RunFolder) -> None:
    """Give a new trainer the network of another run."""
    if (checkpoint := other.read_checkpoint()) is None:
        raise StochError(f"{other.path} holds no checkpoint to begin from")
    try:
        trainer.adopt(checkpoint)
    except RuntimeError as error:
        raise StochError(f"the network in {other.path} is not of this task and size") from error


def train(
    trainer: Trainer, folder: RunFolder, command: str, report: Report = lambda steps, reward: True
) -> None:
    """Learn from the folder's newest checkpoint, if any, until done or told to stop; save it all.

    `command` is how the user started this, for the policy's record.
    """
    saved = time.monotonic()

    def save_and_report(steps: int, reward: float) -> bool:
        nonlocal saved
        if time.monotonic() - saved > CHECKPOINT_PERIOD:
            folder.write_checkpoint(trainer.checkpoint())
            saved = time.monotonic()
        return report(steps, reward)

    if checkpoint := folder.read_checkpoint():
        try:
            trainer.restore(checkpoint)
        except RuntimeError as error:
            raise StochError("the checkpoint's network is not the one in settings.yaml") from error
    elif folder.policy.exists():
        raise StochError(f"{folder.path} has no checkpoint; resuming would overwrite its policy")
    is_new_run = not folder.begun
    adopted = trainer.checkpoint() if trainer.commands and not checkpoint else None
    folder.write_setup(trainer.robot, trainer.settings, adopted)
    if trainer.steps < trainer.settings.steps:
        trainer.commands.append(command)
        try:
            trainer.learn(save_and_report, folder.tensorboard)
        except Exception:
            if is_new_run and not trainer.steps:  # Let a retry with other settings use it.
                folder.remove_setup()
            raise
        folder.write_checkpoint(trainer.checkpoint())
    trainer.export(folder.policy)
    plot_rewards(trainer.curve, folder.path / "reward.png")
    if isinstance(trainer.robot, Robot):
        plot_foot_paths(folder, trainer.robot, trainer.settings.actuator)
