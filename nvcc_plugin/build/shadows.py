"""Notices a file that is used where the user probably meant another of the same name."""

import os
from collections.abc import Iterator
from pathlib import Path

from nvcc_plugin.errors import BuildError
from nvcc_plugin.results.place import is_cell
from nvcc_plugin.source.project import Project
from nvcc_plugin.toolchain.host import find_host_compiler


def hidden_by_saved_files(project: Project, saved: Path) -> Iterator[str]:
    """A saved header outlasts its cell and wins over the notebook's folder, as `src/..` does."""
    for file in project.files.values():
        for name, header in file.headers.items():
            other, taken = project.folder / name, project.folder / header
            is_by_way_of_saved = taken.is_relative_to(saved) or (
                name.startswith("../")
                and not is_cell(file.path)
                and (project.folder / file.path).is_relative_to(saved)
            )
            is_rival = is_by_way_of_saved and os.access(other, os.R_OK) and other.is_file()
            if is_rival and other.read_bytes() != taken.read_bytes():
                yield f"Note: #include of {name} took {header}, not ./{name}, which differs."


def refuse_unreadable(project: Project) -> None:
    for path, file in project.files.items():
        if file.text.startswith("\x7fELF"):
            raise BuildError(
                f"The program ./{path} hides the header <{path.name}>, since its folder is on the "
                "include path. Rename or delete it."
            )
        if "\0" in file.text[:64] and not is_cell(path):
            raise BuildError(
                f"{path} is saved as UTF-16, or is not text: it holds NUL bytes. Save it as UTF-8, "
                f"or convert it: iconv -f UTF-16 -t UTF-8 {path}"
            )


def hidden_system_headers(project: Project) -> Iterator[str]:
    system_dirs = find_host_compiler().include_dirs
    for folder in project.include_dirs:
        for path in sorted((project.folder / folder).glob("*")):
            if path.is_file() and any(os.access(f"{d}/{path.name}", os.R_OK) for d in system_dirs):
                yield f"{folder / path.name} hides the system's <{path.name}>. Rename or delete it."
