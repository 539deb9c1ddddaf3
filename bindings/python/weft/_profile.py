"""Why a plan is as it is, and where the time goes."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from . import _core
from ._types import Arrays, FilePath


def explain(*arrays: Arrays) -> None:
    """Print the plan by which eval would compute the arrays. Nothing runs."""
    print(_core._explain(*arrays), end="")


class Profile:
    """The kernels, calls, compiles, transfers and fallbacks of a with block. Printing it gives their table."""

    def __init__(self) -> None:
        self._capsule = _core._profile_start()

    def __str__(self) -> str:
        return _core._profile_text(self._capsule, False).rstrip()

    def save_trace(self, file: FilePath) -> None:
        """Write JSON that Perfetto opens."""
        Path(os.fsdecode(file)).write_text(_core._profile_text(self._capsule, True), encoding="utf-8")


@contextlib.contextmanager
def profile() -> Iterator[Profile]:
    """Within a with block, time all of Weft's work, and note the line of Python that made it run."""
    recording = Profile()
    try:
        yield recording
    finally:
        _core._profile_stop(recording._capsule)
