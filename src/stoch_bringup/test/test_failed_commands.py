"""A command that fails says why in one line, and can be run again."""

from pathlib import Path

import numpy as np
import pytest
import torch

from stoch_bringup import cli
from stoch_bringup.cli import identify, train
from stoch_description.errors import StochError


def test_train_refuses_a_used_directory_before_it_builds_the_trainer(monkeypatch):
    Path("used").mkdir()
    Path("used/notes.txt").touch()
    monkeypatch.setattr("stoch_rl.training.trainer.Trainer", None)
    monkeypatch.setattr("stoch_rl.training.workers.collect_seldom", lambda: None)
    with pytest.raises(StochError, match="used is not empty"):
        train.train("velocity", out=Path("used"))


@pytest.mark.parametrize("allocate", [np.empty, torch.empty])
def test_a_failed_allocation_is_one_line(monkeypatch, allocate):
    """The size exceeds the address space, so the request fails without using any memory."""
    monkeypatch.setattr(cli, "app", lambda **_: allocate(2**58))
    with pytest.raises(SystemExit, match=r"^stoch: out of memory; .* n_envs"):
        cli.main()


def test_a_failed_identify_keeps_its_recording_and_can_run_again(stoch):
    Path("emulator.yaml").write_text("faults: [{kind: unplugged, at: 0.1}]")
    Path("identified_bag_failed").mkdir()
    options = ("--emulator", "emulator.yaml", "--record", "identified_bag")
    process = stoch("identify", "--emulate", *options)
    assert process.returncode == 1
    assert "Moved the recording" in process.stderr
    assert not Path("identified_bag").exists()
    assert list(Path("identified_bag_failed_2").glob("*.mcap"))


def test_identify_leaves_a_bag_that_it_did_not_record(monkeypatch):
    Path("identified_bag").mkdir()
    Path("identified_bag/bag_0.mcap").touch()
    with pytest.raises(StochError, match="never overwritten"):
        identify.identify(record=Path("identified_bag"), emulate=True)

    def fail_excitation(values, *_):
        raise StochError(f"would record {values['record']}")

    monkeypatch.setattr(identify, "_excite", fail_excitation)
    with pytest.raises(StochError, match="would record identified_bag_2"):
        identify.identify(emulate=True)
    assert Path("identified_bag/bag_0.mcap").exists()
