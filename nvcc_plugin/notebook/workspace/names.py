"""Turns the names that users give into paths that are certain to lie inside `src/`."""

import os
from pathlib import Path, PurePosixPath, PureWindowsPath

from nvcc_plugin.errors import UsageError
from nvcc_plugin.source.project import CODE_SUFFIXES

_LONGEST_PART_BYTES = 200
_LONGEST_NAME = 1000


def path_inside(root: Path, name: str) -> Path:
    parts = PurePosixPath(os.path.normpath(name)).parts
    if not name.isprintable() or len(name) > _LONGEST_NAME:
        reason = "it is too long or holds a control character"
    elif PureWindowsPath(name).anchor or name.startswith("~"):
        reason = "it is an absolute path"
    elif not parts or not name.strip():
        reason = "it is empty"
    elif parts[0] == "..":
        reason = f"it leaves {root.name}/"
    elif "\\" in name:
        reason = "folders are separated by /, not \\"
    elif any(part.startswith(".") for part in parts):
        reason = "names that begin with a dot are kept for the extension's own files"
    elif any(len(part.encode()) > _LONGEST_PART_BYTES for part in parts):
        reason = "it is too long"
    elif not is_inside(root.joinpath(*parts), root):
        reason = f"a symbolic link takes it out of {root.name}/"
    else:
        return root.joinpath(*parts)
    raise UsageError(f"The name {name!r} is refused: {reason}. Give a name inside {root.name}/.")


def source_path_inside(root: Path, name: str) -> Path:
    path = path_inside(root, name)
    if path.suffix.lower() not in CODE_SUFFIXES:
        endings = " ".join(CODE_SUFFIXES)
        raise UsageError(f"The name {name!r} is refused: it must end in one of {endings}")
    return path


def is_inside(path: Path, root: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root))
