"""Works out what a compiler or a linker read, for the cache."""

# ruff: noqa: PTH118 (hundreds of paths for every build)

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from nvcc_plugin.build.flags import Flags
from nvcc_plugin.cache import HEADER_PATH_VARIABLES, Inputs, Made
from nvcc_plugin.files import read_text
from nvcc_plugin.results.place import shown_path
from nvcc_plugin.source.project import Project

_MAKE_WORD = re.compile(r"(?:\\[ #]|[^\s])+")
_SOUGHT_HEADER = re.compile(rb"""(?:#\s*include|__has_include\s*\()\s*["<]([^">\n\0]+)""")
_UNTRACKED_INPUT = re.compile(rb"""__(?:TIME|DATE|TIMESTAMP)__|\.incbin|__has_include\s*\(\s*\w""")
"""The clock, a file that the assembler reads, or a search for a header that a macro names."""

_THIN_ARCHIVE = b"!<thin>\n"
_MEMBER_HEADER_BYTES, _MEMBER_SIZE = 60, slice(48, 58)


def read_depfile(path: Path) -> list[str]:
    """The prerequisites in a file that `-MD` wrote."""
    rule = os.fsdecode(path.read_bytes()).replace("\\\n", " ").partition("\n")[0]
    words = _MAKE_WORD.findall(re.split(r":\s", rule + " ", maxsplit=1)[-1])
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]


def escaped_for_make(name: str) -> str:
    return re.sub(r"([ #])", r"\\\1", name).replace("$", "$$")


def depfile_text(target: str, files: Iterable[str], *, with_empty_rules: bool) -> bytes:
    """A rule for make. The first of `files` is the source."""
    names = list(dict.fromkeys(map(escaped_for_make, files)))
    rules = [" \\\n    ".join([f"{escaped_for_make(target)} :", *names])]
    rules += [f"\n{name}:" for name in names[1:]] if with_empty_rules else []
    return os.fsencode("\n".join(rules) + "\n")


def users_files(files: Iterable[str], folder: Path, toolchain_dirs: Sequence[str]) -> list[str]:
    """Those that are neither the toolchain's nor this package's, named from `folder`."""
    own = _not_the_toolchains(files, [*toolchain_dirs, str(Path(__file__).parents[1])])
    return list(dict.fromkeys(shown_path(file, folder) for file in own))


def compiled(
    log: str,
    project: Project,
    source: Path,
    flags: Flags,
    files_read: Iterable[str],
    toolchain_dirs: Sequence[str],
) -> Made:
    """What the cache needs to know of a compilation that read `files_read`."""
    own_files = [str(project.folder / file.path) for file in project.reached_from(source)]
    read = (os.path.join(project.folder, file) for file in files_read)
    files = list(dict.fromkeys([*own_files, *read]))
    users = _not_the_toolchains(files, toolchain_dirs)
    texts = [Path(file).read_bytes() for file in users if Path(file).is_file()]
    texts.append(os.fsencode(" ".join(flags.words)))
    folders = [*(Path(file).parent for file in users), *project.include_dirs]
    folders += map(Path, [*flags.include_dirs, *spellings(toolchain_dirs)])
    search_dirs = [os.path.normpath(project.folder / each) for each in dict.fromkeys(folders)]
    sought = [os.fsdecode(name) for text in texts for name in _SOUGHT_HEADER.findall(text)]
    inputs = Inputs(files, search_dirs, sought, own_files)
    is_tracked = not any(map(_UNTRACKED_INPUT.search, texts))
    return Made(log, inputs, reusable=is_tracked and _is_as_scanned(project, source))


def _is_as_scanned(project: Project, source: Path) -> bool:
    """This needs no clock, so it holds on any file server."""
    try:
        files = project.reached_from(source)
        return all(read_text(project.folder / each.path) == each.text for each in files)
    except OSError:
        return False


def spellings(folders: Iterable[str]) -> list[str]:
    """Each as it is named and with its links resolved: GCC names a system header either way."""
    both = ((os.path.normpath(each), os.path.realpath(each)) for each in folders)
    return list(dict.fromkeys(spelling for pair in both for spelling in pair))


def _not_the_toolchains(files: Iterable[str], toolchain_dirs: Sequence[str]) -> list[str]:
    """A compiler lists the folders of CPATH and its kin among its own."""
    named = (os.environ.get(name, "").split(os.pathsep) for name in HEADER_PATH_VARIABLES)
    users_dirs = spellings(each for folders in named for each in folders if each)
    own_dirs = set(spellings(toolchain_dirs)).difference(users_dirs)
    prefixes = tuple(each + os.sep for each in own_dirs)
    others = (file for file in files if not os.path.normpath(file).startswith(prefixes))
    return [file for file in others if not os.path.realpath(file).startswith(prefixes)]


def link_inputs(folder: Path, flags: Flags, system_dirs: Iterable[str], trace: str = "") -> Inputs:
    """The libraries and objects that `flags` name, wherever the linker could find them.

    `trace` is the linker's `--trace` output, which adds what it read unasked.
    """
    given = ",".join([*flags.values("-Xlinker"), *flags.values("-Xcompiler")])
    passed_on = re.sub(r"(?<![^,])(-[lL]),", r"\1", given).split(",")
    names = flags.values("-l") + [word[2:] for word in passed_on if word.startswith("-l")]
    dirs = flags.values("-L") + [word[2:] for word in passed_on if word.startswith("-L")]
    search_dirs = [os.path.normpath(folder / each) for each in (*dirs, *system_dirs)]
    sought = [file for name in names for file in _library_files(name)]
    traced = trace.splitlines()  # gold names an archive as in libm.a(member.o).
    candidates = [*flags.values(""), *passed_on, *traced, *(e.rpartition("(")[0] for e in traced)]
    candidates += [os.path.join(each, name) for each in search_dirs for name in sought]
    files = [os.path.join(folder, each) for each in dict.fromkeys(candidates)]
    files = list(filter(os.path.isfile, files))
    return Inputs(
        [*files, *(each for file in files for each in _thin_members(file))], search_dirs, sought
    )


def _thin_members(file: str) -> list[str]:
    """A thin archive holds only its members' names, which stand in its table of long names."""
    with Path(file).open("rb") as archive:
        if archive.read(len(_THIN_ARCHIVE)) != _THIN_ARCHIVE:
            return []
        while header := archive.read(_MEMBER_HEADER_BYTES):
            size = int(header[_MEMBER_SIZE])
            content = archive.read(size + size % 2)
            if header.startswith(b"// "):
                names = map(os.fsdecode, content.split(b"/\n")[:-1])
                return [os.path.join(Path(file).resolve().parent, name) for name in names]
    return []


def _library_files(name: str) -> list[str]:
    """The file names that `-l<name>` looks for."""
    return [name[1:]] if name.startswith(":") else [f"lib{name}.{end}" for end in ("so", "a")]
