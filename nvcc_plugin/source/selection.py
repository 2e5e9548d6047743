"""Finds source files by name."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin.errors import UsageError
from nvcc_plugin.source.project import CODE_SUFFIXES, SOURCE_SUFFIXES


class Sources(NamedTuple):
    folder: Path
    """Where the tools and the program run."""
    files: tuple[Path, ...]
    include_dirs: tuple[Path, ...] = ()
    saved_in: Path | None = None
    """Where cells save their files."""


def locate(name: str, folders: Sequence[Path]) -> list[Path]:
    """The files that a name or a pattern means, in the first folder that has any."""
    for folder in folders:
        is_literal = "\0" in name or os.path.lexists(folder / name)
        matches = [name] if is_literal else sorted(glob.glob(name, root_dir=folder))  # noqa: PTH207
        if files := list(filter(os.path.isfile, (folder / each for each in matches))):
            break
    else:
        return []
    if sources := [each for each in files if each.suffix.lower() in CODE_SUFFIXES]:
        return sources
    raise UsageError(f"{name} is not a source file: it must end in {' '.join(SOURCE_SUFFIXES)}")
