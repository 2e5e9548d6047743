"""A folder for each run's logs and reports. Only names of our own pattern are ever removed."""

import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nvcc_plugin.files import all_but_newest
from nvcc_plugin.process import is_abandoned, locked

RUNS_KEPT = 10

_KEPT_SECONDS = 30 * 24 * 3600
_KEPT_FILE = ".kept"
_WORKING_NAME = re.compile(r"(events|stdin)\w{8}|arrays|program-\w+")
_RUN_NAME = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")


@contextmanager
def run_folder(parent: Path) -> Iterator[Path]:
    """It stays only if something is left in it."""
    folder = parent / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"
    folder.mkdir(parents=True)
    _sweep(parent)
    try:
        with locked(folder, wait=False):
            yield folder
    finally:
        try:
            folder.rmdir()
        except OSError:
            for old in all_but_newest(RUNS_KEPT, parent, _RUN_NAME):
                with suppress(OSError), locked(old, wait=False):  # Unless a run is using it.
                    if not _is_kept(old):
                        shutil.rmtree(old)


def _sweep(parent: Path) -> None:
    """Removes the working files of runs whose process was killed. A live run holds its lock."""
    for folder in parent.iterdir():
        with suppress(OSError):
            paths = folder.iterdir() if _RUN_NAME.fullmatch(folder.name) else ()
            litter = [each for each in paths if _WORKING_NAME.fullmatch(each.name)]
            if litter and is_abandoned(folder):
                for path in litter:
                    (shutil.rmtree if path.is_dir() else Path.unlink)(path)
                folder.rmdir()


def keep(folder: Path) -> None:
    """For a run whose report someone has been given the name of."""
    (folder / _KEPT_FILE).touch()


def _is_kept(folder: Path) -> bool:
    request = folder / _KEPT_FILE
    return request.exists() and time.time() - request.stat().st_mtime < _KEPT_SECONDS
