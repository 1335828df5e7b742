"""A run's checkpoints: ZIP archives from `torch.save`, with a CRC-32 for each member."""

import io
import logging
import zipfile
from pathlib import Path
from typing import Any

import torch

from stoch_description.errors import StochError, is_out_of_memory
from stoch_description.files import write_file, writing

CHECKPOINT_FORMAT = 1
KEPT_CHECKPOINTS = 5
DOS_DIRECTORY = 0x10

logger = logging.getLogger(__name__)


def list_checkpoints(directory: Path) -> list[Path]:
    """Return the checkpoints in `directory`, oldest first."""
    return sorted(directory.glob(f"step_{'[0-9]' * 12}.pt"))


def write_checkpoint(directory: Path, state: dict[str, Any]) -> None:
    """Add a checkpoint of tensors and plain values, and keep the last `KEPT_CHECKPOINTS`."""
    content = io.BytesIO()
    torch.save({"format": CHECKPOINT_FORMAT, **state}, content)
    path = directory / f"step_{state['steps']:012d}.pt"
    write_file(path, content.getvalue())
    paths = list_checkpoints(directory)
    end = paths.index(path) + 1
    with writing(directory):
        for skipped in paths[end:]:  # Only a run that fell back can be behind a checkpoint.
            skipped.rename(skipped.with_suffix(".damaged"))
        for old in paths[:end][:-KEPT_CHECKPOINTS]:
            old.unlink()


def read_latest_checkpoint(directory: Path) -> dict[str, Any] | None:
    """Return the newest intact checkpoint, with a warning if it is not the newest; None if none."""
    damaged_paths: list[Path] = []
    for path in reversed(list_checkpoints(directory)):
        if (state := _load_checkpoint(path)) is None:
            damaged_paths.append(path)
            continue
        if state.get("format") != CHECKPOINT_FORMAT:
            raise StochError(f"{path} has format {state.get('format')}; this version reads 1")
        for damaged_path in damaged_paths:
            logger.warning("%s is damaged; using %s instead.", damaged_path, path.name)
        return state
    if damaged_paths:
        raise StochError(f"{damaged_paths[0]} is damaged, and no earlier checkpoint is intact")
    return None


def _load_checkpoint(path: Path) -> dict[str, Any] | None:
    """Return the state in `path`, or None if it is damaged. `torch.load` verifies no CRC."""
    try:
        content = io.BytesIO(path.read_bytes())
    except OSError as error:
        raise StochError(f"cannot read {path}: {error.strerror}") from error
    try:
        with zipfile.ZipFile(content) as archive:
            # No CRC covers the attributes, and torch reads no data of a member marked a directory.
            marked = any(member.external_attr & DOS_DIRECTORY for member in archive.infolist())
            if marked or archive.testzip() is not None:
                return None
        content.seek(0)
        return dict(torch.load(content, map_location="cpu", weights_only=True))
    except Exception as error:  # A damaged archive can raise almost anything.
        if is_out_of_memory(error):
            raise
        return None
