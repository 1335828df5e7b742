"""Pruning of fault bags: only in the default directory, and only those that Stoch marked there."""

from contextlib import suppress
from pathlib import Path

from rclpy.logging import get_logging_directory

from stoch_bringup.bags.layout import METADATA_FILE
from stoch_bringup.bags.writer import FILE
from stoch_description.errors import StochError
from stoch_description.files import read_file, write_file

MAX_FAULT_BAGS = 20
MARKER_FILE = ".prunable"
"""Holds its bag's directory name, so that a renamed or copied bag is kept."""
_OWN_FILES = (FILE, METADATA_FILE, MARKER_FILE)
_MAX_NAME_BYTES = 255


def get_default_fault_directory() -> Path:
    """Return where fault bags go without `--faults`."""
    return Path(get_logging_directory()) / "stoch_faults"


def prune_fault_bags(new_bag: Path) -> None:
    """Mark `new_bag` as prunable, and delete the oldest marked bags beyond `MAX_FAULT_BAGS`."""
    if new_bag.parent != get_default_fault_directory():
        return
    write_file(new_bag / MARKER_FILE, new_bag.name.encode())
    # `new_bag` is excluded by name: after a backward clock step it does not sort last.
    others = [bag for bag in new_bag.parent.iterdir() if bag != new_bag and _is_prunable(bag)]
    for bag in sorted(others, reverse=True)[MAX_FAULT_BAGS - 1 :]:
        with suppress(OSError):  # Another recorder may be pruning too.
            for name in _OWN_FILES:
                (bag / name).unlink(missing_ok=True)
            bag.rmdir()


def _is_prunable(bag: Path) -> bool:
    """A bag to which the user has added a file, such as a report, is not."""
    try:
        is_marked = read_file(bag / MARKER_FILE, _MAX_NAME_BYTES) == bag.name.encode()
        is_unchanged = all(file.name in _OWN_FILES for file in bag.iterdir())
    except (OSError, StochError, UnicodeError):
        return False
    return is_marked and is_unchanged and not bag.is_symlink()
