"""Which files make up a bag, and in which order. Only missing splits need metadata.yaml."""

import re
import stat
from collections import defaultdict
from pathlib import Path

from ruamel.yaml import YAML, YAMLError

from stoch_description.errors import StochError
from stoch_description.files import read_file

METADATA_FILE = "metadata.yaml"
MAX_METADATA_BYTES = 16 * 1024 * 1024
MCAP_SUFFIX = ".mcap"
SQLITE_SUFFIX = ".db3"
ZSTD_SUFFIX = ".zstd"


def list_storage_files(path: Path) -> list[Path]:
    """Return a bag's files in recording order, given its directory, metadata.yaml or one file."""
    try:
        is_directory = stat.S_ISDIR(path.stat().st_mode)
        directory = path if is_directory else path.parent
        is_whole_bag = is_directory or path.name == METADATA_FILE
        entries = sorted(directory.iterdir()) if is_whole_bag else [path]
    except FileNotFoundError:
        raise StochError(f"there is no bag at {path}") from None
    except OSError as error:
        raise StochError(f"cannot read {path}: {error.strerror}") from error

    # A split can exist in both forms. rosbag2 writes metadata.yaml last: without it, compression
    # was interrupted; with it, the uncompressed file is a leftover of `ros2 bag play`.
    prefer_compressed = directory / METADATA_FILE in entries
    splits: dict[Path, Path] = {}
    for file in filter(_is_storage_file, entries):
        split = strip_compression_suffix(file)
        if split not in splits or is_compressed(file) == prefer_compressed:
            splits[split] = file
    if not splits:
        raise StochError(f"{path} is not a bag: expected a folder with .mcap or .db3 files")
    return [splits[split] for split in sorted(splits, key=_parse_numbers)]


def find_missing_split(path: Path, files: list[Path]) -> str | None:
    """Return the name of a split that the bag at `path` should have, and `files` lacks."""
    if files == [path]:
        return None
    splits = [strip_compression_suffix(file) for file in files]
    present = {split.name for split in splits}
    for listed in _read_listed_files(files[0].with_name(METADATA_FILE)):
        if strip_compression_suffix(listed).name not in present and _is_storage_file(listed):
            return listed.name
    indices: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
    for split in splits:
        if match := re.fullmatch(r"(.*_)(\d+)", split.stem):
            indices[match[1], split.suffix].add(int(match[2]))
    for (prefix, suffix), found in indices.items():
        if gaps := [index + 1 for index in found - {max(found)} if index + 1 not in found]:
            return f"{prefix}{min(gaps)}{suffix}"
    return None


def is_compressed(file: Path) -> bool:
    """Whether `file` is from `ros2 bag record --compression-mode file`."""
    return file.suffix.lower() == ZSTD_SUFFIX


def strip_compression_suffix(file: Path) -> Path:
    """Return the path that `file` had before it was compressed."""
    return file.with_suffix("") if is_compressed(file) else file


def get_storage_suffix(file: Path) -> str:
    """Return the suffix that identifies the storage format of `file`, in lower case."""
    return strip_compression_suffix(file).suffix.lower()


def _is_storage_file(file: Path) -> bool:
    is_apple_double = file.name.startswith("._")  # macOS adds these to copies.
    return get_storage_suffix(file) in (MCAP_SUFFIX, SQLITE_SUFFIX) and not is_apple_double


def _parse_numbers(file: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", file.stem)]


def _read_listed_files(metadata_file: Path) -> list[Path]:
    """Return the files that `metadata_file` lists; none if it is absent or invalid."""
    try:
        metadata = YAML(typ="safe").load(read_file(metadata_file, MAX_METADATA_BYTES))
        names = metadata["rosbag2_bagfile_information"]["relative_file_paths"]
        return [Path(name) for name in names]
    except (StochError, YAMLError, LookupError, TypeError, ValueError, RecursionError):
        return []
