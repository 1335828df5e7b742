"""The errors that Stoch raises on purpose."""

import re


class StochError(Exception):
    """A problem that the user can fix. Commands print its message, without a traceback."""


class AlreadyReported(StochError):
    """A process of ours has failed, and has itself said why."""


class Diverged(StochError):
    """The physics or the learning blew up."""


_ALLOCATION_FAILURE = re.compile(
    "allocate memory|not enough memory|out of memory|bad_alloc|can't start new thread"
    "|failed to map segment",
    re.IGNORECASE,
)


def is_out_of_memory(error: BaseException) -> bool:
    """Return whether an allocation failed. Torch, MuJoCo and the loader say so only in text."""
    return isinstance(error, MemoryError) or bool(_ALLOCATION_FAILURE.search(str(error)))
