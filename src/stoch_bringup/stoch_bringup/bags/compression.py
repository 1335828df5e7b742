"""rosbag2's zstd compression, of whole files and of single messages."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Any

import zstandard

from stoch_bringup.bags.layout import is_compressed, list_storage_files

MAX_RECORD_BYTES = 256 * 1024 * 1024


def decompress_message(data: bytes) -> bytes:
    """Undo `--compression-mode message`. CDR begins with a zero byte, so it is never mistaken."""
    if not data.startswith(zstandard.FRAME_HEADER):
        return data
    if (size := zstandard.frame_content_size(data)) > MAX_RECORD_BYTES:
        raise ValueError(f"a message has {size} bytes, above the limit of {MAX_RECORD_BYTES}")
    return zstandard.decompress(data, max_output_size=MAX_RECORD_BYTES)


@contextmanager
def open_decompressed(file: Path) -> Iterator[Any]:
    """Yield a raw binary stream of `file`, undoing `--compression-mode file`."""
    with file.open("rb", buffering=0) as stream:
        if not is_compressed(file):
            yield stream
        elif _begins_frame(file):
            yield zstandard.ZstdDecompressor().stream_reader(stream)
        else:
            with tempfile.TemporaryFile() as copy:
                copy.writelines(_decompress_chunks(file, _resume_frame(file)))
                copy.seek(0)
                yield copy


def _resume_frame(file: Path) -> Any:
    """Return the decompressor of the frame that an earlier split left open for `file`.

    rosbag2 0.26 does not end the frame of a split whose size is a multiple of 128 KiB, as one
    SQLite file in 32 is. The next split that the same thread compresses continues that frame.
    """
    open_frames: list[Any] = []

    def pop_open_frame() -> Any:
        if len(open_frames) != 1:
            raise ValueError(f"{len(open_frames)} zstd frames are open, expected 1")
        return open_frames.pop()

    earlier = takewhile(lambda split: split != file, list_storage_files(file.parent))
    for split in filter(is_compressed, earlier):
        is_new_frame = _begins_frame(split)
        frame = zstandard.ZstdDecompressor().decompressobj() if is_new_frame else pop_open_frame()
        for _ in _decompress_chunks(split, frame):
            pass
        if not frame.eof:
            open_frames.append(frame)
    return pop_open_frame()


def _begins_frame(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(zstandard.FRAME_HEADER)) == zstandard.FRAME_HEADER


def _decompress_chunks(file: Path, decompressor: Any) -> Iterator[bytes]:
    with file.open("rb") as stream:
        while chunk := stream.read(4096):
            yield decompressor.decompress(chunk)
