"""Puts files' time stamps on this machine's clock, from which a file server's may differ."""

import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

_TICK_NS = 20_000_000
"""Even a local file system stamps files with a clock that lags by up to this."""


class Clocks:
    """It asks each file system once, by making a file there that has no name."""

    def __init__(self, own_folder: Path) -> None:
        self._leads = {own_folder.stat().st_dev: _lead_in(own_folder)}

    def changed_ns(self, path: str, status: os.stat_result) -> int:
        if status.st_dev not in self._leads:
            self._leads[status.st_dev] = _lead_in(Path(path).resolve().parent)
        return status.st_ctime_ns - self._leads[status.st_dev]


def _lead_in(folder: Path) -> int:
    """It errs on the low side, which makes a file look newer than it is."""
    with suppress(OSError), tempfile.TemporaryFile(dir=folder) as probe:
        before = time.time_ns()
        os.utime(probe.fileno())
        stamp, after = os.fstat(probe.fileno()).st_ctime_ns, time.time_ns()
        return 0 if before - _TICK_NS <= stamp <= after else stamp - after
    return 0
