"""Saves, lists and deletes files in `src/`, and never loses one of the user's own."""

import os
import stat
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin.errors import UsageError
from nvcc_plugin.files import digest_of, file_digest, replace_file, write_atomically
from nvcc_plugin.notebook.workspace.ledger import editing_ledger, read_ledger
from nvcc_plugin.notebook.workspace.names import is_inside, path_inside, source_path_inside
from nvcc_plugin.source.project import CODE_SUFFIXES, SOURCE_SUFFIXES

SHARED_GROUP = "shared"

_saved_by_this_kernel: set[Path] = set()


class SavedFile(NamedTuple):
    path: Path
    backup: Path | None
    """Where the user's own version went, if there was one."""


class Workspace(NamedTuple):
    folder: Path
    """The notebook's."""
    root: Path
    """Where cells are saved: `src/`, unless `source_dir` names another."""

    def shown(self, path: Path) -> str:
        return str(path.relative_to(self.folder) if path.is_relative_to(self.folder) else path)

    def group_folder(self, group: str) -> Path:
        return path_inside(self.root, group)

    def own_folder(self, name: str) -> Path:
        """One of the extension's hidden folders, made if need be."""
        folder = self.root / name
        if not is_inside(folder, self.root):
            raise UsageError(
                f"{self.shown(folder)} is a link that leaves {self.root.name}/. Remove the link."
            )
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def save(self, name: str, data: bytes, group: str | None = None) -> SavedFile:
        path = source_path_inside(self.root if group is None else self.group_folder(group), name)
        path.parent.mkdir(parents=True, exist_ok=True)
        backup = None
        with editing_ledger(self.root) as ledger:
            key, new = self._key(path), digest_of(data)
            old = file_digest(path) if path.exists() else None
            if old not in (None, new, ledger.get(key)):
                backup = self._back_up(path)
            if old != new:
                replace_file(path, data)
            if old != new or key in ledger:  # A file of the user's that is the same stays theirs.
                ledger[key] = new
        _saved_by_this_kernel.add(path)
        return SavedFile(path, backup)

    def was_saved_by_this_kernel(self, path: Path) -> bool:
        return path in _saved_by_this_kernel

    def sources_in(self, folder: Path) -> list[Path]:
        paths = sorted(folder.iterdir()) if folder.is_dir() else []
        return [path for path in paths if _is_listed(path, SOURCE_SUFFIXES)]

    def all_files(self) -> dict[Path, bool]:
        """Every source and header, and whether it is as the extension wrote it."""
        ledger = read_ledger(self.root)
        paths = []
        for folder, subfolders, names in os.walk(self.root):
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
            paths += [Path(folder, name) for name in names]
        listed = sorted(path for path in paths if _is_listed(path, CODE_SUFFIXES))
        return {path: self._is_ours(path, ledger) for path in listed}

    def delete(self, name: str) -> Path:
        path = path_inside(self.root, name)
        if not path.exists() and name.startswith(prefix := f"{self.shown(self.root)}/"):
            path = path_inside(self.root, name.removeprefix(prefix))
        if not path.is_file():
            raise UsageError(f"There is no file {self.shown(path)}. %cuda_files lists them.")
        if not self._delete_if_ours([path]):
            raise UsageError(
                f"{self.shown(path)} was not deleted: the extension did not write it, or it was "
                "edited since. Delete it yourself if you mean to."
            )
        return path

    def delete_group(self, group: str) -> tuple[list[Path], list[Path]]:
        """The files deleted, and those kept because they are the user's."""
        folder = self.group_folder(group)
        paths = [
            path for path in self.all_files() if path.is_relative_to(folder) and path != folder
        ]
        deleted = self._delete_if_ours(paths) if paths else []
        return deleted, [path for path in paths if path not in deleted]

    def _delete_if_ours(self, paths: list[Path]) -> list[Path]:
        with editing_ledger(self.root) as ledger:
            ours = [path for path in paths if self._is_ours(path, ledger)]
            for path in ours:
                path.unlink()
                del ledger[self._key(path)]
                with suppress(OSError):
                    for parent in path.relative_to(self.root).parents[:-1]:
                        (self.root / parent).rmdir()
        return ours

    def _is_ours(self, path: Path, ledger: dict[str, str]) -> bool:
        digest = ledger.get(self._key(path))
        return digest is not None and not path.is_symlink() and digest == file_digest(path)

    def _key(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def backup_name(self, path: Path) -> Path:
        digest = file_digest(path) if path.is_file() else digest_of(bytes(path))
        stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{digest[:8]}"
        return self.own_folder(".backup") / f"{path.stem}.{stamp}{path.suffix}"

    def _back_up(self, path: Path) -> Path:
        backup = self.backup_name(path)
        write_atomically(backup, path.read_bytes(), stat.S_IMODE(path.stat().st_mode))
        return backup


def _is_listed(path: Path, suffixes: tuple[str, ...]) -> bool:
    return path.suffix.lower() in suffixes and not path.name.startswith(".") and path.is_file()
