"""Writing a policy's metadata into its ONNX file, with a checksum of the whole file."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from stoch_description.errors import StochError
from stoch_description.files import write_file
from stoch_rl.policy_info import METADATA_KEY, PolicyInfo

if TYPE_CHECKING:
    from onnx import ModelProto

BLANK_CHECKSUM = "0" * 64
"""Stands in the checksum's position while the file's SHA-256 is computed."""


def write_policy(model: "ModelProto", info: PolicyInfo, path: Path) -> None:
    """Write a graph, with `info` replacing any Stoch metadata that it has."""
    entries = (entry for entry in model.metadata_props if entry.key == METADATA_KEY)
    entry = next(entries, None) or model.metadata_props.add(key=METADATA_KEY)
    entry.value = info.model_copy(update={"checksum": BLANK_CHECKSUM}).model_dump_json()
    content = model.SerializeToString()
    checksum = hashlib.sha256(content).hexdigest()
    write_file(path, content.replace(_encode_entry(BLANK_CHECKSUM), _encode_entry(checksum)))


def rewrite_policy(content: bytes, info: PolicyInfo, path: Path) -> None:
    """Write the graph of a policy file's `content`, with other metadata."""
    import onnx  # A robot that only runs policies does not have it.

    write_policy(onnx.load_model_from_string(content), info, path)


def verify_checksum(content: bytes, checksum: str) -> None:
    """Refuse a file's `content` if it does not have the `checksum` that its metadata states."""
    blanked = content.replace(_encode_entry(checksum), _encode_entry(BLANK_CHECKSUM))
    if hashlib.sha256(blanked).hexdigest() != checksum:
        raise StochError(
            "it is damaged or was edited: its checksum does not match; copy it again, or write it"
            " again from its run with `stoch train TASK --out RUN --resume`"
        )


def _encode_entry(checksum: str) -> bytes:
    return f'"checksum":"{checksum}"'.encode()
