"""A program's sources, and the user's own headers that they reach."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin.files import read_text, tidy
from nvcc_plugin.source.survey import Include, Survey, survey

SOURCE_SUFFIXES = (".cu", ".cpp", ".cc", ".cxx", ".c")
HEADER_SUFFIXES = (".cuh", ".h", ".hpp")
CODE_SUFFIXES = (*SOURCE_SUFFIXES, *HEADER_SUFFIXES)


class SourceFile(NamedTuple):
    path: Path
    text: str
    """Bytes that are not UTF-8 are kept as surrogate escapes."""
    survey: Survey
    headers: Mapping[str, Path]
    """The user's files that this one includes directly, by the names that it uses."""


class Project(NamedTuple):
    """Paths inside `folder`, where the tools run, are relative to it."""

    folder: Path
    sources: tuple[Path, ...]
    include_dirs: tuple[Path, ...]
    """The user's `-I` folders, then the groups in use, `src/` and the notebook's folder."""
    files: Mapping[Path, SourceFile]

    def reached_from(self, source: Path) -> list[SourceFile]:
        """`source` and every header of the user's that it includes, however indirectly."""
        paths = [source]
        for path in paths:
            headers = dict.fromkeys(self.files[path].headers.values())
            paths += [header for header in headers if header not in paths]
        return [self.files[path] for path in paths]

    def foreign_headers(self, source: Path) -> set[str]:
        """The names of the headers, other than the user's, that `source` reaches."""
        return {
            each.name
            for file in self.reached_from(source)
            for each in file.survey.includes
            if each.name not in file.headers
        }

    def mentions(self, name: str) -> bool:
        return any(name in file.survey.names for file in self.files.values())

    @property
    def included_names(self) -> set[str]:
        return {each.name for file in self.files.values() for each in file.survey.includes}


def scan(folder: Path, sources: Iterable[Path], include_dirs: Sequence[Path]) -> Project:
    sources = tuple(_relative(source, folder) for source in sources)
    include_dirs = tuple(dict.fromkeys(_relative(each, folder) for each in include_dirs))
    # NVIDIA's headers are not the user's, and the CPU target must never see them.
    include_dirs = tuple(each for each in include_dirs if not holds_nvidia_headers(folder / each))
    files: dict[Path, SourceFile] = {}
    pending = list(sources)
    while pending:
        path = pending.pop()
        if path in files:
            continue
        text = read_text(folder / path)
        facts = survey(text)
        found = ((each, _resolve(each, path, folder, include_dirs)) for each in facts.includes)
        headers = {include.name: header for include, header in found if header}
        files[path] = SourceFile(path, text, facts, headers)
        pending += headers.values()
    return Project(folder, sources, include_dirs, files)


def is_source(path: Path) -> bool:
    return path.suffix.lower() in SOURCE_SUFFIXES


def holds_nvidia_headers(folder: str | Path) -> bool:
    telltales = ("crt/host_config.h", "cuda_awbarrier.h", "thrust/version.h")
    return any(os.access(Path(folder, each), os.R_OK) for each in telltales)


def _resolve(include: Include, includer: Path, folder: Path, dirs: Sequence[Path]) -> Path | None:
    for directory in [includer.parent, *dirs] if include.quoted else dirs:
        candidate = folder / directory / include.name
        if os.path.isfile(candidate):  # noqa: PTH113 (Path.is_file raises on an overlong name)
            return _relative(candidate, folder)
    return None


def _relative(path: Path, folder: Path) -> Path:
    whole = Path(tidy(folder / path))
    return whole.relative_to(folder) if whole.is_relative_to(folder) else whole
