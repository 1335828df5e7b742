"""Reading and writing whole files, so that a failure names the file and loses nothing."""

import atexit
import fcntl
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from stoch_description.errors import StochError


def read_file(path: Path, max_bytes: int) -> bytes:
    """Return the file's content, refusing one that is larger than `max_bytes`."""
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise StochError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > max_bytes:
        raise StochError(f"{path} is larger than the limit of {max_bytes // 1024} KiB")
    return content


def write_file(path: Path, content: bytes) -> None:
    """Replace the file in one step: a crash leaves either the old content or the new."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with writing(path):
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    finally:
        with suppress(OSError):  # It is gone, or was never made.
            draft.unlink()


def check_writable(path: Path) -> None:
    """Refuse a file whose folder is read-only or full, before the work that it is for."""
    with writing(path), tempfile.TemporaryFile(dir=path.parent, buffering=0) as probe:
        probe.write(b"0")


def scratch_folder() -> Path:
    """Return a new folder that lasts as long as this process."""
    folder = tempfile.mkdtemp(prefix="stoch_")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Make a folder if need be, and keep other processes that claim it out."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        handle = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise StochError(f"cannot use {folder} as a folder: {error.strerror}") from error
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise StochError(f"another run is using {folder}") from None
        yield
    finally:
        os.close(handle)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's errors into one line that names what was being written."""
    try:
        yield
    except OSError as error:
        raise StochError(f"cannot write {path}: {error.strerror or error}") from error
